//! How well a shape's main contour can speak for it.

use shapekin_geometry::{Contour, Point, Shape, chord_directions, edge_lengths, holes};

/// Once a second piece has this share of the main one's area, the region distance begins to take
/// over from the outline distance. Lower loses the detail of shapes with a loose limb.
const RIVAL_BEGINS: f64 = 0.5;
/// From this share on the region distance decides alone, since another tracing of the same shape
/// may have the other piece for its main one.
const RIVAL_EQUALS: f64 = 0.9;

/// The region distance's share for one open curve. Lower depends on the order in which a pen
/// visits the places; higher loses the fine differences between profiles.
const SINGLE_STROKE_SHARE: f64 = 0.45;
/// The share grows by this times the share of the ink outside the main stroke. It must reach 1
/// before two strokes are equal.
const OTHER_STROKES_WEIGHT: f64 = 2.0;

/// The share of the distance, from 0 to 1, that comes from the region distance alone.
pub fn region_share(shape: &Shape) -> f64 {
    let share = if shape.is_closed() {
        let pieces = shape
            .contours
            .iter()
            .zip(holes(shape))
            .skip(1)
            .filter(|piece| !piece.1);
        let rival = pieces.map(|piece| piece.0.area().abs()).fold(0.0, f64::max);
        let ratio = rival / shape.main().area().abs().max(f64::MIN_POSITIVE);
        (ratio - RIVAL_BEGINS) / (RIVAL_EQUALS - RIVAL_BEGINS)
    } else {
        let ink: f64 = shape.contours.iter().map(Contour::length).sum();
        SINGLE_STROKE_SHARE + OTHER_STROKES_WEIGHT * (1.0 - shape.main().length() / ink)
    };
    share.clamp(0.0, 1.0)
}

/// The effective number of corners of a ring, from its evenly spaced points. It is 4 or a little
/// more for a square, and the number of points for a circle.
pub fn corners(ring: impl Iterator<Item = Point>) -> f64 {
    let mut points: Vec<Point> = ring.collect();
    points.extend_from_within(..2);
    let turns = edge_lengths(&chord_directions(&points, 1)).into_iter();
    let (sum, squares) = turns.fold((0.0, 0.0), |(sum, squares), turn| {
        (sum + turn, squares + turn * turn)
    });
    (sum * sum / f64::max(squares, f64::MIN_POSITIVE)).max(1.0)
}
