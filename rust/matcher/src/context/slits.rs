//! Bridging the narrow slits of a ring, by dynamic programming.

use fearless_simd::{dispatch, f32x16, prelude::*};
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Point, SplitPoints, cross, narrow};
use std::hint::select_unpredictable;

/// The widest slit that is bridged, in radii. Narrower leaves cracks that differ within a class;
/// wider fuses legs.
const SLIT_WIDTH: f64 = 0.22;

const LANES: usize = 16;
/// The points that are tested for nearness at a time, with a bit for each.
const BITS: usize = u64::BITS as usize;

/// The polygon of greatest area that passes through some of a ring's points in order, and whose
/// edges are either the ring's own or at most `SLIT_WIDTH` long.
pub fn fill_slits(ring: &[Point]) -> Vec<Point> {
    let count = ring.len();
    let mut rough = SplitPoints::zeros(count.next_multiple_of(BITS));
    for (i, &z) in ring.iter().enumerate() {
        rough.set(i, narrow(z));
    }
    // For each point, twice the greatest area up to it, and the point before it on that polygon.
    let mut best = vec![(0.0, 0); count + 1];
    dispatch!(vector_level(), simd => for to in 1..=count {
        let end = ring[if to < count { to } else { 0 }];
        let (mut greatest, mut before) = (best[to - 1].0 + cross(ring[to - 1], end), to - 1);
        for first in (0..to - 1).step_by(BITS) {
            let earlier = !u64::MAX.unbounded_shl((to - 1 - first) as u32);
            let mut near = within_reach(simd, &rough, first, end) & earlier;
            while near != 0 {
                let from = first + near.trailing_zeros() as usize;
                near &= near - 1;
                if (ring[from] - end).norm_sqr() <= SLIT_WIDTH * SLIT_WIDTH {
                    let area = best[from].0 + cross(ring[from], end);
                    before = select_unpredictable(area > greatest, from, before);
                    greatest = greatest.max(area);
                }
            }
        }
        best[to] = (greatest, before);
    });
    let before = |&to: &usize| (to > 0).then(|| best[to].1);
    let mut kept: Vec<Point> = std::iter::successors(Some(best[count].1), before)
        .map(|i| ring[i])
        .collect();
    kept.reverse();
    if kept.len() < 3 { ring.to_vec() } else { kept }
}

/// A bit for each of the points from `first` on that may be within `SLIT_WIDTH` of `end`. The test
/// is in single precision, and so leaves a margin.
#[inline(always)]
fn within_reach<S: Simd>(simd: S, points: &SplitPoints, first: usize, end: Point) -> u64 {
    let (xs, ys, end) = (
        &points.x[first..][..BITS],
        &points.y[first..][..BITS],
        narrow(end),
    );
    let mut near = 0;
    for lane in (0..BITS).step_by(LANES) {
        let x = f32x16::from_slice(simd, &xs[lane..][..LANES]) - end.re;
        let y = f32x16::from_slice(simd, &ys[lane..][..LANES]) - end.im;
        let squared_reach = 1.01 * (SLIT_WIDTH * SLIT_WIDTH) as f32;
        near |= (x * x + y * y).simd_le(squared_reach).to_bitmask() << lane;
    }
    near
}

#[test]
fn a_narrow_slit_is_bridged_and_a_wide_one_is_kept() {
    use shapekin_geometry::Contour;
    for (width, expected_area) in [(0.1, 4.0), (0.5, 3.5)] {
        let (left, right) = (1.0, 1.0 + width);
        let corners = [
            (0.0, 0.0),
            (2.0, 0.0),
            (2.0, 2.0),
            (right, 2.0),
            (right, 1.0),
            (left, 1.0),
            (left, 2.0),
            (0.0, 2.0),
        ];
        let slit = Contour::new(corners.map(|(x, y)| Point::new(x, y)).to_vec(), true);
        let filled = Contour::new(fill_slits(&slit.resample(250)), true);
        assert!((filled.area() - expected_area).abs() < 0.04, "{width}");
    }
}
