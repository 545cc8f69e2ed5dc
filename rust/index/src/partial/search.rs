//! A partial search from end to end: probe, nominate, compare.

use super::code::Code;
use super::curve::{Curve, narrow};
use super::outline::{self, Outline, Vertex};
use super::pair::{Fit, fit};
use super::parts::{stored_arcs, stored_parts};
use super::postings::{Owner, Record, heading_byte, shape_outlines};
use super::probe::Probe;
use super::query::{PartialQuery, Variant};
use super::votes::{Nominee, nominate};
use crate::collection::{Collection, Found, Request};
use crate::container::Damaged;
use crate::frame::{Frame, Framed};
use crate::tune;
use fearless_simd::dispatch;
use rayon::prelude::*;
use shapekin_geometry::{Point, PoseLimits, Shape, Similarity, Standard, vector_level};
use shapekin_matcher::context::Descriptor;
use std::collections::HashSet;

/// Query parts that one thread probes at a time.
const PARTS_PER_TASK: usize = 16;

/// Where a query lies on a stored shape.
pub struct Placement {
    pub distance: f32,
    pub mirrored: bool,
    pub contour: usize,
    /// From the query's coordinates to the shape's.
    pub transform: Similarity,
}

/// The best fit to any contour, and which contour that is.
fn best_fit(
    query: &PartialQuery,
    outlines: &[(Record, impl AsRef<[Vertex]> + Sync)],
    frame: &Frame,
    limits: &PoseLimits,
) -> Option<(usize, Fit)> {
    let limits = query.frame.limits_to(frame, limits);
    let fits = outlines
        .par_iter()
        .enumerate()
        .filter_map(|(contour, (record, vertices))| {
            Some((
                contour,
                fit(query, (record, vertices.as_ref()), frame.radius, &limits)?,
            ))
        });
    fits.min_by_key(|(contour, fit)| (fit.distance.to_bits(), *contour))
}

/// What a search finds for a shape, whether or not it is stored.
pub fn place(query: &PartialQuery, stored: &Framed, limits: &PoseLimits) -> Option<Placement> {
    let main = Descriptor::standardise(&stored.shape);
    let outlines = shape_outlines(&stored.shape, &main);
    let (contour, fit) = best_fit(query, &outlines, &stored.frame(&main), limits)?;
    let offset = fit.transform.offset + stored.shape.contours[contour].centre_and_radius().0;
    Some(Placement {
        distance: fit.distance,
        contour,
        transform: Similarity {
            offset,
            ..fit.transform
        },
        mirrored: fit.mirrored,
    })
}

/// The codes that the index would file for a shape's main contour.
pub fn part_codes(shape: &Shape) -> Vec<Code> {
    let Outline {
        vertices, closed, ..
    } = Outline::new(&Standard::new(shape.main()));
    let (_, parts) = stored_parts(Curve::new(&outline::contour(&vertices, closed)));
    parts.iter().map(|part| part.code).collect()
}

impl Collection {
    /// The distance is infinite if no pose is within the limits.
    pub fn compare_partly(
        &self,
        query: &PartialQuery,
        position: usize,
        limits: &PoseLimits,
    ) -> Result<Found, Damaged> {
        let (segment, shape) = self.locate(position);
        let (container, postings) = segment.postings();
        let frame = &segment.frames(shape..shape + 1)?[0];
        let fit = best_fit(query, &postings.outlines(container, shape)?, frame, limits);
        Ok(Found {
            position,
            distance: fit.map_or(f32::INFINITY, |(_, fit)| fit.distance),
            mirrored: fit.is_some_and(|(_, fit)| fit.mirrored),
        })
    }

    pub fn nearest_partly(
        &self,
        query: &PartialQuery,
        request: &Request,
    ) -> Result<Vec<Found>, Damaged> {
        let allowed = request.allowed.map_or(self.len(), |allowed| {
            allowed.iter().filter(|&&yes| yes).count()
        });
        let growth = (allowed as f32 / 1e5).max(1.0).powf(0.4);
        let wanted = ((tune!("NOMINEES", 12) + request.count.max(8) as f32) * growth) as usize;
        let positions = if request.exact || allowed <= 2 * wanted {
            (0..self.len())
                .filter(|&position| request.allows(position))
                .collect()
        } else {
            let budget = tune!("BUDGET", 700) * growth * self.len() as f32 / allowed as f32;
            let nominees = self.nominees(
                query,
                request,
                budget as usize,
                wanted,
                allowed < self.len(),
            )?;
            self.with_twins(&nominees, request, wanted)?
        };
        let compare = |&position: &usize| self.compare_partly(query, position, &request.limits);
        let mut found = positions
            .par_iter()
            .with_max_len(2)
            .map(compare)
            .collect::<Result<_, _>>()?;
        request.keep_best(&mut found, |&found| found);
        Ok(found)
    }

