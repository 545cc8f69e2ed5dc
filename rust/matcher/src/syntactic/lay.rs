//! Deciding how one outline lies on another: mirrored or not, in which direction, whole or in part.

use super::alignment::Options;
use super::outliers::{Fit, eliminate};
use super::outline::{Bounds, Outline};
use super::overlaps::{Scan, alike, overlaps};
use super::problem::{Problem, Reference, Segments};
use super::search::{Edit, Search};
use super::table::{MOST_SEGMENTS, Substitution};
use crate::transfer::track::{Reading, narrow};
use crate::transfer::{Matching, Run, Warp};
use num_complex::Complex32;
use shapekin_geometry::polygon::Polygon;
use shapekin_geometry::{Point, Similarity, knob};

/// Distances below this are rounding: the outlines are copies.
const COPY: f64 = 2e-5;

/// Two outlines, of which the first precedes the second.
pub struct Pair<'a> {
    pub a: &'a Outline,
    pub b: &'a Outline,
    pub options: &'a Options,
    pub bounds: Bounds,
}

/// An edit and what follows from it, in the outlines' own coordinates.
pub struct Lay {
    pub edit: Edit,
    pub pairs: Vec<(Point, Point)>,
    pub fit: Fit,
    pub distance: f64,
    /// The stretches that `pairs` lie on.
    pub matching: Matching,
    /// What is still to do to make `matching` dense; None if it is.
    pub warp: Option<Warp>,
    /// The cells that filling every reference pair's table would take.
    pub all_cells: usize,
}

