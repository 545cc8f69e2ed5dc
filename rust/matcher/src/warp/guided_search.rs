//! One search of a warp: choosing the rows to search and the centre of each row's band, and
//! recording the path that is found.

use super::banded_dp::{Guide, Step, cheapest_path, nearest_column};
use super::costs::PassWeights;
use super::grid::{Partner, REACH, Warp, modulo};
use fearless_simd::Simd;
use std::ops::Range;

/// Rows that the search runs on past either end of a ring, so that its start leaves no seam.
const RING_OVERLAP: i32 = 6;
/// A row in a gap is searched for where the nearest run would continue, if that run is within this
/// many rows. Other rows are searched for near their deformed position. With fewer, a bent
/// outline's rows look at the wrong limb; with more, the continued run strays.
const MAX_EXTRAPOLATION: i32 = 12;
/// Rows past the expected end of an open curve that may still find a partner on it.
const OVERSHOOT: i32 = 4;

impl Warp {
    /// Replaces the partners with the cheapest path through a band around them.
    #[inline(always)]
    pub(super) fn search<S: Simd>(&mut self, simd: S, weights: &PassWeights) {
        self.rows
            .features
            .set_positions(simd, &self.deformed, 2, self.scale.min(1.0));
        let (count, extrapolated) = (self.partners.len() as i32, self.extrapolated());
        let (rows, overlap) = match self.rows_beside_curve() {
            Some(rows) => (rows, 0),
            None => (0..count, if self.rows.closed { RING_OVERLAP } else { 0 }),
        };
        let mut guides = Vec::with_capacity(rows.len() + 2 * overlap as usize);
        let mut before = 0;
        for row in rows.start - overlap..rows.end + overlap {
            let row = modulo(row, count) as usize;
            let (mut centre, away) = extrapolated[row];
            if away > MAX_EXTRAPOLATION {
                let all = REACH..REACH + self.columns.count();
                centre =
                    (nearest_column(simd, &self.rows.features, &self.columns.features, row, all)
                        - REACH) as i32;
            }
            let centre = self.wrapped(centre);
            guides.push(Guide {
                row: row as u32,
                first: centre as u32,
                shift: self.advance(before, centre),
            });
            before = centre;
        }

        let path = cheapest_path(
            simd,
            &self.rows.features,
            &self.columns.features,
            &guides,
            weights,
        );
        let on_contour = if self.columns.closed {
            i32::MIN..=i32::MAX
        } else {
            0..=self.columns.steps as i32
        };
        self.partners.fill(None);
        for (guide, step) in guides
            .iter()
            .zip(path)
            .skip(overlap as usize)
            .take(rows.len())
        {
            self.partners[guide.row as usize] = step.and_then(
                |Step {
                     offset,
                     cost,
                     joined,
                 }| {
                    let column = guide.first as i32 + i32::from(offset) - REACH as i32;
                    on_contour.contains(&column).then_some(Partner {
                        column,
                        cost,
                        joined,
                    })
                },
            );
        }
    }

    /// If the columns are an open curve, the range of rows that lie between its ends. The other
    /// rows have nothing to match.
    fn rows_beside_curve(&self) -> Option<Range<i32>> {
        let matched = (0..)
            .zip(&self.partners)
            .filter_map(|(row, partner)| Some((partner.as_ref()?.column, row)));
        let matched = (!self.columns.closed).then_some(matched)?;
        let (first, last) = (matched.clone().min()?, matched.max()?);
        let count = self.partners.len() as i32;
        let start = first.1 - first.0 / 2 - OVERSHOOT;
        let end = last.1 + (self.columns.steps as i32 - last.0) / 2 + OVERSHOOT + 1;
        if self.rows.closed {
            Some(start..(if last.1 < first.1 { end + count } else { end }).min(start + count))
        } else {
            (first.1 <= last.1).then(|| start.max(0)..end.min(count))
        }
    }

    /// For each row, the column at which the nearest run would continue, and how many rows away
    /// that run is.
    fn extrapolated(&self) -> Vec<(i32, i32)> {
        let count = self.partners.len() as i32;
        let own = |partner: &Option<Partner>| {
            partner.map_or((0, i32::MAX), |partner| (partner.column, 0))
        };
        let mut found: Vec<_> = self.partners.iter().map(own).collect();
        for (start, partner) in (0..).zip(&self.partners) {
            let Some(partner) = partner else { continue };
            for direction in [1, -1] {
                for away in 1..=MAX_EXTRAPOLATION {
                    let row = start + direction * away;
                    let row = if self.rows.closed {
                        modulo(row, count)
                    } else {
                        row
                    };
                    match found.get_mut(row as usize) {
                        Some(slot) if slot.1 > away => {
                            *slot = (partner.column + 2 * direction * away, away)
                        }
                        _ => break,
                    }
                }
            }
        }
        found
    }
}
