//! Adaptive smoothing that removes the pixel staircase from a ring and keeps its corners.
//!
//! The true outline passes between the two pixels of every crack. So each stretch of the ring takes
//! the widest of three blurs that still passes between them. A slanted edge is thus straightened
//! over many pixels, while a corner or a tooth, which a wide blur would cut off, keeps the
//! narrowest blur, which only blunts burrs of a single pixel.

use crate::rings::Crack;
use shapekin_geometry::{Point, cross};
use std::ops::{Add, Mul};

/// One of a cascade of binomial blurs, each of which is applied to the result of the one before.
#[derive(Clone, Copy)]
struct Blur {
    /// The number of points between the taps.
    spacing: usize,
    /// The variance of the cascade up to and including this blur.
    variance: f64,
}

/// The last blur is never used for the result. It only measures the shrinkage of the one before.
const BLURS: [Blur; 4] = [
    Blur {
        spacing: 1,
        variance: 1.0,
    },
    Blur {
        spacing: 2,
        variance: 5.0,
    },
    Blur {
        spacing: 4,
        variance: 21.0,
    },
    Blur {
        spacing: 8,
        variance: 85.0,
    },
];

/// A blur may freely move a point this many pixels across its crack. Lower leaves the steps of
/// shallow slopes; higher rounds corners.
const FREE_OFFSET: f64 = 0.5;
/// A blur that moves a point this far is refused altogether. Between the two offsets it fades out.
const REFUSED_OFFSET: f64 = 0.65;

/// Smooths a ring in which `points[i]` lies on `cracks[i]`.
pub fn smooth(points: &[Point], cracks: &[Crack]) -> Vec<Point> {
    let count = points.len();
    let mut result = points.to_vec();
    if count < 12 {
        return result;
    }
    let mut blurred = blur(points, BLURS[0].spacing);
    for pair in BLURS.windows(2) {
        let (Blur { spacing, variance }, next) = (pair[0], pair[1]);
        if count < 12 * spacing {
            break;
        }
        // A blur shrinks a bend in proportion to its variance, so the next one tells by how much.
        let wider = blur(&blurred, next.spacing);
        let undo = variance / (next.variance - variance);
        for (point, wider) in blurred.iter_mut().zip(&wider) {
            *point += (*point - wider) * undo;
        }
        if spacing == 1 {
            result = blurred;
        } else {
            let refusals = blur(&refusals(&blurred, points, cracks, spacing), spacing);
            for ((point, candidate), refusal) in result.iter_mut().zip(&blurred).zip(refusals) {
                *point += (candidate - *point) * (1.0 - refusal);
            }
        }
        blurred = wider;
    }
    result
}

/// For each point, how badly the blurred `candidate` strays from the cracks nearby, from 0 to 1.
fn refusals(candidate: &[Point], points: &[Point], cracks: &[Crack], spacing: usize) -> Vec<f64> {
    let (count, reach) = (points.len(), 3 * spacing);
    let mut refusals = vec![0.0f64; count + 2 * reach];
    for (i, around) in wrapped(candidate, 1).windows(3).enumerate() {
        let tangent = around[2] - around[0];
        let facing = match cracks[i].outward {
            (0, _) => tangent.re.abs(),
            _ => tangent.im.abs(),
        };
        let offset = cross(tangent, around[1] - points[i]).abs();
        if offset >= FREE_OFFSET * facing {
            let refusal =
                ((offset / facing - FREE_OFFSET) / (REFUSED_OFFSET - FREE_OFFSET)).min(1.0);
            for near in &mut refusals[i..=i + 2 * reach] {
                *near = if refusal > *near { refusal } else { *near };
            }
        }
    }
    for i in 0..2 * reach {
        refusals[i] = refusals[i].max(refusals[count + i]);
    }
    refusals.truncate(count);
    refusals.rotate_left(reach);
    refusals
}

fn blur<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(ring: &[T], spacing: usize) -> Vec<T> {
    wrapped(ring, 2 * spacing)
        .windows(4 * spacing + 1)
        .map(|taps| {
            let tap = |i: usize| taps[i * spacing];
            (tap(0) + tap(4)) * 0.0625 + (tap(1) + tap(3)) * 0.25 + tap(2) * 0.375
        })
        .collect()
}

/// A ring with `margin` entries from its other end added at each end.
fn wrapped<T: Copy>(ring: &[T], margin: usize) -> Vec<T> {
    [&ring[ring.len() - margin..], ring, &ring[..margin]].concat()
}
