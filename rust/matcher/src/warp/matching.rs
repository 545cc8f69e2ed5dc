//! The result that every matcher produces: which stretches of one contour go with which of another.

use shapekin_geometry::{Contour, NearestPointTree, Orientation, Point};

/// One unbroken matched stretch, as two or more pairs of (share of `a`, share of `b`) between which
/// partners are interpolated linearly.
///
/// The shares of `a` rise. Those of `b` rise too, or fall in a reversed matching. On a ring, shares
/// count on past 1 or below 0 instead of wrapping, so a run that goes all the way round ends 1 from
/// where it began.
pub type Run = Vec<(f64, f64)>;

/// Which stretches of a contour `a` go with which of a contour `b`. All the rest is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matching {
    /// The runs, in any order. They do not overlap on `a`, and need not keep their order on `b`.
    pub runs: Vec<Run>,
    /// Whether going forwards along `a` is going backwards along `b`.
    pub reversed: bool,
    /// Whether laying `a` on `b` takes a reflection, as in `Similarity::reflected`.
    pub reflected: bool,
}

/// Lets the very end of a run count as inside it in spite of rounding.
const ROUNDING: f64 = 1e-9;

impl Matching {
    /// The share of `b` that goes with a share of `a`, or None in a gap.
    pub fn partner(&self, share: f64, a_is_closed: bool) -> Option<f64> {
        self.runs.iter().find_map(|run| {
            let (start, end) = (run[0].0 - ROUNDING, run[run.len() - 1].0 + ROUNDING);
            let turns = if a_is_closed {
                (share - start).floor()
            } else {
                0.0
            };
            let share = share - turns;
            (start..=end).contains(&share).then(|| {
                let after = run
                    .partition_point(|pair| pair.0 < share)
                    .clamp(1, run.len() - 1);
                let (from, to) = (run[after - 1], run[after]);
                let part = (share - from.0) / (to.0 - from.0).max(f64::MIN_POSITIVE);
                from.1 + (to.1 - from.1) * part.clamp(0.0, 1.0)
            })
        })
    }

    pub(crate) fn orientation(&self) -> Orientation {
        Orientation {
            reversed: self.reversed,
            reflected: self.reflected,
        }
    }

    /// The same matching from `b` to `a`.
    pub fn inverse(&self) -> Self {
        let invert = |run: &Run| {
            let mut run: Run = run.iter().map(|&(a, b)| (b, a)).collect();
            if self.reversed {
                run.reverse();
            }
            run
        };
        Self {
            runs: self.runs.iter().map(invert).collect(),
            ..*self
        }
    }

    /// The matched share of `a`'s length, and of `b`'s.
    pub fn coverage(&self) -> (f64, f64) {
        let (a, b) = self.runs.iter().fold((0.0, 0.0), |(a, b), run| {
            let (first, last) = (run[0], run[run.len() - 1]);
            (a + last.0 - first.0, b + (last.1 - first.1).abs())
        });
        (f64::min(a, 1.0), f64::min(b, 1.0))
    }

    /// For each of `points`, finds the nearest place on `a` and returns that place's partner on
    /// `b`.
    ///
    /// `a` holds all the contours of a shape, with the matched one first. The result is NaN for a
    /// point in a gap, for a point that is nearer to another contour such as a hole, and for a NaN
    /// point.
    pub fn transfer(&self, a: &[Contour], b: &Contour, points: &[Point]) -> Vec<Point> {
        let nearest = NearestPointTree::new(a);
        let transfer = |&point: &Point| {
            let share = nearest.share_of_first(point)?;
            Some(b.at(self.partner(share, a[0].is_closed())?))
        };
        let missing = Point::new(f64::NAN, f64::NAN);
        points
            .iter()
            .map(|point| transfer(point).unwrap_or(missing))
            .collect()
    }
}
