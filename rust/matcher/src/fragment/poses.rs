//! The poses in which a query may lie on a stored curve, as pairs of like parts suggest them.

use super::code_block::{LANES, nearest};
use super::parts::Part;
use super::query::{PartialQuery, QueryVariant, surprise};
use fearless_simd::dispatch;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Point, PoseLimits, Similarity, Similarity32, narrow, widen};

/// Pairs of parts looked at, unless bounds on the pose may strike most of them.
const PAIRS: usize = 96;
/// Two poses are one if they move the query apart by less than this, in radii. Refinement bridges
/// it.
const SAME_POSE: f32 = 0.3;
/// What a pose from one part may be off by, as a share of its factor.
const ERROR: f64 = 0.15;

/// One way to lay a variant of the query on the stored curve.
#[derive(Clone, Copy)]
pub struct PoseHypothesis<'a> {
    pub variant: &'a QueryVariant,
    pub ours: &'a Part,
    pub theirs: &'a Part,
    pub map: Similarity32,
}

/// What turns a pose between two curves into one between two shapes, and the limits on that.
pub struct PoseConstraints {
    /// Turns and scales the stored curve into its shape's own coordinates.
    pub restore: Similarity,
    pub limits: PoseLimits,
}

impl PoseConstraints {
    /// From the query's own coordinates to the stored shape's, but for a translation.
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

    /// The pose moved into the limits, unless it is so far outside that it is another pose.
    pub fn bounded<'a>(&self, pose: PoseHypothesis<'a>) -> Option<PoseHypothesis<'a>> {
        if !pose.map.factor.is_normal() {
            return None;
        }
        if !self.limits.bounds_rotation_or_scale() {
            return Some(pose);
        }
        let transform = self.transform(&pose);
        let change = self.limits.clamp(&transform, Point::ZERO).factor / transform.factor;
        let pivot = pose.variant.curve.even.at(pose.ours.arc.middle());
        let factor = pose.map.factor * narrow(change);
        let map = Similarity32 {
            factor,
            offset: pose.map.apply(pivot) - factor * pivot,
        };
        ((change - 1.0).norm() < ERROR).then_some(PoseHypothesis { map, ..pose })
    }

    /// The distinct poses within the limits, from the most surprising pair of parts on.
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
                    let surprise = surprise(distance, 2.0 * variant.radii[index]) * ours.arc.length;
                    pairs.push((surprise, variant, ours, theirs));
                }
            });
        }
        // No gain is below -8, so these are positive, and their bits sort as they do.
        let order = |pair: &(f32, _, _, _)| !(pair.0 + 8.0).to_bits();
        if pairs.len() > PAIRS && !self.limits.bounds_rotation_or_scale() {
            pairs.select_nth_unstable_by_key(PAIRS, order);
            pairs.truncate(PAIRS);
        }
        pairs.sort_unstable_by_key(order);

        let mut given: Vec<PoseHypothesis> = Vec::new();
        pairs
            .into_iter()
            .filter_map(move |(_, variant, ours, theirs)| {
                let pose = self.bounded(PoseHypothesis {
                    variant,
                    ours,
                    theirs,
                    map: ours.map_to(theirs),
                })?;
                (!given.iter().any(|other| pose.is_like(other))).then(|| {
                    given.push(pose);
                    pose
                })
            })
    }
}

impl PoseHypothesis<'_> {
    fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (other.map, self.map);
        let apart = (a.factor - b.factor).norm_sqr()
            + ((a.offset - b.offset) / self.variant.curve.radius).norm_sqr();
        std::ptr::eq(other.variant, self.variant)
            && other.theirs.arc.backwards == self.theirs.arc.backwards
            && apart < SAME_POSE * SAME_POSE * a.factor.norm_sqr()
    }
}
