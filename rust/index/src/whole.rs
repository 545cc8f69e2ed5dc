//! Whole shapes against whole shapes: a shortlist by sketch, then the context distance.

use crate::collection::{Collection, Found, Request, growth, thoroughness};
use crate::container::Damaged;
use crate::frame::{Frame, Framed};
use fearless_simd::dispatch;
use rayon::prelude::*;
use shapekin_geometry::{PoseLimits, vector_level};
use shapekin_matcher::context::{Descriptor, Sketch, compare};

/// In a collection of typical size, the shortlist holds the first of these times the root of the
/// hits wanted, plus the second times their number. Fewer lose true neighbours; more cost time.
const SHORTLIST: (f64, f64) = (55.0, 2.0);

/// The shortlist is too short if a hit's sketch is farther than this share of the last one's: more
/// hits may then lie just beyond it. That is so when many shapes differ only in what a sketch
/// does not see, such as a pose that is bounded.
const CROWDED: f64 = 0.98;
/// A shortlist that is too short grows by this factor, at most this many times.
const WIDENING: (usize, usize) = (4, 3);

/// Shapes that one thread scans at a time.
const SCAN_RUN: usize = 8192;

#[derive(Clone, Copy)]
pub struct WholeQuery {
    frame: Frame,
    sketch: Sketch,
    descriptor: Descriptor,
}

impl WholeQuery {
    pub fn new(framed: &Framed) -> Self {
        let main = Descriptor::standardise(&framed.shape);
        let descriptor = Descriptor::new(&framed.shape, &main);
        Self {
            frame: framed.frame(&main),
            sketch: Sketch::new(&descriptor),
            descriptor,
        }
    }
}

/// A sketch distance above a position, so that plain order is by distance and then by insertion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    const POSITION_BITS: u32 = 40;

    fn new(gap: u32, position: usize) -> Self {
        Self(u64::from(gap) << Self::POSITION_BITS | position as u64)
    }

    fn gap(self) -> u32 {
        (self.0 >> Self::POSITION_BITS) as u32
    }

    fn position(self) -> usize {
        (self.0 & ((1 << Self::POSITION_BITS) - 1)) as usize
    }
}

impl Collection {
    /// A stored shape as a query.
    pub fn whole_query(&self, position: usize) -> Result<WholeQuery, Damaged> {
        let (segment, shape) = self.locate(position);
        Ok(WholeQuery {
            frame: segment.frames(shape..shape + 1)?[0],
            sketch: segment.sketches(shape..shape + 1)?[0],
            descriptor: *segment.descriptor(shape)?,
        })
    }

    /// The distance is infinite between a ring and an open curve, and beyond the bound on scale.
    pub fn compare(
        &self,
        query: &WholeQuery,
        position: usize,
        limits: &PoseLimits,
    ) -> Result<Found, Damaged> {
        let (segment, shape) = self.locate(position);
        let frame = &segment.frames(shape..shape + 1)?[0];
        if frame.closed != query.frame.closed || !query.frame.is_near_in_size(frame, limits) {
            return Ok(Found {
                position,
                distance: f32::INFINITY,
                mirrored: false,
            });
        }
        let limits = query.frame.limits_to(frame, limits);
        let comparison = compare(&query.descriptor, segment.descriptor(shape)?, &limits);
        Ok(Found {
            position,
            distance: comparison.distance,
            mirrored: comparison.mirrored,
        })
    }

    pub fn nearest(&self, query: &WholeQuery, request: &Request) -> Result<Vec<Found>, Damaged> {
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

        let (mut best, mut compared) = (Vec::new(), 0);
        for _ in 0..=WIDENING.1 {
            let shortlist = self.shortlist(query, length, request)?;
            let judged = shortlist[compared..]
                .par_iter()
                .with_min_len(8)
                .map(|candidate| {
                    Ok((
                        self.compare(query, candidate.position(), &request.limits)?,
                        candidate.gap(),
                    ))
                });
            best.extend(judged.collect::<Result<Vec<_>, _>>()?);
            request.keep_best(&mut best, |hit| hit.0);
            compared = shortlist.len();

            let last_gap = shortlist
                .last()
                .map_or(0.0, |candidate| f64::from(candidate.gap()));
            let near_the_end = best
                .iter()
                .filter(|hit| f64::from(hit.1) >= CROWDED * last_gap);
            let unbeatable =
                best.len() == request.count && best.iter().all(|hit| hit.0.distance == 0.0);
            if compared < length || unbeatable || 4 * near_the_end.count() <= best.len() {
                break;
            }
            length *= WIDENING.0;
        }
        Ok(best.into_iter().map(|hit| hit.0).collect())
    }

    /// The `length` allowed shapes with the nearest sketches, nearest first.
    fn shortlist(
        &self,
        query: &WholeQuery,
        length: usize,
        request: &Request,
    ) -> Result<Vec<Candidate>, Damaged> {
        let bounds_scale = request.limits.max_scale.is_finite();
        let runs = self.runs(SCAN_RUN);
        let runs_each = runs.len().div_ceil(2 * rayon::current_num_threads());
        let scan = |runs: &[(&crate::Segment, usize, std::ops::Range<usize>)]| {
            let (mut kept, mut to_beat) = (Vec::with_capacity(2 * length), u32::MAX);
            for (segment, start, shapes) in runs {
                let (sketches, frames) = (
                    segment.sketches(shapes.clone())?,
                    segment.frames(shapes.clone())?,
                );
                let first = start + shapes.start;
                dispatch!(vector_level(), _ => for (i, sketch) in sketches.iter().enumerate() {
                    let gap = query.sketch.distance(sketch);
                    if gap < to_beat
                        && request.allows(first + i)
                        && (!bounds_scale || query.frame.is_near_in_size(&frames[i], &request.limits))
                    {
                        kept.push(Candidate::new(gap, first + i));
                        if kept.len() == 2 * length {
                            to_beat = kept.select_nth_unstable(length - 1).1.gap();
                            kept.truncate(length);
                        }
                    }
                });
            }
            Ok(kept)
        };
        let mut kept = runs
            .par_chunks(runs_each)
            .map(scan)
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        if kept.len() > length {
            kept.select_nth_unstable(length);
            kept.truncate(length);
        }
        kept.sort_unstable();
        Ok(kept)
    }
}
