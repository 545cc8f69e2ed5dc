//! The dense warp. Points of the first contour are rows, and points of the second, twice as close
//! together, are columns. Each pass lays the rows over the columns as the last one suggests, and
//! searches a band around it for a better path.

use super::band::{BAND, Costs, Guide, Step, cheapest_path, nearest_column};
use super::deformation::{Basis, Targets, mapped, posed};
use super::features::{CONTEXT, Features, LANES};
use super::track::{Reading, Samples, Track, narrow};
use super::{Matching, Run};
use fearless_simd::{Simd, dispatch};
use shapekin_geometry::{Similarity, knob, vector_level};

/// Rows on the shorter contour. Fewer miss fine detail; more cost time and narrow the band.
const ROWS: f64 = 128.0;
/// The most that one contour is taken to be longer than the other, which bounds the work.
const LONGEST: f64 = 24.0;
/// Rows that the search runs on past either end of a ring, so that its start leaves no seam.
const RUN_UP: usize = 10;
/// Rows of a gap that continue the run beside them. The others look near where they are laid.
const CONTINUED: usize = 12;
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

#[derive(Clone, Copy)]
struct Pass {
    costs: Costs,
    /// How little the rows may bend on their way to the columns; None for not at all.
    stiffness: Option<f32>,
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
    basis: Option<Basis>,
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
            let [from, to] = [ends[0], ends[1]].map(|(a, b)| (a * rows, reading.share(b) * columns));
            let slope = (to.1 - from.1) / (to.0 - from.0).max(1e-9);
            for row in floor(from.0 - 1e-6) + 1..=floor(to.0 + 1e-6) {
                let column = warp.wrapped(floor(from.1 + (f64::from(row) - from.0).max(0.0) * slope + 0.5));
                warp.partners[within(row, count) as usize] = Some(Partner { column, cost: 0, joined: true });
            }
        }
        dispatch!(vector_level(), simd => {
            warp.laid = posed(simd, &warp.rows.points, &warp.targets());
            warp.search(simd, &first_pass().costs);
        });
        warp
    }

    /// Starts from a map that lays part of the first track on part of the second.
    pub fn from_pose(a: &Track, b: &Track, pose: &Similarity, reversed: bool) -> Self {
        let reading = Reading { reversed, reflected: pose.reflected };
        let pose = pose.then(&reading.mirror());
        let mut warp = Self::new(a, b, reading, f64::from(b.length / a.length) / pose.factor.norm());
        warp.laid = mapped(&warp.rows.points, narrow(pose.factor), narrow(pose.offset));
        dispatch!(vector_level(), simd => warp.search(simd, &posed_pass().costs));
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
        let row_points = a.sample(row_steps, ROW_CONTEXT, total - ROW_CONTEXT - row_steps - 1, Reading::default());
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
        let rows = Side { points: row_points, features: row_features, steps: row_steps, closed: a.closed };
        Self {
            partners: vec![None; rows.count()],
            rows,
            columns: Side { points: column_points, features: column_features, steps: column_steps, closed: b.closed },
            reading,
            scale,
            laid: Samples::default(),
            basis: None,
        }
    }

    /// How well the contours agree where they are matched, summed over the rows and given as a
    /// share of the shorter contour; and that contour's length as a share of the other's.
    pub fn evidence(&self) -> (f32, f32) {
        let half = knob!(EH, 300.0) as f32;
        let reward = |partner: &Partner| half / (half + f32::from(partner.cost)) - if partner.joined { 0.0 } else { knob!(EJ, 2.0) as f32 };
        let total: f32 = self.partners.iter().flatten().map(reward).sum();
        (total / ROWS as f32, 2.0 * ROWS as f32 / (2 * self.rows.steps).max(self.columns.steps) as f32)
    }

    /// Runs the remaining passes.
    pub fn finish(mut self) -> Matching {
        dispatch!(vector_level(), simd => {
            for round in 0..knob!(NP, 2.0) as usize {
                self.pass(simd, later_pass(round));
                // Further passes only settle the ends of gaps.
                if self.partners[1..].iter().all(|partner| partner.is_some_and(|partner| partner.joined)) {
                    break;
                }
            }
        });
        self.matching()
    }

    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, Pass { mut costs, stiffness }: Pass) {
        let mut matched: Vec<i16> = self.partners.iter().flatten().map(|partner| partner.cost).collect();
        if matched.len() < 2 {
            return;
        }
        let middle = matched.len() / 2;
        let typical = *matched.select_nth_unstable(middle).1;
        let mut targets = self.targets();
        let tolerance = 1.0 / (knob!(RT, 2.0) as f32 * f32::from(typical) + knob!(RF, 50.0) as f32);
        for (weight, partner) in targets.weights[ROW_CONTEXT..].iter_mut().zip(&self.partners) {
            let misfit = partner.map_or(0.0, |partner| f32::from(partner.cost) * tolerance);
            *weight /= 1.0 + (misfit * misfit) * (misfit * misfit);
        }
        self.laid = posed(simd, &self.rows.points, &targets);
        if let Some(stiffness) = stiffness {
            if self.basis.is_none() {
                let sites: Vec<usize> = (0..targets.weights.len()).filter(|&i| targets.weights[i] > 0.0).collect();
                self.basis = Some(Basis::new(&self.rows.points, &sites, (1.0 / self.scale).min(1.0)));
            }
            if let Some(basis) = &self.basis {
                basis.bend(simd, &mut self.laid, &targets, stiffness);
            }
        }
        // The closer the match, the less it takes to tell that a stretch is not part of it.
        costs.gap = (costs.gap + (knob!(GT, 2.0) * f64::from(typical)) as i16).min(costs.cap + 1);
        costs.edge = (f64::from(costs.gap) * knob!(GE, 2.0)) as i16;
        self.search(simd, &costs);
    }

    #[inline(always)]
    fn targets(&self) -> Targets {
        let count = self.rows.points.x.len();
        let mut targets = Targets { points: Samples::zeros(count), weights: vec![0.0; count] };
        for (row, partner) in self.partners.iter().enumerate() {
            if let Some(partner) = partner {
                targets.points.set(row + ROW_CONTEXT, self.columns.points.get(point_index(partner.column)));
                targets.weights[row + ROW_CONTEXT] = 1.0;
            }
        }
        targets
    }

    /// The same column within a ring's first turn, or the nearest one on an open curve.
    #[inline(always)]
    fn wrapped(&self, column: i32) -> i32 {
        let steps = self.columns.steps as i32;
        if self.columns.closed { within(column, steps) } else { column.clamp(0, steps) }
    }

    /// From one column to another, the shorter way round a ring.
    #[inline(always)]
    fn advance(&self, from: i32, to: i32) -> i32 {
        let steps = self.columns.steps as i32;
        if self.columns.closed { within(to - from + steps / 2, steps) - steps / 2 } else { to - from }
    }

    /// The column that each row's band is centred on.
    #[inline(always)]
    fn centres<S: Simd>(&self, simd: S) -> Vec<i32> {
        let count = self.partners.len();
        // Each row's centre, and how many rows it was continued over.
        let mut found: Vec<(i32, usize)> = self.partners.iter().map(|partner| partner.map_or((0, usize::MAX), |partner| (partner.column, 0))).collect();
        let next = |row: usize, direction: i32| {
            let row = row as i32 + direction;
            let row = if self.rows.closed { within(row, count as i32) } else { row };
            (row as usize).lt(&count).then_some(row as usize)
        };
        for (start, partner) in self.partners.iter().enumerate() {
            let Some(partner) = partner else { continue };
            for direction in [1, -1] {
                let mut row = start;
                for away in 1..=CONTINUED {
                    match next(row, direction) {
                        Some(other) if found[other].1 > away => row = other,
                        _ => break,
                    }
                    found[row] = (partner.column + 2 * direction * away as i32, away);
                }
            }
        }
        let mut centres = vec![0; count];
        for (row, &(column, away)) in found.iter().enumerate() {
            let range = REACH..REACH + self.columns.count();
            centres[row] = self.wrapped(if away <= CONTINUED { column } else { (nearest_column(simd, &self.rows.features, &self.columns.features, row, range) - REACH) as i32 });
        }
        centres
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, costs: &Costs) {
        self.rows.features.place(simd, &self.laid, 2, self.scale.min(1.0));
        let centres = self.centres(simd);
        let (count, run_up) = (centres.len(), if self.rows.closed { RUN_UP } else { 0 });
        let mut guides = Vec::with_capacity(count + 2 * run_up);
        let mut before = 0;
        for rows in [count - run_up..count, 0..count, 0..run_up] {
            guides.extend(rows.map(|row| {
                let shift = self.advance(std::mem::replace(&mut before, centres[row]), centres[row]);
                Guide { row: row as u32, first: centres[row] as u32, shift }
            }));
        }
        let path = cheapest_path(simd, &self.rows.features, &self.columns.features, &guides, costs);
        let on_contour = if self.columns.closed { i32::MIN..=i32::MAX } else { 0..=self.columns.steps as i32 };
        for ((partner, step), centre) in self.partners.iter_mut().zip(&path[run_up..]).zip(centres) {
            *partner = step.and_then(|Step { offset, cost, joined }| {
                let column = centre + i32::from(offset) - REACH as i32;
                on_contour.contains(&column).then_some(Partner { column, cost, joined })
            });
        }
    }

    /// A row's partner between the columns: level with where the row is laid.
    fn slide(&self, row: usize, column: i32) -> f64 {
        let (points, at) = (&self.columns.points, point_index(column));
        let (along, away) = (points.get(at + 1) - points.get(at - 1), self.laid.get(row + ROW_CONTEXT) - points.get(at));
        let slide = 2.0 * (along.re * away.re + along.im * away.im) / (along.norm_sqr() + 1e-12);
        let most = knob!(SL, 1.0) as f32;
        slide.clamp(-most, most).into()
    }

    pub fn matching(&self) -> Matching {
        let count = self.partners.len();
        let (rows, columns) = (self.rows.steps as f64, self.columns.steps as f64);
        let follows = |row: usize| {
            let before = if row > 0 { row - 1 } else { count - 1 };
            let (from, to) = (self.partners[before]?, self.partners[row]?);
            let advance = self.advance(from.column, to.column);
            (to.joined && advance.abs() < REACH as i32 && (row > 0 || self.rows.closed)).then_some(advance)
        };
        // Starting at a break keeps a run that crosses a ring's start in one piece.
        let start = (0..count).find(|&row| follows(row).is_none());
        let (first, last) = start.map_or((0, count), |row| (row, row + count - 1));
        let mut runs: Vec<Run> = Vec::new();
        let mut column = 0;
        for unwrapped in first..=last {
            let row = if unwrapped < count { unwrapped } else { unwrapped - count };
            let Some(partner) = self.partners[row] else { continue };
            match follows(row) {
                Some(advance) if unwrapped > first => column += advance,
                _ => {
                    runs.push(Vec::with_capacity(last + 1 - unwrapped));
                    column = partner.column;
                }
            }
            let place = (f64::from(column) + self.slide(row, partner.column)) / columns;
            if let Some(run) = runs.last_mut() {
                let place = if self.columns.closed { place } else { place.clamp(0.0, 1.0) };
                run.push((unwrapped as f64 / rows, run.last().map_or(place, |before| place.max(before.1))));
            }
        }
        runs.retain(|run| run.len() > 1);
        for pair in runs.iter_mut().flatten() {
            pair.1 = self.reading.share(pair.1);
        }
        Matching { runs, reversed: self.reading.reversed, reflected: self.reading.reflected }
    }
}