impl Pair<'_> {
    pub fn lay(&self) -> Lay {
        let (a, b) = (&self.a.track, &self.b.track);
        let readings = self.readings();
        let mut best: Option<(f32, Lay)> = None;
        let mut tried = Vec::new();
        if a.closed == b.closed {
            for &reading in &readings {
                let mut lay = self.whole(reading, Search::Filtered);
                if lay.distance == 0.0 {
                    best = Some((f32::INFINITY, lay));
                    break;
                }
                let warp = Warp::from_matching(a, b, &lay.matching);
                let merit = self.merit(&warp) - (knob!(MD, 0.1) * lay.distance) as f32;
                tried.push(lay.matching.clone());
                lay.warp = Some(warp);
                if best.as_ref().is_none_or(|best| merit > best.0 + 1e-4) {
                    best = Some((merit, lay));
                }
            }
        }
        let mut to_beat = best.as_ref().map_or(f32::MIN, |(merit, lay)| merit + (knob!(MD, 0.1) * lay.distance) as f32) * knob!(MM, 1.1) as f32;
        let mut partial = None;
        if to_beat < knob!(MG, 0.8) as f32 {
            for guess in self.guesses(&readings, &tried) {
                let warp = Warp::from_matching(a, b, &guess);
                if self.merit(&warp) > to_beat {
                    (to_beat, partial) = (self.merit(&warp), Some(warp));
                }
            }
        }
        let partial = partial.and_then(|warp| self.partial(warp.finish()));
        match (partial, best) {
            (Some(lay), _) => lay,
            (None, Some((_, lay))) if self.options.search == Search::Filtered => lay,
            (None, Some((_, Lay { matching, .. }))) => self.whole(matching.reading(), Search::Exact),
            (None, None) => self.whole(readings[0], self.options.search),
        }
    }

    /// Starts from a map between the outlines' own coordinates.
    pub fn lay_from(&self, pose: &Similarity) -> Lay {
        let readings = self.readings().into_iter().filter(|reading| reading.reflected == pose.reflected);
        let warps = readings.map(|reading| Warp::from_pose(&self.a.track, &self.b.track, pose, reading.reversed));
        let best = warps.max_by(|x, y| self.merit(x).total_cmp(&self.merit(y)));
        best.and_then(|warp| self.partial(warp.finish())).unwrap_or_else(|| self.lay())
    }

    /// Rings keep their inside on the left, but an open curve may run either way.
    fn readings(&self) -> Vec<Reading> {
        let directions = if self.a.is_closed() { 1 } else { 2 };
        let both = |reflected: bool| [reflected, !reflected].map(|reversed| Reading { reversed, reflected }).into_iter().take(directions);
        self.bounds.reflections(self.options.mirrored).flat_map(both).collect()
    }

    fn merit(&self, warp: &Warp) -> f32 {
        let (evidence, share) = warp.evidence();
        evidence * share.powf(if self.a.is_closed() { knob!(MP, 0.5) } else if self.b.is_closed() { knob!(MQ, 0.05) } else { knob!(MR, 0.2) } as f32)
    }

    /// Stretches that the outlines may share, other than those `tried`.
    fn guesses(&self, readings: &[Reading], tried: &[Matching]) -> Vec<Matching> {
        let (a, b) = (&self.a.track, &self.b.track);
        let scan = |ratios, blocks, count| overlaps(a, b, readings, &Scan { ratios, blocks }, &self.bounds, count);
        let (near, many) = (knob!(ON, 4.0) as i32, knob!(OM, 8.0) as usize);
        let mut found = if a.closed { scan(-near..=near, knob!(OB, 3.0) as usize, knob!(OC, 2.0) as usize) } else { [scan(-1..=23, 8, many), scan(-3..=12, 4, 3)].concat() };
        if !b.closed {
            let bounds = self.bounds.inverse();
            for (ratios, blocks, count) in [(1..=23, 8, many), (-3..=12, 4, 3)] {
                let inverse = overlaps(b, a, readings, &Scan { ratios, blocks }, &bounds, count);
                found.extend(inverse.into_iter().map(|(score, matching)| (score, matching.inverse())));
            }
        }
        found.into_iter().map(|guess| guess.1).filter(|guess| !tried.iter().any(|known| knob!(AT, 0.0) > 0.0 && alike(known, guess, a.closed))).collect()
    }

    fn problem(&self, polygons: [&Polygon; 2], reading: Reading, free_ends: bool) -> Problem {
        let weights = self.options.weights;
        Problem {
            a: Segments::new(polygons[0], Reading::default(), weights.merge_limit),
            b: Segments::new(polygons[1], reading, weights.merge_limit),
            weights,
            free_ends,
            reading,
            bounds: self.bounds,
        }
    }

    /// All of one outline against all of the other.
    fn whole(&self, reading: Reading, search: Search) -> Lay {
        let polygons = [&self.a.polygon, &self.b.polygon];
        let problem = self.problem(polygons, reading, self.a.is_closed() != self.b.is_closed());
        let edit = if search == Search::Exact { problem.exact() } else { problem.filtered() };
        let (pairs, matching) = matched(&problem, polygons, &edit);
        let mut lay = self.measured(&problem, edit, pairs, matching);
        if search == Search::Exact || lay.distance > 0.0 && self.a.is_closed() != self.b.is_closed() {
            lay.warp = Some(Warp::from_matching(&self.a.track, &self.b.track, &lay.matching));
        }
        lay
    }

    /// The edit of polygons that are equally fine on the stretches of a dense matching.
    fn partial(&self, matching: Matching) -> Option<Lay> {
        let (a, b) = (self.a.contour(), self.b.contour());
        let (covered_a, covered_b) = matching.coverage();
        let longest = matching.runs.iter().max_by_key(|run| run.len()).filter(|_| covered_b > 0.0)?;
        let balance = (covered_a / covered_b).sqrt();
        let segments = self.a.polygon.segments() as f64;
        let [first, second] = [(a, segments / balance), (b, segments * balance)]
            .map(|(contour, count)| Polygon::new(contour, (count.round() as usize).clamp(4, MOST_SEGMENTS)));
        let reading = matching.reading();
        let problem = self.problem([&first, &second], reading, true);

        let edit = if self.options.search == Search::Exact {
            problem.exact()
        } else {
            let mirror = reading.mirror();
            let points = longest.iter().step_by(longest.len().div_ceil(16)).map(|pair| (a.at(pair.0), mirror.apply(b.at(pair.1))));
            let factor = Similarity::fit(points, false)?.factor;
            let vertex = |polygon: &Polygon, share: f64| {
                let share = if polygon.closed { (share - polygon.shares[0]).rem_euclid(1.0) + polygon.shares[0] } else { share };
                polygon.shares.windows(2).take_while(|ends| ends[0] + ends[1] < 2.0 * share).count()
            };
            let (share_a, share_b) = longest[longest.len() / 2];
            let (i, j) = (vertex(&first, share_a), vertex(&second, share_b));
            let mut guesses = super::filter::survivors(&problem, knob!(NT, 2.0) as usize);
            guesses.insert(0, Reference {
                start: problem.cut(i, if reading.reversed { second.segments() - j } else { j }),
                rotation: problem.allowed(narrow(factor / factor.norm())),
                scale: Complex32::new(1.0, 1.0) * std::f32::consts::FRAC_1_SQRT_2,
            });
            problem.near(guesses)
        };
        // The two polygons break a shared stretch at different places, so the vertices of the
        // first are paired with their exact partners and not with the nearest vertices.
        let vertices = first.vertices.iter().zip(&first.shares).skip(usize::from(first.closed));
        let pairs: Vec<_> = vertices.filter_map(|(&vertex, &share)| Some((vertex, b.at(matching.partner(share, first.closed)?)))).collect();
        (pairs.len() > 2).then(|| self.measured(&problem, edit, pairs, matching))
    }

    /// The residual dissimilarity.
    fn measured(&self, problem: &Problem, edit: Edit, pairs: Vec<(Point, Point)>, matching: Matching) -> Lay {
        let fit = eliminate(&pairs, matching.reflected, &self.bounds);
        let (covered_a, covered_b) = matching.coverage();
        let unmatched = 1.0 - (covered_a + covered_b) / 2.0;
        let lost_gain = f64::from(1.0 - edit.gain / problem.greatest_gain()).max(0.0);
        let others: f64 = self.a.others.iter().zip(self.b.others).map(|(x, y)| (x - y).abs()).sum();
        let distance = fit.residual + knob!(DU, 0.5) * unmatched + knob!(DG, 1.0) * lost_gain + knob!(DO, 0.1) * others;
        let all_cells = (problem.a.count * problem.b.count).pow(2);
        Lay { edit, pairs, fit, distance: if distance < COPY { 0.0 } else { distance }, matching, warp: None, all_cells }
    }
}

