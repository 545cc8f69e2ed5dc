//! Joining three measures into the context distance.
//!
//! The pairing distance and the vectors' distance make the *outline distance*, which sees the main
//! contour in detail. The region distance sees every contour, but blurred. It overrules the outline
//! distance when it is large, or when it is too small to be chance.

use super::descriptor::Descriptor;
use super::distance::{Comparison, pairing_distance};
use fearless_simd::dispatch;
use shapekin_geometry::PoseLimits;
use shapekin_geometry::simd::vector_level;

/// The vectors' distance is raised by this share of the pairing distance. Lower lets equal vectors
/// hide a difference that only the pairing sees; higher lets noise, which fools the pairing, count
/// for more.
const PAIRING_FLOOR: f32 = 0.25;
/// This brings the result to about the scale of the pairing distance, in which bounds are charged.
const SCALE: f32 = 0.78;

/// The distance is at least this share of the region distance. Lower takes a country for its
/// largest island; higher splits classes with bent limbs.
const REGION_FLOOR: f32 = 0.5;
/// The outline distance grows by this share of itself for each unit of region distance. Lower
/// leaves distant outlines in no useful order; higher splits classes that differ by a stretch.
const REGION_WEIGHT: f32 = 0.12;

/// Unrelated regions come close by chance if they are symmetric, or are rounded blobs. So the
/// region distance is divided by a *distinctness*, which is this weight times the asymmetry, plus
/// the next weight over the number of corners, less an offset. Higher weights confuse leaves of one
/// form with different teeth; lower ones miss an island on a coarser map.
const ASYMMETRY_WEIGHT: f32 = 1.35;
const CORNER_WEIGHT: f32 = 1.5;
const DISTINCTNESS_OFFSET: f32 = 0.03;

/// The context distance of two shapes that are both closed or both open. It is symmetric to the
/// last bit. The limit on scale is not applied here, because a descriptor does not hold the size.
pub fn compare(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
    let Comparison {
        distance: outline,
        mirrored,
    } = outline_distance(a, b, limits);
    let turn = region_distance(a, b, limits);
    let (distance, is_by_outline) = blend(a, b, outline, turn.distance);
    Comparison {
        distance,
        mirrored: if is_by_outline {
            mirrored
        } else {
            turn.mirrored
        },
    }
}

/// Whether this `region` distance would bring two shapes nearer than `bound`, even if their outline
/// distance were no less than that.
pub fn is_near_by_region(a: &Descriptor, b: &Descriptor, region: f32, bound: f32) -> bool {
    blend(a, b, bound, region).0 < bound
}

/// The context distance, and whether the outline distance has the greater part in it.
fn blend(a: &Descriptor, b: &Descriptor, outline: f32, region: f32) -> (f32, bool) {
    let mut distance = outline;
    let mut is_by_outline = true;
    if a.is_closed() {
        let distinctness = ASYMMETRY_WEIGHT * a.asymmetry.min(b.asymmetry)
            + CORNER_WEIGHT / a.corners.min(b.corners)
            - DISTINCTNESS_OFFSET;
        let weighted = outline * (1.0 + REGION_WEIGHT * region);
        let beyond_chance = if distinctness > 0.0 {
            region / distinctness
        } else {
            f32::INFINITY
        };
        distance = weighted.min(beyond_chance).max(REGION_FLOOR * region);
        is_by_outline = distance == weighted;
    }
    let share = a.region_share.max(b.region_share);
    let distance = (1.0 - share) * distance + share * region;
    (distance, is_by_outline && 2.0 * share * region <= distance)
}

/// The region distance alone, which is symmetric to the last bit too.
pub fn region_distance(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
    let is_in_order = bytemuck::bytes_of(&a.region) <= bytemuck::bytes_of(&b.region);
    let (a, b) = if is_in_order { (a, b) } else { (b, a) };
    let turn = a.region.best_turn(&b.region, limits);
    Comparison {
        distance: turn.distance,
        mirrored: turn.reflected != limits.flipped,
    }
}

fn outline_distance(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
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
    let between_vectors = dispatch!(vector_level(), simd => a.vector.distance(simd, &b.vector));
    let joined = SCALE * (unlimited * (between_vectors + PAIRING_FLOOR * unlimited)).sqrt();
    Comparison {
        distance: joined + (allowed.distance - unlimited),
        ..allowed
    }
}
