//! Choosing among the shapes that share one outline, of which there may be any number.

use super::voting::Nominee;
use crate::collection::{Collection, Request};
use crate::container::Damaged;
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{PoseLimits, Similarity};
use shapekin_matcher::fragment::{PartialQuery, best_fit};

/// Under limits on the pose, this many twins for each hit wanted are compared whatever their poses,
/// since a query that may not lie where it fits best may still lie elsewhere. Fewer miss those
/// places; more cost time.
const UNSCREENED_PER_HIT: usize = 3;

impl Collection {
    /// The positions of the allowed shapes that have a nominee's outline, and may be hits.
    pub(super) fn twins_to_compare(
        &self,
        nominee: &Nominee,
        query: &PartialQuery,
        request: &Request,
    ) -> Result<Vec<usize>, Damaged> {
        // Twins are equally near unless the pose is limited or other contours count, so no more of
        // them than the hits wanted can matter.
        let (unscreened, screened) = match (query.checked.is_empty(), request.limits.is_free()) {
            (false, _) => (usize::MAX, 0),
            (true, true) => (request.count, 0),
            (true, false) => (UNSCREENED_PER_HIT * request.count, request.count),
        };
        let segment = &self.segments[nominee.segment];
        let (container, postings) = segment.postings();
        let (mut next, mut positions, mut best_pose) = (Some(nominee.record), Vec::new(), None);
        while let Some(number) = next.filter(|_| positions.len() < unscreened + screened) {
            checkpoint_after(1);
            let record = container.one(&postings.records, number)?;
            next = (record.next_twin != 0).then_some(record.next_twin as usize);
            let position = self.starts[nominee.segment] + record.shape as usize;
            if !request.allows(position) || positions.last() == Some(&position) {
                continue;
            }
            if positions.len() >= unscreened {
                // The query fits best at the same place on every twin, so one fit gives every pose.
                let (outline, frame) = (
                    postings.outline(container, number)?,
                    segment.frame(record.shape as usize)?,
                );
                let Some(restore) = outline.restore(&frame) else {
                    continue;
                };
                let onto_outline: &Option<Similarity> = best_pose.get_or_insert_with(|| {
                    let found = best_fit(query, &[outline], &frame, &PoseLimits::FREE)?;
                    Some(found.transform.then(&restore.inverse()))
                });
                let limits = query.frame.limits_to(&frame, &request.limits);
                if !onto_outline.is_some_and(|map| limits.allows(&map.then(&restore))) {
                    continue;
                }
            }
            positions.push(position);
        }
        Ok(positions)
    }
}
