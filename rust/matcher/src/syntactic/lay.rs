//! Deciding how one outline lies on another: mirrored or not, in which direction, whole or in part.

use super::alignment::Options;
use super::outliers::{Fit, eliminate};
use super::outline::{Bounds, Outline};
use super::overlaps::{Scan, overlaps};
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

/// Merits closer than this are a tie, which the unmirrored reading wins.
const MERIT_TIE: f64 = 1e-3;

/// A reading whose distance is this far above the least is not worth a warp. Lower mirrors bent
/// outlines wrongly; higher only costs time.
const CONTENDING: f64 = 0.15;
/// How much the distance counts against the merit of a reading. The merit is the better judge.
const DISTANCE_IN_MERIT: f64 = 0.1;
/// A partial match must have this many times the merit of the whole one, and at least the merit
/// below. Lower, and weakly similar shapes match by a scrap; higher, and occlusions are missed.
const PARTIAL_MARGIN: f32 = 1.05;
const LEAST_PARTIAL: f32 = 0.25;
/// No partial match beats this merit, so none is sought.
const CONVINCING: f32 = 0.8;

/// The power of the shorter contour's share of the longer, by which a merit is multiplied. Lower
/// shrinks a contour onto any small stretch that happens to fit; higher misses short pieces.
struct SharePowers {
    rings: f32,
    piece: f32,
    curves: f32,
}

const SHARE_POWERS: SharePowers = SharePowers { rings: 0.5, piece: 0.05, curves: 0.2 };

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
        let readings = self.readings();
        let whole = (self.a.is_closed() == self.b.is_closed()).then(|| self.best_whole(&readings));
        let to_beat = whole.as_ref().map_or(0.0, |whole| (whole.0 * PARTIAL_MARGIN).max(LEAST_PARTIAL));
        if to_beat < CONVINCING {
            let warps = self.guesses(&readings).into_iter().map(|guess| Warp::from_matching(&self.a.track, &self.b.track, &guess));
            if let Some(lay) = self.best_partial(warps, to_beat) {
                return lay;
            }
        }
        let reading = match whole {
            Some((_, lay)) if self.options.search == Search::Filtered => return lay,
            Some((_, lay)) => lay.matching.reading(),
            None => readings[0],
        };
        self.warped(self.whole(reading, self.options.search))
    }

    /// The best way to lay all of one outline on all of the other, and its merit.
    fn best_whole(&self, readings: &[Reading]) -> (f32, Lay) {
        let mut lays: Vec<Lay> = readings.iter().map(|&reading| self.whole(reading, Search::Filtered)).collect();
        if let Some(copy) = lays.iter().position(|lay| lay.distance == 0.0) {
            return (1.0, lays.swap_remove(copy));
        }
        let nearest = lays.iter().map(|lay| lay.distance).fold(f64::INFINITY, f64::min);
        let contenders = lays.into_iter().filter(|lay| lay.distance <= nearest + CONTENDING);
        let judged = contenders.map(|lay| self.warped(lay)).map(|lay| (lay.warp.as_ref().map_or(0.0, |warp| self.merit(warp)), lay));
        let rank = |(merit, lay): &(f32, Lay)| f64::from(*merit) - DISTANCE_IN_MERIT * lay.distance;
        judged.reduce(|best, next| if rank(&next) > rank(&best) + MERIT_TIE { next } else { best }).expect("the nearest is a contender")
    }

    fn best_partial(&self, warps: impl Iterator<Item = Warp>, to_beat: f32) -> Option<Lay> {
        let judged = warps.map(|warp| (self.merit(&warp), warp)).filter(|judged| judged.0 > to_beat);
        let (_, best) = judged.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        self.partial(best.finish()?)
    }

    fn warped(&self, lay: Lay) -> Lay {
        let warp = (lay.distance > 0.0).then(|| Warp::from_matching(&self.a.track, &self.b.track, &lay.matching));
        Lay { warp, ..lay }
    }

    /// Starts from a map between the outlines' own coordinates.
    pub fn lay_from(&self, pose: &Similarity) -> Lay {
        let readings = self.readings().into_iter().filter(|reading| reading.reflected == pose.reflected);
        let warps = readings.map(|reading| Warp::from_pose(&self.a.track, &self.b.track, pose, reading.reversed));
        self.best_partial(warps, 0.0).unwrap_or_else(|| self.lay())
    }

    /// Rings keep their inside on the left, but an open curve may run either way.
    fn readings(&self) -> Vec<Reading> {
        let directions = if self.a.is_closed() { 1 } else { 2 };
        let both = |reflected: bool| [reflected, !reflected].map(|reversed| Reading { reversed, reflected }).into_iter().take(directions);
        self.bounds.reflections(self.options.mirrored).flat_map(both).collect()
    }

    fn merit(&self, warp: &Warp) -> f32 {
        let power = match (self.a.is_closed(), self.b.is_closed()) {
            (true, _) => SHARE_POWERS.rings,
            (false, true) => SHARE_POWERS.piece,
            (false, false) => SHARE_POWERS.curves,
        };
        warp.agreement() * warp.shorter_share().powf(power)
    }

    /// Stretches that the outlines may share.
    fn guesses(&self, readings: &[Reading]) -> Vec<Matching> {
        let (a, b) = (&self.a.track, &self.b.track);
        let scans: &[Scan] = if a.closed { &[Scan::OCCLUDED] } else { &[Scan::PIECE, Scan::OVERHANGING] };
        let mut found = Vec::new();
        for scan in scans {
            found.extend(overlaps(a, b, readings, scan, &self.bounds));
            if !b.closed {
                found.extend(overlaps(b, a, readings, scan, &self.bounds.inverse()).iter().map(Matching::inverse));
            }
        }
        found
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
        self.measured(&problem, edit, pairs, matching)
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
            let mut guesses = super::filter::survivors(&problem, 2);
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
        let distance = fit.residual + knob!(DU, 0.25) * unmatched + knob!(DG, 1.0) * lost_gain + knob!(DO, 0.1) * others;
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
