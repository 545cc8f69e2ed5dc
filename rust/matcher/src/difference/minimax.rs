//! The rotation about two shapes' common centre that leaves the least deviation.
//!
//! This is a branch and bound over the angle. It is what finds the one tooth of a hundred that
//! lines up a gear's keyway, where any blurred or sampled view sees a hundred equal poses.
//!
//! Measuring a whole deviation is slow, so an interval of angles is first tried on a few *test
//! points*. A point that is d from the other shape at the interval's middle is at least d less its
//! own travel from it all through the interval. Whenever a pose passes those points and is
//! measured, its worst point joins them.

use super::pair::{PRECISION, Pair, both_ways};
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Point, Similarity, magnitude};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;

/// Angles are ruled out once they cannot reach this share of the best deviation so far. Refining
/// does the rest.
const SOUGHT_SHARE: f64 = 0.85;
/// A pose is measured whole if its test points are within this share of the best deviation. It must
/// be between `SOUGHT_SHARE` and 1, so that every narrow interval is either measured or ruled out.
const PROMISING_SHARE: f64 = 0.9;

/// The most test points that are kept, which are those that served last. With fewer, more poses are
/// measured whole; more slow every interval that survives.
const MAX_TEST_POINTS: usize = 24;

/// The most intervals that are tried. That is enough to find a notch of a thousandth of the reach
/// anywhere on a circle.
const MAX_INTERVALS: usize = 30_000;
/// Only this many are tried once little is left to gain, since every pair of circles would
/// otherwise use them all. That is so when no angle can halve the deviation and take `SLIGHT`
/// reaches more off it.
const MAX_INTERVALS_FOR_LITTLE: usize = 1500;
const SLIGHT: f64 = 5e-4;

/// A pose of about the least deviation among those that keep the centres together.
pub fn best_rotation(pair: &Pair) -> Similarity {
    let mut search = Search::new(pair, f64::INFINITY);
    search.run(|search, lower_bound| {
        search.tried > MAX_INTERVALS_FOR_LITTLE
            && lower_bound.max(0.0) > search.least / 2.0 - SLIGHT
    });
    search.best.expect("the first pose is always kept")
}

/// Whether a pose that keeps the centres together may leave a deviation of at most `limit`. The
/// answer False is a proof.
pub fn may_be_within(pair: &Pair, limit: f64) -> bool {
    let mut search = Search::new(pair, (limit + 3.0 * PRECISION) / SOUGHT_SHARE);
    !search.run(|search, _| search.best.is_some())
}

/// The allowed poses that turn one side's farthest point towards the other's. Between copies one
/// of them is right, unless several points are equally far.
pub fn farthest_on_farthest<'a>(pair: &'a Pair) -> impl Iterator<Item = Similarity> + 'a {
    let [first, second] = pair.sides.each_ref().map(|side| side.hull.farthest.arg());
    pair.limits.reflections().map(move |reflected| {
        let angle = if reflected {
            second + first
        } else {
            second - first
        };
        pair.limits.clamp(&rotation(angle, reflected), Point::ZERO)
    })
}

fn rotation(angle: f64, reflected: bool) -> Similarity {
    Similarity {
        factor: Point::cis(angle),
        offset: Point::ZERO,
        reflected,
    }
}

struct Interval {
    middle: f64,
    half_width: f64,
    reflected: bool,
}

struct TestPoint {
    side: usize,
    point: Point,
    radius: f64,
}

struct Search<'a> {
    pair: &'a Pair<'a>,
    test_points: Vec<TestPoint>,
    /// The deviation to beat, and the pose that has it, if any has.
    least: f64,
    best: Option<Similarity>,
    tried: usize,
}

impl<'a> Search<'a> {
    fn new(pair: &'a Pair<'a>, to_beat: f64) -> Self {
        Self {
            pair,
            test_points: Vec::new(),
            least: to_beat,
            best: None,
            tried: 0,
        }
    }

    /// Searches, and says whether it proved that no pose comes near the deviation to beat.
    /// `is_done` is given a lower bound on the deviation at the angles that are left.
    fn run(&mut self, is_done: impl Fn(&Self, f64) -> bool) -> bool {
        let (pair, limits) = (self.pair, self.pair.limits);
        let unavoidable = pair.unavoidable_deviation();
        let mut intervals = Vec::new();
        let mut waiting = BinaryHeap::new();
        for (reflected, seed) in limits.reflections().zip(farthest_on_farthest(pair)) {
            self.measure(&seed);
            waiting.push((Reverse(0), intervals.len()));
            intervals.push(Interval {
                middle: limits.neutral_factor(reflected).arg(),
                half_width: limits.max_rotation.min(PI),
                reflected,
            });
        }
        while let Some((Reverse(key), number)) = waiting.pop() {
            if is_done(self, f64::from_bits(key) - 2.0 * PI) || self.tried > MAX_INTERVALS {
                return false;
            }
            if unavoidable >= self.sought() {
                break;
            }
            let Interval {
                middle,
                half_width,
                reflected,
            } = intervals[number];
            for side in [-0.5, 0.5] {
                let half = Interval {
                    middle: middle + side * half_width,
                    half_width: half_width / 2.0,
                    reflected,
                };
                if let Some(lower_bound) = self.lower_bound(&half) {
                    // Adding 2π makes any bound positive, and then its bits sort as it does.
                    waiting.push((Reverse((lower_bound + 2.0 * PI).to_bits()), intervals.len()));
                    intervals.push(half);
                }
            }
        }
        self.best.is_none()
    }

    fn sought(&self) -> f64 {
        SOUGHT_SHARE * self.least - 2.0 * PRECISION
    }

    /// A lower bound on the deviation over an interval, or None if that rules it out.
    fn lower_bound(&mut self, interval: &Interval) -> Option<f64> {
        self.tried += 1;
        checkpoint_after(1 + self.test_points.len());
        let pose = rotation(interval.middle, interval.reflected);
        let (maps, sought) = (both_ways(&pose), self.sought());
        let (mut worst, mut lower_bound) = (0.0f64, -PI);
        for (
            number,
            &TestPoint {
                side,
                point,
                radius,
            },
        ) in self.test_points.iter().enumerate()
        {
            let travel = radius * interval.half_width;
            let reach = (sought + travel).max(0.0);
            let Some(nearest) = self.pair.trees[1 - side].nearest(maps[side].apply(point), reach)
            else {
                // The point that ruled out this interval is the likeliest to rule out the next.
                self.test_points[..=number].rotate_right(1);
                return None;
            };
            worst = worst.max(nearest.squared_distance.sqrt());
            lower_bound = lower_bound.max(nearest.squared_distance.sqrt() - travel);
        }
        if worst < PROMISING_SHARE * self.least {
            self.measure(&pose);
        }
        Some(lower_bound)
    }

    /// Measures a pose whole, keeps it if it is the best, and adds its worst points to the tests.
    fn measure(&mut self, pose: &Similarity) {
        let mut deviation = 0.0;
        for side in 0..2 {
            // The very worst point is needed. One that is only just too far would rule out only
            // the narrowest intervals.
            if let Some(worst) = self.pair.farthest(side, pose, deviation..f64::INFINITY) {
                deviation = worst.distance;
                self.test_points.insert(
                    0,
                    TestPoint {
                        side,
                        point: worst.point,
                        radius: magnitude(worst.point),
                    },
                );
            }
        }
        self.test_points.truncate(MAX_TEST_POINTS);
        if deviation < self.least {
            (self.least, self.best) = (deviation, Some(*pose));
        }
    }
}
