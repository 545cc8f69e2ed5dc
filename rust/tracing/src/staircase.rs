//! Removing the pixel staircase from a ring, and nothing else.
//!
//! The true outline passes between the two pixels of every crack. So each stretch takes the widest
//! of three blurs that still does: a slanted edge is straightened over many pixels, while a corner
//! or a tooth, which a wide blur would cut off, keeps the narrowest, which only blunts burrs of
//! a single pixel.

use crate::rings::Crack;
use shapekin_geometry::{Point, cross};
use std::ops::{Add, Mul};

/// The spacing of each blur's taps, and the variance of all the blurs up to it.
const BLURS: [(usize, f64); 4] = [(1, 1.0), (2, 5.0), (4, 21.0), (8, 85.0)];

/// A blur may move a point this many pixels across its crack freely, and is refused at the second
/// figure. Lower leaves the steps of shallow slopes; higher rounds corners.
const LEEWAY: (f64, f64) = (0.5, 0.65);

/// `points[i]` lies on `cracks[i]`.
pub fn smooth(points: &[Point], cracks: &[Crack]) -> Vec<Point> {
    let count = points.len();
    let mut result = points.to_vec();
    if count < 12 {
        return result;
    }
    let mut blurred = blur(points, BLURS[0].0);
    for pair in BLURS.windows(2) {
        let ((spacing, variance), (next_spacing, next_variance)) = (pair[0], pair[1]);
        if count < 12 * spacing {
            break;
        }
        // A blur shrinks a bend in proportion to its variance, so the next one tells by how much.
        let wider = blur(&blurred, next_spacing);
        let undo = variance / (next_variance - variance);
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

/// From 0 to 1 at each point: how badly the candidate strays from a crack nearby.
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
        if offset >= LEEWAY.0 * facing {
            let refusal = ((offset / facing - LEEWAY.0) / (LEEWAY.1 - LEEWAY.0)).min(1.0);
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

fn wrapped<T: Copy>(ring: &[T], margin: usize) -> Vec<T> {
    [&ring[ring.len() - margin..], ring, &ring[..margin]].concat()
}
