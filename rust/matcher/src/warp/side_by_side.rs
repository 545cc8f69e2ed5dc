//! Walking two contours together from end to end, gaps included, as a morph needs.
//!
//! The walk follows a monotone path through the square of (share of `a`, share of `b`). The corners
//! of that path are its *knots*.

use super::matching::Matching;
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Contour, Point};

impl Matching {
    /// Pairs of points that pass through every vertex of both contours, in order. The two sides of
    /// a gap are paired evenly, and what overhangs an open curve is paired with its end.
    pub fn side_by_side(&self, a: &Contour, b: &Contour) -> Vec<(Point, Point)> {
        let (knots, orientation) = (self.knots(a.is_closed(), b.is_closed()), self.orientation());
        // A place on the walk is the sum of its two shares, which rises even where one stands
        // still.
        let mut places: Vec<f64> = knots.iter().map(|knot| knot.0 + knot.1).collect();
        let shares = |contour: &Contour| {
            (0..contour.points().len())
                .map(|vertex| contour.share_of_vertex(vertex))
                .collect::<Vec<_>>()
        };
        let first = knots[0];
        let from = |start: f64, share: f64, closed: bool| {
            if closed {
                start + (share - start).rem_euclid(1.0)
            } else {
                share
            }
        };
        for share in shares(a) {
            let (a, b) = interpolate(&knots, |knot| knot.0, from(first.0, share, a.is_closed()));
            places.push(a + b);
        }
        for share in shares(b) {
            let (a, b) = interpolate(
                &knots,
                |knot| knot.1,
                from(first.1, orientation.share(share), b.is_closed()),
            );
            places.push(a + b);
        }
        places.sort_by(f64::total_cmp);
        places.dedup_by(|next, kept| *next - *kept < 1e-12);
        let pair = |place| interpolate(&knots, |knot| knot.0 + knot.1, place);
        places
            .into_iter()
            .map(pair)
            .map(|pair| (a.at(pair.0), b.at(orientation.share(pair.1))))
            .collect()
    }

    /// The knots of the walk, with `b` in the matching's orientation. Neither share ever falls, and
    /// each spans its contour once.
    fn knots(&self, a_is_closed: bool, b_is_closed: bool) -> Vec<(f64, f64)> {
        let orientation = self.orientation();
        let Some(longest) = self.runs.iter().max_by_key(|run| run.len()) else {
            return vec![(0.0, 0.0), (1.0, 1.0)];
        };
        let mut knots: Vec<_> = self
            .runs
            .iter()
            .flatten()
            .map(|&(a, b)| (a, orientation.share(b)))
            .collect();
        // Two rings start together. A ring starts half its gap ahead of an open curve.
        let (middle, origin) = (
            longest[longest.len() / 2],
            (longest[0].0, orientation.share(longest[0].1)),
        );
        let start = match (a_is_closed, b_is_closed) {
            (true, true) => origin,
            (false, false) => (0.0, 0.0),
            (false, true) => (
                0.0,
                orientation.share(middle.1) - 0.5 - (middle.0 - 0.5) * self.coverage().1,
            ),
            (true, false) => (
                middle.0 - 0.5 - (orientation.share(middle.1) - 0.5) * self.coverage().0,
                0.0,
            ),
        };
        let from = |start: f64, share: f64, closed: bool| {
            if closed {
                start + (share - start + 1e-9).rem_euclid(1.0)
            } else {
                share
            }
        };
        for knot in &mut knots {
            *knot = (
                from(start.0, knot.0, a_is_closed),
                from(start.1, knot.1, b_is_closed),
            );
        }
        knots.sort_by(|x, y| x.0.total_cmp(&y.0));
        let mut walk = vec![start];
        walk.extend(longest_non_decreasing(&knots));
        walk.push((start.0 + 1.0, start.1 + 1.0));
        walk
    }
}

/// The longest subsequence of knots whose second shares never fall. Runs need not keep their order
/// on `b`, and a walk must leave out those that do not.
fn longest_non_decreasing(knots: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let (mut tails, mut before) = (Vec::<usize>::new(), Vec::with_capacity(knots.len()));
    for (i, knot) in knots.iter().enumerate() {
        let length = tails.partition_point(|&tail| knots[tail].1 <= knot.1);
        before.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        tails.splice(length..tails.len().min(length + 1), [i]);
    }
    let mut rising: Vec<_> = std::iter::successors(tails.last().copied(), |&i| before[i])
        .map(|i| knots[i])
        .collect();
    rising.reverse();
    rising
}

/// The point on the line through `knots` at which `key`, which never falls, has this value.
fn interpolate(knots: &[(f64, f64)], key: impl Fn(&(f64, f64)) -> f64, value: f64) -> (f64, f64) {
    checkpoint_after(1);
    let after = knots
        .partition_point(|knot| key(knot) < value)
        .clamp(1, knots.len() - 1);
    let (from, to) = (knots[after - 1], knots[after]);
    let part =
        ((value - key(&from)) / (key(&to) - key(&from)).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (
        from.0 + (to.0 - from.0) * part,
        from.1 + (to.1 - from.1) * part,
    )
}