    /// The outlines with the best votes, best first. One may appear once for each variant.
    fn nominees(
        &self,
        query: &PartialQuery,
        request: &Request,
        budget: usize,
        count: usize,
        some_barred: bool,
    ) -> Result<Vec<Nominee>, Damaged> {
        let limits = &request.limits;
        let filtered = some_barred
            || !limits.mirror
            || limits.bounds_rotation()
            || limits.max_scale.is_finite();
        let admitted = if some_barred {
            self.admitted_records(request)?
        } else {
            Vec::new()
        };
        let for_variant = |variant: &Variant| {
            let probe_run = |first: usize| {
                let (mut probe, mut votes) = (Probe::default(), Vec::new());
                dispatch!(vector_level(), simd => { for part in first..variant.parts.len().min(first + PARTS_PER_TASK) {
                    let gate = Gate::new(query, variant, part, limits);
                    let admits = |segment: usize, owner: &Owner| {
                        Ok((!some_barred || admitted[segment][owner.record as usize]) && gate.admits(self, segment, owner)?)
                    };
                    probe.run(simd, self, (variant, part), budget, filtered.then_some(&admits), &mut votes)?;
                }
                Ok(votes) })
            };
            let runs = (0..variant.parts.len())
                .into_par_iter()
                .step_by(PARTS_PER_TASK);
            nominate(
                self,
                variant,
                runs.map(probe_run).collect::<Result<Vec<_>, _>>()?.concat(),
                count,
            )
        };
        let lists: Vec<_> = query
            .variants
            .par_iter()
            .map(for_variant)
            .collect::<Result<_, _>>()?;
        let [agreed, fitted] = [0, 1].map(|kind| {
            let mut list: Vec<Nominee> = lists
                .iter()
                .flat_map(|lists| &lists[kind])
                .copied()
                .collect();
            list.sort_by(|a, b| b.score.total_cmp(&a.score));
            list
        });
        let in_turn = (0..agreed.len().max(fitted.len()))
            .flat_map(|rank| [fitted.get(rank), agreed.get(rank)]);
        Ok(in_turn.flatten().copied().collect())
    }

    /// For each record of each segment, whether it or a later twin belongs to an allowed shape.
    fn admitted_records(&self, request: &Request) -> Result<Vec<Vec<bool>>, Damaged> {
        let of_segment = |(segment, start): (&std::sync::Arc<crate::Segment>, &usize)| {
            let (container, postings) = segment.postings();
            let records = container.all(&postings.records)?;
            let mut admitted = vec![false; records.len()];
            for (number, record) in records.iter().enumerate().rev() {
                admitted[number] = request.allows(start + record.shape as usize)
                    || (record.next_twin != 0 && admitted[record.next_twin as usize]);
            }
            Ok(admitted)
        };
        self.segments
            .par_iter()
            .zip(&self.starts)
            .map(of_segment)
            .collect()
    }

    /// The allowed shapes that have one of the first `count` outlines.
    fn with_twins(
        &self,
        nominees: &[Nominee],
        request: &Request,
        count: usize,
    ) -> Result<Vec<usize>, Damaged> {
        let limits = &request.limits;
        // Twins are equally near, unless their poses count.
        let poses_count =
            !limits.mirror || limits.bounds_rotation() || limits.max_scale.is_finite();
        let enough_twins = if poses_count {
            usize::MAX
        } else {
            request.count
        };
        let (mut outlines, mut positions) = (HashSet::new(), Vec::new());
        for nominee in nominees {
            if outlines.len() == count {
                break;
            }
            let (container, postings) = self.segments[nominee.segment].postings();
            let (mut next, before) = (
                outlines
                    .insert((nominee.segment, nominee.record))
                    .then_some(nominee.record),
                positions.len(),
            );
            while let Some(number) = next.filter(|_| positions.len() - before < enough_twins) {
                let record = container.one(&postings.records, number)?;
                let position = self.starts[nominee.segment] + record.shape as usize;
                if request.allows(position) && positions.last() != Some(&position) {
                    positions.push(position);
                }
                next = (record.next_twin != 0).then_some(record.next_twin as usize);
            }
        }
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }
}

/// Keeps stored parts from voting for a pose that is out of bounds.
struct Gate<'a> {
    query: &'a Frame,
    limits: &'a PoseLimits,
    reflected: bool,
    /// The query part's heading in the query's coordinates, reflected as its variant is.
    heading: u8,
    length: f64,
}

impl<'a> Gate<'a> {
    /// How far the heading of one part, in radians, and the ratio of two lengths may be off.
    const ERROR: (f64, f64) = (0.2, 1.25);

    fn new(
        query: &'a PartialQuery,
        variant: &Variant,
        part: usize,
        limits: &'a PoseLimits,
    ) -> Self {
        let Similarity {
            factor, reflected, ..
        } = variant.restore;
        let turn: Point = if reflected { factor.conj() } else { factor };
        let part = &variant.parts[part];
        Self {
            query: &query.frame,
            limits,
            reflected,
            heading: heading_byte(part.heading() * narrow(turn / turn.norm())),
            length: f64::from(variant.curve.length * part.arc.length) * turn.norm(),
        }
    }

    #[inline]
    fn admits(
        &self,
        collection: &Collection,
        segment: usize,
        owner: &Owner,
    ) -> Result<bool, Damaged> {
        if self.limits.mirror
            && !self.limits.bounds_rotation()
            && self.limits.max_scale.is_infinite()
        {
            return Ok(true);
        }
        let segment = &collection.segments[segment];
        let (container, postings) = segment.postings();
        let record = container.one(&postings.records, owner.record as usize)?;
        if record.next_twin != 0 {
            return Ok(true); // its twins may be in any pose
        }
        let frame = &segment.frames(record.shape as usize..record.shape as usize + 1)?[0];
        let limits = self.query.limits_to(frame, self.limits);
        let mirrored = self.reflected != limits.flipped;
        let turn = owner
            .heading
            .wrapping_sub(self.heading)
            .wrapping_add(if mirrored { 128 } else { 0 }) as i8;
        let share = stored_arcs(record.closed != 0)[usize::from(owner.part)].length;
        let scale =
            f64::from(record.length * share) * frame.radius * limits.unit_ratio / self.length;
        Ok((limits.mirror || !mirrored)
            && f64::from(turn.unsigned_abs()) * (std::f64::consts::TAU / 256.0)
                <= limits.max_rotation + Self::ERROR.0
            && scale.max(1.0 / scale) <= limits.max_scale * Self::ERROR.1)
    }
}
