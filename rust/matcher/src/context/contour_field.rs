//! Holes and further pieces, as they are felt from the main contour.

use super::views::SAMPLES;
use shapekin_geometry::{Contour, Point, Similarity, StandardContour, cross, magnitude};

/// At each described point, how much of the other contours is near. It turns with the outline, so
/// it tells plates apart by where their holes are as well as by how large.
pub type ContourField = [u16; SAMPLES];

/// The stored value of a field of 1, which is about what a hole as large as the shape gives.
pub const UNIT: f64 = 16384.0;

/// Areas well below this count in proportion, and larger ones by their width. Lower, and pinholes
/// in a scan outweigh the outline; higher, and a small drilled hole goes unnoticed.
const SPECK: f64 = 0.01;

/// An open curve counts as a strip this wide, in radii.
const LINE_WIDTH: f64 = 0.2;

const POINTS_PER_CONTOUR: usize = 32;

/// `standardise` takes the contours to the coordinates of `seen_from`.
pub fn field(
    contours: &[Contour],
    standardise: &Similarity,
    seen_from: &[Point; SAMPLES],
) -> ContourField {
    let mut nearby = [0.0; SAMPLES];
    for contour in contours {
        let standard = StandardContour::new(contour);
        let place = standard.restore.then(standardise);
        let points = standard.contour.resample(POINTS_PER_CONTOUR);
        let even = Contour::new(
            points.iter().map(|&z| place.apply(z)).collect(),
            contour.is_closed(),
        );
        for (total, &viewpoint) in nearby.iter_mut().zip(seen_from) {
            *total += nearness(&even, viewpoint);
        }
    }
    nearby.map(|area| (((area + SPECK).sqrt() - SPECK.sqrt()) * UNIT).round() as u16)
}

/// The contour's area, each bit of it weighted by 1/(1 + r²)² at a distance r from the viewpoint.
fn nearness(contour: &Contour, viewpoint: Point) -> f64 {
    let edge_share = |(a, b): (Point, Point)| {
        let middle = (a + b) / 2.0 - viewpoint;
        let falloff = 1.0 / (1.0 + middle.norm_sqr());
        if contour.is_closed() {
            cross(middle, b - a) / 2.0 * falloff // Green's theorem
        } else {
            LINE_WIDTH * magnitude(b - a) * falloff * falloff
        }
    };
    contour.edges().map(edge_share).sum::<f64>().abs()
}

/// The mean difference between two fields, when point i of the first meets point i + shift.
#[inline(always)]
pub fn differences(a: &ContourField, b: &ContourField) -> [f32; SAMPLES] {
    let twice = [*b, *b];
    let mut sums = [0u32; SAMPLES];
    for (i, &value) in a.iter().enumerate() {
        for (sum, &other) in sums.iter_mut().zip(&twice.as_flattened()[i..]) {
            *sum += u32::from(value.abs_diff(other));
        }
    }
    sums.map(|sum| sum as f32 / (UNIT as f32 * SAMPLES as f32))
}
