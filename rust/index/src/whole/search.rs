//! Comparing a query with its shortlist, and lengthening the shortlist if hits may lie beyond it.

use crate::collection::{
    Collection, Hit, Request, large_collection_factor, small_collection_factor,
};
use crate::container::Damaged;
use rayon::prelude::*;
use shapekin_geometry::interrupt::checkpoint;
use shapekin_geometry::{Frame, FramedShape, PoseLimits, StandardContour};
use shapekin_matcher::context::{Descriptor, compare};

/// In a collection of typical size, the shortlist holds this many shapes times the square root of
/// the number of hits wanted. Fewer lose true neighbours; more cost time.
const SHORTLIST_PER_ROOT: f64 = 10.0;
/// The shortlist also holds this many shapes for each hit wanted, so that it is always longer than
/// the list of hits.
const SHORTLIST_PER_HIT: f64 = 2.0;

/// Vectors see neither rotation nor mirroring, so a limit on those rules out much of a shortlist,
/// which is then this many times as long. Less loses hits; more costs time.
const LIMITED_POSE_FACTOR: f64 = 4.0;

/// A hit is near the end of the shortlist if the squared distance from its vector to the query's is
/// at least this share of the last vector's. If over a quarter of the hits are, more may lie just
/// beyond the end. That happens when many shapes differ only in what a vector does not see, such as
/// a pose that is limited. Lower widens searches that have nothing to gain; higher loses hits.
const NEAR_END_SHARE: f64 = 0.85;
/// A shortlist that is too short grows by this factor.
const WIDENING_FACTOR: usize = 4;
/// The most times that a shortlist grows, which bounds the time of a search.
const MAX_WIDENINGS: usize = 4;

/// A shape prepared for a search of whole shapes.
#[derive(Clone, Copy)]
pub struct WholeQuery {
    frame: Frame,
    descriptor: Descriptor,
}

impl WholeQuery {
    pub fn new(framed: &FramedShape) -> Self {
        let main = StandardContour::of_main(&framed.shape);
        let descriptor = Descriptor::new(&framed.shape, &main);
        Self {
            frame: framed.frame(&main),
            descriptor,
        }
    }
}

impl Collection {
    /// A stored shape as a query.
    pub fn whole_query(&self, position: usize) -> Result<WholeQuery, Damaged> {
        let (segment, shape) = self.locate(position);
        Ok(WholeQuery {
            frame: segment.frame(shape)?,
            descriptor: *segment.descriptor(shape)?,
        })
    }

    /// The context distance from a query to one stored shape. It is infinite between a ring and an
    /// open curve, and if the two sizes are outside the limit on scale.
    pub fn compare(
        &self,
        query: &WholeQuery,
        position: usize,
        limits: &PoseLimits,
    ) -> Result<Hit, Damaged> {
        let (segment, shape) = self.locate(position);
        checkpoint();
        let frame = &segment.frame(shape)?;
        if frame.closed != query.frame.closed || !query.frame.is_near_in_size(frame, limits) {
            return Ok(Hit {
                position,
                distance: f32::INFINITY,
                mirrored: false,
            });
        }
        let limits = query.frame.limits_to(frame, limits);
        let comparison = compare(&query.descriptor, segment.descriptor(shape)?, &limits);
        Ok(Hit {
            position,
            distance: comparison.distance,
            mirrored: comparison.mirrored,
        })
    }

    /// The stored shapes nearest to a query by the context distance, nearest first.
    pub fn nearest(&self, query: &WholeQuery, request: &Request) -> Result<Vec<Hit>, Damaged> {
        let wanted = request.count.max(10) as f64;
        let pose_factor = if request.limits.allows_any_orientation() {
            1.0
        } else {
            LIMITED_POSE_FACTOR
        };
        let mut length = ((SHORTLIST_PER_ROOT * wanted.sqrt() + SHORTLIST_PER_HIT * wanted)
            * pose_factor
            * large_collection_factor(self.len())
            * small_collection_factor(self.len())) as usize;
        if request.exact || length >= self.len() {
            let all = (0..self.len())
                .into_par_iter()
                .panic_fuse()
                .filter(|&position| request.allows(position));
            let mut found = all
                .map(|position| self.compare(query, position, &request.limits))
                .collect::<Result<_, _>>()?;
            request.keep_best(&mut found, |&found| found);
            return Ok(found);
        }

        let (vector, limits) = (query.descriptor.vector, &request.limits);
        let admits = |position: usize, frame: &dyn Fn() -> Result<Frame, Damaged>| {
            Ok(request.allows(position)
                && (limits.max_scale.is_infinite()
                    || query.frame.is_near_in_size(&frame()?, limits)))
        };
        let (mut best, mut compared) = (Vec::new(), Vec::new());
        for _ in 0..=MAX_WIDENINGS {
            let shortlist = self.shortlist(&vector, length, admits)?;
            let fresh: Vec<_> = shortlist
                .iter()
                .filter(|one| compared.binary_search(*one).is_err())
                .copied()
                .collect();
            let hits = fresh
                .par_iter()
                .with_min_len(8)
                .panic_fuse()
                .map(|candidate| {
                    Ok((
                        self.compare(query, candidate.number(), &request.limits)?,
                        candidate.distance(),
                    ))
                });
            best.extend(hits.collect::<Result<Vec<_>, _>>()?);
            request.keep_best(&mut best, |hit| hit.0);
            compared.extend(fresh);
            compared.sort_unstable();

            let last_distance = shortlist
                .last()
                .map_or(0.0, |candidate| f64::from(candidate.distance()));
            let near_the_end = best
                .iter()
                .filter(|hit| f64::from(hit.1) >= NEAR_END_SHARE * last_distance);
            let unbeatable =
                best.len() == request.count && best.iter().all(|hit| hit.0.distance == 0.0);
            if shortlist.len() < length || unbeatable || 4 * near_the_end.count() <= best.len() {
                break;
            }
            length *= WIDENING_FACTOR;
        }
        Ok(best.into_iter().map(|hit| hit.0).collect())
    }
}
