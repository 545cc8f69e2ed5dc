//! Joining the pairing distance and the distance between vectors into the context distance.

use super::descriptor::Descriptor;
use super::distance::{Comparison, pairing_distance};
use shapekin_geometry::PoseLimits;

/// The vectors' distance is raised by this share of the pairing distance. Lower lets equal vectors
/// hide a difference that only the pairing sees, such as a moved hole; higher lets noise, which
/// fools the pairing, count for more.
const PAIRING_FLOOR: f32 = 0.25;
/// This brings the result to about the scale of the pairing distance, in which bounds are charged.
const SCALE: f32 = 0.78;

/// The context distance of two shapes that are both closed or both open. It is symmetric to the
/// last bit. The limit on scale is not applied here, because a descriptor does not hold the size.
pub fn compare(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
    let allowed = pairing_distance(a, b, limits);
    // The vectors see no pose, so they speak only for the best pose of all. What the limits add to
    // the pairing is charged in full, or else a forbidden mirror image would still seem near.
    let unlimited = if limits.allows_any_orientation() {
        allowed.distance
    } else {
        pairing_distance(a, b, &PoseLimits::FREE)
            .distance
            .min(allowed.distance)
    };
    Comparison {
        distance: blend(unlimited, a.vector.distance(&b.vector)) + (allowed.distance - unlimited),
        ..allowed
    }
}

fn blend(pairing: f32, between_vectors: f32) -> f32 {
    SCALE * (pairing * (between_vectors + PAIRING_FLOOR * pairing)).sqrt()
}
