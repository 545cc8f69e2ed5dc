//! Evenly spaced points of a contour, and how it bends at each.

use shapekin_geometry::{Contour, Point, cross, magnitude};

const OFFSETS: [isize; 3] = [3, 8, 20];
pub const FEATURES: usize = 2 * OFFSETS.len();

pub fn bends(
    contour: &Contour,
    count: usize,
    reversed: bool,
    reflected: bool,
) -> Vec<[f32; FEATURES]> {
    let points = contour.resample(count);
    let at = |i: isize| -> Point {
        let last = count as isize - 1;
        points[if contour.is_closed() {
            i.rem_euclid(last + 1)
        } else {
            i.clamp(0, last)
        } as usize]
    };
    let step = if reversed { -1 } else { 1 };
    let sign = if reflected { -1.0 } else { 1.0 };
    (0..count as isize)
        .map(|i| {
            let tangent = at(i + 2 * step) - at(i - 2 * step);
            std::array::from_fn(|k| {
                let chord = at(i + step * OFFSETS[k / 2] * if k % 2 == 0 { 1 } else { -1 }) - at(i);
                (sign * cross(tangent, chord) / (magnitude(tangent) * magnitude(chord)).max(1e-300))
                    as f32
            })
        })
        .collect()
}
