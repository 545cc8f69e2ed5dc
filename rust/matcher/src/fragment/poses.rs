//! Hypotheses for the pose of a query on a stored curve.
//!
//! Each stored part is paired with the query's part that has the nearest code, and the similarity
//! between the two parts is a hypothesis for the whole query. The most surprising pairs come first.

use super::code_block::{LANES, nearest};
use super::parts::Part;
use super::query::{PartialQuery, QueryVariant, surprise};
use fearless_simd::dispatch;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Point, PoseLimits, Similarity, Similarity32, narrow, widen};

/// The most pairs of parts that are considered. There is no such limit if the pose is bounded,
/// because the bounds may rule out most pairs.
const MAX_PAIRS: usize = 96;
/// Two poses are duplicates if they put the query less than this far apart, in radii. The rigid
/// refinement can bridge that distance.
const DUPLICATE_DISTANCE: f32 = 0.3;
/// The relative error that is expected in the factor of a pose taken from one pair of parts. A pose
/// this near to the limits is moved inside them, and one farther out is dropped.
const POSE_TOLERANCE: f64 = 0.15;

/// One way to lay a variant of the query on the stored curve.
#[derive(Clone, Copy)]
pub struct PoseHypothesis<'a> {
    pub variant: &'a QueryVariant,
    /// The query's part and the stored part that suggested the pose.
    pub ours: &'a Part,
    pub theirs: &'a Part,
    /// The map from the variant's curve to the stored curve.
    pub map: Similarity32,
}

/// The user's limits, and what is needed to apply them to a pose between two compact curves.
pub struct PoseConstraints {
    /// Turns and scales the stored curve into its shape's own coordinates.
    pub restore: Similarity,
    pub limits: PoseLimits,
}

impl PoseConstraints {
    /// The pose as a map from the query's own coordinates to the stored shape's, up to a
    /// translation.
    pub fn transform(&self, pose: &PoseHypothesis) -> Similarity {
        let map = Similarity {
            factor: widen(pose.map.factor),
            offset: widen(pose.map.offset),
            reflected: false,
        };
        pose.variant
            .restore
            .inverse()
            .then(&map)
            .then(&self.restore)
    }

    /// The pose moved inside the limits, or None if it is farther outside than `POSE_TOLERANCE`.
    pub fn bounded<'a>(&self, pose: PoseHypothesis<'a>) -> Option<PoseHypothesis<'a>> {
        if !pose.map.factor.is_normal() {
            return None;
        }
        if !self.limits.bounds_rotation_or_scale() {
            return Some(pose);
        }
        let transform = self.transform(&pose);
        let change = self.limits.clamp(&transform, Point::ZERO).factor / transform.factor;
        let pivot = pose.variant.curve.even.at(pose.ours.span.middle());
        let factor = pose.map.factor * narrow(change);
        let map = Similarity32 {
            factor,
            offset: pose.map.apply(pivot) - factor * pivot,
        };
        ((change - 1.0).norm() < POSE_TOLERANCE).then_some(PoseHypothesis { map, ..pose })
    }

    /// The distinct poses within the limits, starting with the most surprising pair of parts.
    pub fn poses<'a>(
        &self,
        query: &'a PartialQuery,
        parts: &'a [Part],
    ) -> impl Iterator<Item = PoseHypothesis<'a>> {
        let allowed = |variant: &&QueryVariant| {
            self.limits.mirror || variant.restore.reflected == self.limits.flipped
        };
        let mut pairs = Vec::with_capacity(query.variants.len() * parts.len());
        for variant in query.variants.iter().filter(allowed) {
            let mut distances = vec![[0; LANES]; variant.blocks.len()];
            dispatch!(vector_level(), simd => for theirs in parts {
                for (row, block) in distances.iter_mut().zip(&variant.blocks) {
                    *row = block.distances(simd, &theirs.code);
                }
                let (index, distance) = nearest(simd, &distances);
                if let Some(ours) = variant.parts.get(index) {
                    // One shape's parts are few, so they come less near than a reference set's do.
                    let priority = surprise(distance, 2.0 * variant.radii[index]) * ours.span.length;
                    pairs.push((priority, variant, ours, theirs));
                }
            });
        }
        // No priority is below −8, so the shifted values are positive, and their bits sort as they
        // do.
        let order = |pair: &(f32, _, _, _)| !(pair.0 + 8.0).to_bits();
        if pairs.len() > MAX_PAIRS && !self.limits.bounds_rotation_or_scale() {
            pairs.select_nth_unstable_by_key(MAX_PAIRS, order);
            pairs.truncate(MAX_PAIRS);
        }
        pairs.sort_unstable_by_key(order);

        let mut returned: Vec<PoseHypothesis> = Vec::new();
        pairs
            .into_iter()
            .filter_map(move |(_, variant, ours, theirs)| {
                let pose = self.bounded(PoseHypothesis {
                    variant,
                    ours,
                    theirs,
                    map: ours.map_to(theirs),
                })?;
                (!returned.iter().any(|other| pose.duplicates(other))).then(|| {
                    returned.push(pose);
                    pose
                })
            })
    }
}

impl PoseHypothesis<'_> {
    fn duplicates(&self, other: &Self) -> bool {
        let (a, b) = (other.map, self.map);
        let apart = (a.factor - b.factor).norm_sqr()
            + ((a.offset - b.offset) / self.variant.curve.radius).norm_sqr();
        std::ptr::eq(other.variant, self.variant)
            && other.theirs.span.backwards == self.theirs.span.backwards
            && apart < DUPLICATE_DISTANCE * DUPLICATE_DISTANCE * a.factor.norm_sqr()
    }
}
