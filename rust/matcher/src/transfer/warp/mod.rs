//! The dense warp. Points of the first contour are rows, and points of the second, twice as close
//! together, are columns. Each pass lays the rows over the columns as the last one suggests, and
//! searches a band around it for a better path.

mod runs;
mod search;

use super::Matching;
use super::band::BAND;
use super::costs::{BREAK, Costs, HALF_AGREED, trust};
use super::deformation::{Basis, Targets, mapped, posed};
use super::features::{CONTEXT, Features, LANES};
use super::track::{Reading, Samples, Track, narrow};
use fearless_simd::{Simd, dispatch};
use shapekin_geometry::{Similarity, vector_level};

/// Rows on the shorter contour. Fewer miss fine detail; more cost time and narrow the band.
const ROWS: f64 = 128.0;
/// The most that one contour is taken to be longer than the other, which bounds the work.
const LONGEST: f64 = 24.0;
/// More find gaps a little better, and open false ones on bent outlines.
const ELASTIC_PASSES: usize = 2;
const ROW_CONTEXT: usize = CONTEXT / 2;
const REACH: usize = BAND / 2;

/// A row's place on the second contour.
#[derive(Clone, Copy)]
struct Partner {
    /// It may lie a little outside a ring's first turn.
    column: i32,
    cost: i16,
    /// It is in one run with the row before.
    joined: bool,
}

/// One contour as the warp sees it.
struct Side {
    points: Samples,
    features: Features,
    steps: usize,
    closed: bool,
}

impl Side {
    fn count(&self) -> usize {
        self.steps + usize::from(!self.closed)
    }
}

pub struct Warp {
    rows: Side,
    columns: Side,
    reading: Reading,
    /// The first contour's size over the second's, once laid on it.
    scale: f32,
    laid: Samples,
    partners: Vec<Option<Partner>>,
}

impl Warp {
    /// Starts from a coarse matching that covers some of each contour.
    pub fn from_matching(a: &Track, b: &Track, coarse: &Matching) -> Self {
        let (covered_a, covered_b) = coarse.coverage();
        let reading = coarse.reading();
        let mut warp = Self::new(a, b, reading, covered_a / covered_b);
        let (rows, columns) = (warp.rows.steps as f64, warp.columns.steps as f64);
        let count = warp.rows.count() as i32;
        for ends in coarse.runs.iter().flat_map(|run| run.windows(2)) {
            let [from, to] =
                [ends[0], ends[1]].map(|(a, b)| (a * rows, reading.share(b) * columns));
            let slope = (to.1 - from.1) / (to.0 - from.0).max(1e-9);
            for row in floor(from.0 - 1e-6) + 1..=floor(to.0 + 1e-6) {
                let column = warp.wrapped(floor(
                    from.1 + (f64::from(row) - from.0).max(0.0) * slope + 0.5,
                ));
                warp.partners[within(row, count) as usize] = Some(Partner {
                    column,
                    cost: 0,
                    joined: true,
                });
            }
        }
        dispatch!(vector_level(), simd => {
            warp.laid = posed(simd, &warp.rows.points, &warp.targets());
            warp.search(simd, &Costs::FROM_MATCHING);
        });
        warp
    }

    /// Starts from a map that lays part of the first track on part of the second.
    pub fn from_pose(a: &Track, b: &Track, pose: &Similarity, reversed: bool) -> Self {
        let reading = Reading {
            reversed,
            reflected: pose.reflected,
        };
        let pose = pose.then(&reading.mirror());
        let mut warp = Self::new(
            a,
            b,
            reading,
            f64::from(b.length / a.length) / pose.factor.norm(),
        );
        warp.laid = mapped(&warp.rows.points, narrow(pose.factor), narrow(pose.offset));
        dispatch!(vector_level(), simd => warp.search(simd, &Costs::FROM_POSE));
        warp
    }

    /// `ratio` is the second contour's length over the first's, once that is laid on it.
    fn new(a: &Track, b: &Track, reading: Reading, ratio: f64) -> Self {
        let ratio = ratio.clamp(1.0 / LONGEST, LONGEST);
        let row_steps = (ROWS / ratio.min(1.0) + 0.5) as usize;
        let column_steps = (2.0 * ROWS * ratio.max(1.0) + 0.5) as usize;
        let scale = b.length / a.length / ratio as f32;

        let row_count = (row_steps + 1).next_multiple_of(LANES);
        let total = (row_count + 2 * ROW_CONTEXT).next_multiple_of(8);
        let row_points = a.sample(
            row_steps,
            ROW_CONTEXT,
            total - ROW_CONTEXT - row_steps - 1,
            Reading::default(),
        );
        let column_count = (column_steps + 1 + BAND).next_multiple_of(LANES);
        let after = column_count + CONTEXT - REACH - column_steps - 1;
        let column_points = b.sample(column_steps, CONTEXT + REACH, after, reading);
        let (row_features, mut column_features) = dispatch!(vector_level(), simd => {
            let mut columns = Features::new(simd, &column_points, column_count, 1);
            columns.place(simd, &column_points, 1, scale.min(1.0));
            (Features::new(simd, &row_points, row_count, 2), columns)
        });
        if !b.closed {
            column_features.exclude(0..REACH);
            column_features.exclude(REACH + column_steps + 1..column_count);
        }
        let rows = Side {
            points: row_points,
            features: row_features,
            steps: row_steps,
            closed: a.closed,
        };
        Self {
            partners: vec![None; rows.count()],
            rows,
            columns: Side {
                points: column_points,
                features: column_features,
                steps: column_steps,
                closed: b.closed,
            },
            reading,
            scale,
            laid: Samples::default(),
        }
    }