/// The vertices that an edit pairs, and the stretches between them.
fn matched(problem: &Problem, [a, b]: [&Polygon; 2], edit: &Edit) -> (Vec<(Point, Point)>, Matching) {
    // Weights that favour gaps can leave no substitution at all, and a pose needs one.
    let start = edit.reference.start;
    let lone = [Substitution { from: start, to: (start.0 + 1, start.1 + 1) }];
    let substitutions = if edit.substitutions.is_empty() { &lone } else { &edit.substitutions[..] };
    let mut pairs = Vec::with_capacity(a.vertices.len() + 4);
    let mut runs = Vec::new();
    for stretch in substitutions.chunk_by(|before, after| before.to == after.from) {
        let mut run = Run::with_capacity(stretch.len() + 1);
        for (i, j) in [stretch[0].from].into_iter().chain(stretch.iter().map(|step| step.to)) {
            let ((i, turns_a), (j, turns_b)) = (problem.a.vertex(i), problem.b.vertex(j));
            run.push((a.shares[i] + turns_a, b.shares[j] + turns_b));
            pairs.push((a.vertices[i], b.vertices[j]));
        }
        runs.push(run);
    }
    let (first, last) = (substitutions[0].from, substitutions[substitutions.len() - 1].to);
    if a.closed && last == (first.0 + a.segments(), first.1 + b.segments()) {
        pairs.pop();
    }
    (pairs, Matching { runs, reversed: problem.reading.reversed, reflected: problem.reading.reflected })
}
