//! How the contours of one shape lie on those of another. Parts alone cannot tell equal holes
//! apart, nor which way round a symmetric outline goes.

use super::pair_scores::PairScores;
use super::parts::{PartContour, Parts};
use shapekin_geometry::{Point, Similarity, magnitude};

/// Contours of the first shape that a pose is tried on. Fewer miss the gaps in a grid of holes.
const PROBES: usize = 256;

/// Parts of the main contour that propose poses, and the partners that each proposes. Fewer
/// partners miss some turns of a round outline.
const PROPOSERS: usize = 3;
const PROPOSALS: usize = 24;

/// The pull of a layout that fits exactly. With less, noise decides which of two round holes is the
/// partner; with more, a hole goes with whatever is in its place, however unlike.
const PULL: f64 = 10.0;

/// The misfit that halves the pull, so that pieces which were moved about pair by their shapes.
const POOR_FIT: f64 = 0.15;

/// A refitted pose must fit this much better, since concentric contours leave its rotation to
/// rounding.
const REFIT_GAIN: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Arrangement {
    pub pose: Similarity,
    /// The mean `displacement` of the contours: 0 if each lands on one of its size.
    pub misfit: f64,
}

/// From 0 to 1 as a squared gap, in radii of the contour, grows: a piece may move any distance.
pub fn displacement(squared_gap: f64) -> f64 {
    squared_gap / (squared_gap + 2.0)
}

impl Arrangement {
    /// The most that a pair is charged, in log chance, for straying from the pose.
    pub fn pull(&self) -> f64 {
        PULL / (1.0 + self.misfit / POOR_FIT)
    }

    /// None unless both shapes have several contours.
    pub fn find(scores: &PairScores, reflected: bool) -> Option<Self> {
        let (a, b) = (scores.a.parts, scores.b.parts);
        if a.contours.len() == 1 || b.contours.len() == 1 {
            return None;
        }
        let probes: Vec<&PartContour> = a
            .contours
            .iter()
            .step_by(a.contours.len().div_ceil(PROBES))
            .collect();
        let centres = [
            (a.contours[0].centre(), b.contours[0].centre()),
            (middle(a), middle(b)),
        ];
        let poses = proposals(scores, reflected)
            .into_iter()
            .chain(Similarity::fit(centres.into_iter(), reflected));
        let arrangement = |pose: Similarity| {
            let gaps = probes
                .iter()
                .map(|probe| displacement(most_alike(&pose, probe, b).0));
            Self {
                pose,
                misfit: gaps.sum::<f64>() / probes.len() as f64,
            }
        };
        let best = poses
            .map(arrangement)
            .min_by(|x, y| x.misfit.total_cmp(&y.misfit))?;
        // One part gives a pose only roughly, and the error grows across the shape.
        let landings = probes
            .iter()
            .map(|probe| (probe.centre(), most_alike(&best.pose, probe, b).1));
        let refit = Similarity::fit(landings, reflected).map(arrangement);
        Some(
            refit
                .filter(|refit| refit.misfit < best.misfit - REFIT_GAIN)
                .unwrap_or(best),
        )
    }
}

/// The poses of the best pairs on the first shape's main contour.
fn proposals(scores: &PairScores, reflected: bool) -> Vec<Similarity> {
    let bound = |p: usize| scores.a.bounds[p][usize::from(reflected)];
    let mut proposers: Vec<usize> = scores.a.parts.contours[0].parts.clone().collect();
    proposers.sort_by(|&x, &y| bound(x).total_cmp(&bound(y)));
    let mut poses = Vec::new();
    for p in proposers.into_iter().take(PROPOSERS) {
        let (mut found, reach) = (Vec::new(), scores.reach(p, bound(p) / 2.0));
        scores.scan(p, reflected, reach, |q, distance| {
            found.extend(scores.allows(p, q, reflected).then_some((q, distance)));
            reach
        });
        found.sort_by(|x, y| x.1.total_cmp(&y.1));
        poses.extend(
            found
                .iter()
                .take(PROPOSALS)
                .filter_map(|&(q, _)| scores.pose(p, q, reflected)),
        );
    }
    poses
}

fn middle(parts: &Parts) -> Point {
    parts
        .contours
        .iter()
        .map(PartContour::centre)
        .sum::<Point>()
        / parts.contours.len() as f64
}

/// The squared gap, in place and size, from a posed contour to the most alike of `onto`, and its
/// centre.
fn most_alike(pose: &Similarity, outline: &PartContour, onto: &Parts) -> (f64, Point) {
    let (centre, radius) = (
        pose.apply(outline.centre()),
        magnitude(pose.factor) * outline.radius(),
    );
    let gap = |other: &PartContour| {
        let square = (other.centre() - centre).norm_sqr() + (other.radius() - radius).powi(2);
        (square / (other.radius() * radius), other.centre())
    };
    onto.contours
        .iter()
        .map(gap)
        .fold((f64::MAX, centre), |x, y| if y.0 < x.0 { y } else { x })
}
