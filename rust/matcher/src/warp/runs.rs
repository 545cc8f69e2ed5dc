//! Converting the partners of a warp's rows into runs of shares.

use super::grid::{REACH, ROW_CONTEXT, Warp, point_index};
use super::matching::Run;

impl Warp {
    /// The matched rows as runs, in the second contour's original direction.
    pub(super) fn runs(&self) -> Vec<Run> {
        let count = self.partners.len();
        let (rows, columns) = (self.rows.steps as f64, self.columns.steps as f64);
        let follows = |row: usize| {
            let before = if row > 0 { row - 1 } else { count - 1 };
            let (from, to) = (self.partners[before]?, self.partners[row]?);
            let advance = self.advance(from.column, to.column);
            (to.joined && advance.abs() < REACH as i32 && (row > 0 || self.rows.closed))
                .then_some(advance)
        };
        // Starting at a break keeps a run that crosses a ring's start in one piece.
        let start = (0..count).find(|&row| follows(row).is_none());
        let (first, last) = start.map_or((0, count), |row| (row, row + count - 1));
        let mut runs: Vec<Run> = Vec::new();
        let mut column = 0;
        for unwrapped in first..=last {
            let row = if unwrapped < count {
                unwrapped
            } else {
                unwrapped - count
            };
            let Some(partner) = self.partners[row] else {
                continue;
            };
            match follows(row) {
                Some(advance) if unwrapped > first => column += advance,
                _ => {
                    runs.push(Vec::with_capacity(last + 1 - unwrapped));
                    column = partner.column;
                }
            }
            let place = (f64::from(column) + self.subcolumn_offset(row, partner.column)) / columns;
            let place = if self.columns.closed {
                place
            } else {
                place.clamp(0.0, 1.0)
            };
            if let Some(run) = runs.last_mut() {
                run.push((
                    unwrapped as f64 / rows,
                    run.last().map_or(place, |before| place.max(before.1)),
                ));
            }
        }
        let mut runs = without_overlaps(runs, self.columns.closed);
        for pair in runs.iter_mut().flatten() {
            pair.1 = self.orientation.share(pair.1);
        }
        runs
    }

    /// Refines a partner to a fraction of a column, by projecting the deformed row onto the tangent
    /// at its column. The offset is at most one column either way.
    fn subcolumn_offset(&self, row: usize, column: i32) -> f64 {
        let (points, at) = (&self.columns.points, point_index(column));
        let (along, away) = (
            points.get(at + 1) - points.get(at - 1),
            self.deformed.get(row + ROW_CONTEXT) - points.get(at),
        );
        let subcolumn_offset = 2.0 * (along.conj() * away).re / (along.norm_sqr() + 1e-12);
        subcolumn_offset.clamp(-1.0, 1.0).into()
    }
}

/// Drops each run that has no extent, or whose middle a longer run has claimed on the second
/// contour.
fn without_overlaps(mut runs: Vec<Run>, closed: bool) -> Vec<Run> {
    let span = |run: &Run| (run[0].1, run[run.len() - 1].1);
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let mut claimed: Vec<(f64, f64)> = Vec::new();
    runs.retain(|run| {
        let (from, to) = span(run);
        let claims = |&(start, end): &(f64, f64)| {
            let ahead = (from + to) / 2.0 - start;
            (0.0..end - start).contains(&if closed { ahead.rem_euclid(1.0) } else { ahead })
        };
        let kept = to > from && !claimed.iter().any(claims);
        claimed.extend(kept.then_some((from, to)));
        kept
    });
    runs
}
