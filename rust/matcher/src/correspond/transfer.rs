//! Transferring points between two shapes whose parts are paired, by refining the pairs with the
//! dense warp.

use super::contours::restored_contours;
use super::correspondence::PartPair;
use super::stretch::{ROUNDING, Stretch};
use crate::warp::{Matching, Run};
use shapekin_geometry::interrupt::checkpoint;
use shapekin_geometry::{Contour, NearestPointTree, Point, Shape};
use std::collections::BTreeMap;

/// The share of a contour by which the warp may move a partner. With less, the slack inside a long
/// pair stays uncorrected; with more, a point may land on a part that its own was not paired with.
const MAX_SHIFT: f64 = 0.08;

/// The number of points around a contour at which the warp is read, which is as many as it has
/// columns.
const STEPS: f64 = 256.0;

/// The dense matchings between the contours of two shapes.
pub struct Transfer {
    a: Vec<Contour>,
    b: Vec<Contour>,
    /// For each contour of `a`, its matchings, each with the number of the contour of `b` that it
    /// leads to.
    matchings: Vec<Vec<(usize, Matching)>>,
}

impl Transfer {
    pub fn new(a: &Shape, b: &Shape, pairs: &[PartPair], reflected: bool) -> Self {
        let (a, b) = (restored_contours(a), restored_contours(b));
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (from, to) in pairs.iter().filter_map(|pair| pair.a.zip(pair.b)) {
            let (from, to) = if from.is_backwards() {
                (from.reversed(), to.reversed())
            } else {
                (from, to)
            };
            groups
                .entry((from.contour, to.contour, to.is_backwards()))
                .or_default()
                .push((from.in_first_lap(), to));
        }
        let mut matchings = vec![Vec::new(); a.len()];
        for ((from, to, reversed), pairs) in groups {
            checkpoint();
            let coarse = Matching {
                runs: runs(pairs, a[from].is_closed(), b[to].is_closed()),
                reversed,
                reflected,
            };
            matchings[from].push((to, refined(&coarse, &a[from], &b[to])));
        }
        Self { a, b, matchings }
    }

    /// For each point, the partner of the nearest place on the first shape, or NaN if that place is
    /// in a null match.
    pub fn transfer(&self, points: &[Point]) -> Vec<Point> {
        let nearest = NearestPointTree::new(&self.a);
        let partner = |&point: &Point| {
            let (from, share) = nearest.locate(point)?;
            self.matchings[from].iter().find_map(|(to, matching)| {
                Some(self.b[*to].at(matching.partner(share, self.a[from].is_closed())?))
            })
        };
        let nowhere = Point::new(f64::NAN, f64::NAN);
        points
            .iter()
            .map(|point| partner(point).unwrap_or(nowhere))
            .collect()
    }
}

/// Follows the dense warp wherever it agrees with the paired parts, and the parts themselves
/// elsewhere, so that `transfer` never contradicts the parts.
fn refined(coarse: &Matching, a: &Contour, b: &Contour) -> Matching {
    let dense = coarse.refined(a, b);
    let moved = |(on_a, on_b): (f64, f64)| {
        let shift = dense
            .partner(on_a, a.is_closed())
            .map_or(0.0, |partner| partner - on_b);
        let shift = if b.is_closed() {
            shift - shift.round()
        } else {
            shift
        };
        (
            on_a,
            if shift.abs() <= MAX_SHIFT {
                on_b + shift
            } else {
                on_b
            },
        )
    };
    let refine = |run: &Run| {
        let steps = run.windows(2).flat_map(|ends| {
            let (from, to) = (ends[0], ends[1]);
            let count = ((to.0 - from.0) * STEPS).ceil();
            let step = ((to.0 - from.0) / count, (to.1 - from.1) / count);
            (0..count as u32)
                .map(f64::from)
                .map(move |i| (from.0 + step.0 * i, from.1 + step.1 * i))
        });
        steps.chain(run.last().copied()).map(moved).collect()
    };
    Matching {
        runs: coarse.runs.iter().map(refine).collect(),
        ..*coarse
    }
}

/// Joins into runs the pairs that follow one another on both contours.
fn runs(mut pairs: Vec<(Stretch, Stretch)>, a_is_closed: bool, b_is_closed: bool) -> Vec<Run> {
    let meet = |end: f64, start: f64, closed: bool| {
        let step = end - start;
        (step - if closed { step.round() } else { 0.0 }).abs() < ROUNDING
    };
    let follows = |before: &(Stretch, Stretch), after: &(Stretch, Stretch)| {
        meet(before.0.end, after.0.start, a_is_closed)
            && meet(before.1.end, after.1.start, b_is_closed)
    };
    pairs.sort_by(|x, y| x.0.start.total_cmp(&y.0.start));
    let count = pairs.len();
    let first = (0..count).find(|&i| !follows(&pairs[(i + count - 1) % count], &pairs[i]));
    pairs.rotate_left(first.unwrap_or(0));
    let run = |pairs: &[(Stretch, Stretch)]| {
        let mut run = vec![(pairs[0].0.start, pairs[0].1.start)];
        for (from, to) in pairs {
            let (a, b) = run[run.len() - 1];
            run.push((a + from.end - from.start, b + to.end - to.start));
        }
        run
    };
    pairs.chunk_by(follows).map(run).collect()
}