    /// How well the contours agree, from 0 for not at all to 1 for all of the shorter one exactly.
    pub fn agreement(&self) -> f32 {
        let reward = |partner: &Partner| {
            HALF_AGREED / (HALF_AGREED + f32::from(partner.cost))
                - if partner.joined { 0.0 } else { BREAK }
        };
        self.partners.iter().flatten().map(reward).sum::<f32>() / ROWS as f32
    }

    /// The shorter contour's length as a share of the other's.
    pub fn shorter_share(&self) -> f32 {
        2.0 * ROWS as f32 / (2 * self.rows.steps).max(self.columns.steps) as f32
    }

    /// Runs the elastic passes. None if nothing stays matched.
    pub fn finish(mut self) -> Option<Matching> {
        dispatch!(vector_level(), simd => {
            for _ in 0..ELASTIC_PASSES {
                self.elastic_pass(simd);
                // Further passes only settle the ends of gaps.
                if self.partners[1..].iter().all(|partner| partner.is_some_and(|partner| partner.joined)) {
                    break;
                }
            }
        });
        let runs = self.runs();
        (!runs.is_empty()).then_some(Matching {
            runs,
            reversed: self.reading.reversed,
            reflected: self.reading.reflected,
        })
    }

    /// Bends the rows towards the partners that they fit well, and searches again.
    #[inline(always)]
    fn elastic_pass<S: Simd>(&mut self, simd: S) {
        let mut matched = Vec::with_capacity(self.partners.len());
        matched.extend(self.partners.iter().flatten().map(|partner| partner.cost));
        if matched.len() < 2 {
            return;
        }
        let middle = matched.len() / 2;
        let typical = *matched.select_nth_unstable(middle).1;
        let mut targets = self.targets();
        for (weight, partner) in targets.weights[ROW_CONTEXT..]
            .iter_mut()
            .zip(&self.partners)
        {
            *weight *= trust(partner.map_or(0, |partner| partner.cost), typical);
        }
        self.laid = posed(simd, &self.rows.points, &targets);
        let basis = Basis::new(&self.rows.points, &targets, self.scale.recip().min(1.0));
        basis.bend(simd, &mut self.laid, &targets);
        self.search(simd, &Costs::elastic(typical));
    }

    #[inline(always)]
    fn targets(&self) -> Targets {
        let count = self.rows.points.x.len();
        let mut targets = Targets {
            points: Samples::zeros(count),
            weights: vec![0.0; count],
        };
        for (row, partner) in self.partners.iter().enumerate() {
            if let Some(partner) = partner {
                targets.points.set(
                    row + ROW_CONTEXT,
                    self.columns.points.get(point_index(partner.column)),
                );
                targets.weights[row + ROW_CONTEXT] = 1.0;
            }
        }
        targets
    }

    /// The same column within a ring's first turn, or the nearest one on an open curve.
    #[inline(always)]
    fn wrapped(&self, column: i32) -> i32 {
        let steps = self.columns.steps as i32;
        if self.columns.closed {
            within(column, steps)
        } else {
            column.clamp(0, steps)
        }
    }

    /// From one column to another, the shorter way round a ring.
    #[inline(always)]
    fn advance(&self, from: i32, to: i32) -> i32 {
        let steps = self.columns.steps as i32;
        if self.columns.closed {
            within(to - from + steps / 2, steps) - steps / 2
        } else {
            to - from
        }
    }
}

fn point_index(column: i32) -> usize {
    (column + (CONTEXT + REACH) as i32) as usize
}

/// `value` modulo `period`, without a division when it is in range already.
#[inline(always)]
fn within(value: i32, period: i32) -> i32 {
    if (0..period).contains(&value) {
        value
    } else {
        value.rem_euclid(period)
    }
}

fn floor(value: f64) -> i32 {
    value as i32 - i32::from(value < f64::from(value as i32))
}