fn first_pass() -> Pass {
    let costs = Costs { position: knob!(P1, 1.0) as i16, heading: knob!(H1, 3.0) as i16, bend: knob!(B1, 4.0) as i16, cap: knob!(C1, 1500.0) as i16, stretch: knob!(S1, 60.0) as i16, gap: knob!(G1, 900.0) as i16, edge: knob!(E1, 1500.0) as i16 };
    Pass { costs, stiffness: None }
}

fn posed_pass() -> Pass {
    let costs = Costs { position: 16, heading: 4, bend: 0, cap: 1500, stretch: 60, gap: 400, edge: 600 };
    Pass { costs, stiffness: None }
}

fn later_pass(round: usize) -> Pass {
    let costs = Costs { position: knob!(P2, 8.0) as i16, heading: knob!(H2, 6.0) as i16, bend: knob!(B2, 1.0) as i16, cap: knob!(C2, 1500.0) as i16, stretch: knob!(S2, 40.0) as i16, gap: knob!(G2, 200.0) as i16, edge: 0 };
    Pass { costs, stiffness: Some(if round == 0 { knob!(ST, 0.001) } else { knob!(SU, 0.0003) } as f32) }
}

fn point_index(column: i32) -> usize {
    (column + (CONTEXT + REACH) as i32) as usize
}

/// `value` modulo `period`, without a division when it is in range already.
#[inline(always)]
fn within(value: i32, period: i32) -> i32 {
    if (0..period).contains(&value) { value } else { value.rem_euclid(period) }
}

fn floor(value: f64) -> i32 {
    value as i32 - i32::from(value < f64::from(value as i32))
}
