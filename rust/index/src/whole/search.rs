//! Whole shapes against whole shapes: a shortlist by sketch, then the context distance.

use crate::collection::{Collection, Hit, Request, growth, thoroughness};
use crate::container::Damaged;
use rayon::prelude::*;
use shapekin_geometry::{Frame, FramedShape, PoseLimits, StandardContour};
use shapekin_matcher::context::{Descriptor, Sketch, compare};

/// In a collection of typical size, the shortlist holds the first of these times the root of the
/// hits wanted, plus the second times their number. Fewer lose true neighbours; more cost time.
const SHORTLIST: (f64, f64) = (66.0, 2.0);

/// The shortlist is too short if a hit's sketch is farther than this share of the last one's: more
/// hits may then lie just beyond it. That is so when many shapes differ only in what a sketch
/// does not see, such as a pose that is bounded.
const CROWDED: f64 = 0.98;
/// A shortlist that is too short grows by this factor, at most this many times.
const WIDENING: (usize, usize) = (4, 3);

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

    /// The distance is infinite between a ring and an open curve, and beyond the bound on scale.
    pub fn compare(
        &self,
        query: &WholeQuery,
        position: usize,
        limits: &PoseLimits,
    ) -> Result<Hit, Damaged> {
        let (segment, shape) = self.locate(position);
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

    pub fn nearest(&self, query: &WholeQuery, request: &Request) -> Result<Vec<Hit>, Damaged> {
        let wanted = request.count.max(10) as f64;
        let mut length = ((SHORTLIST.0 * wanted.sqrt() + SHORTLIST.1 * wanted)
            * growth(self.len())
            * thoroughness(self.len())) as usize;
        if request.exact || length >= self.len() {
            let all = (0..self.len())
                .into_par_iter()
                .filter(|&position| request.allows(position));
            let mut found = all
                .map(|position| self.compare(query, position, &request.limits))
                .collect::<Result<_, _>>()?;
            request.keep_best(&mut found, |&found| found);
            return Ok(found);
        }

        let (sketch, limits) = (Sketch::new(&query.descriptor), &request.limits);
        let admits = |position: usize, frame: &dyn Fn() -> Result<Frame, Damaged>| {
            Ok(request.allows(position)
                && (limits.max_scale.is_infinite()
                    || query.frame.is_near_in_size(&frame()?, limits)))
        };
        let (mut best, mut compared) = (Vec::new(), Vec::new());
        for _ in 0..=WIDENING.1 {
            let shortlist = self.shortlist(&sketch, length, admits)?;
            let fresh: Vec<_> = shortlist
                .iter()
                .filter(|one| compared.binary_search(*one).is_err())
                .copied()
                .collect();
            let judged = fresh.par_iter().with_min_len(8).map(|candidate| {
                Ok((
                    self.compare(query, candidate.number(), &request.limits)?,
                    candidate.gap(),
                ))
            });
            best.extend(judged.collect::<Result<Vec<_>, _>>()?);
            request.keep_best(&mut best, |hit| hit.0);
            compared.extend(fresh);
            compared.sort_unstable();

            let last_gap = shortlist
                .last()
                .map_or(0.0, |candidate| f64::from(candidate.gap()));
            let near_the_end = best
                .iter()
                .filter(|hit| f64::from(hit.1) >= CROWDED * last_gap);
            let unbeatable =
                best.len() == request.count && best.iter().all(|hit| hit.0.distance == 0.0);
            if shortlist.len() < length || unbeatable || 4 * near_the_end.count() <= best.len() {
                break;
            }
            length *= WIDENING.0;
        }
        Ok(best.into_iter().map(|hit| hit.0).collect())
    }
}
