//! How the contours of one shape lie on those of another. Parts alone cannot tell equal holes apart,
//! nor which way round a symmetric outline goes.

use super::pair_scores::Pairing;
use super::parts::{Outline, Parts};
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

/// A refitted pose must fit this much better, since concentric contours leave its rotation to rounding.
const REFIT_GAIN: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Layout {
    pub pose: Similarity,
    /// The mean `displacement` of the contours: 0 if each lands on one of its size.
    pub misfit: f64,
}

/// From 0 to 1 as a squared gap, in radii of the contour, grows: a piece may move any distance.
pub fn displacement(squared_gap: f64) -> f64 {
    squared_gap / (squared_gap + 2.0)
}

impl Layout {
    /// The most that a pair is charged, in log chance, for straying from the pose.
    pub fn pull(&self) -> f64 {
        PULL / (1.0 + self.misfit / POOR_FIT)
    }

    /// None unless both shapes have several contours.
    pub fn find(pairing: &Pairing, reflected: bool) -> Option<Self> {
        let (a, b) = (pairing.a.parts, pairing.b.parts);
        if a.outlines.len() == 1 || b.outlines.len() == 1 {
            return None;
        }
        let probes: Vec<&Outline> = a
            .outlines
            .iter()
            .step_by(a.outlines.len().div_ceil(PROBES))
            .collect();
        let centres = [
            (a.outlines[0].centre(), b.outlines[0].centre()),
            (middle(a), middle(b)),
        ];
        let poses = proposals(pairing, reflected)
            .into_iter()
            .chain(Similarity::fit(centres.into_iter(), reflected));
        let layout = |pose: Similarity| {
            let gaps = probes
                .iter()
                .map(|probe| displacement(most_alike(&pose, probe, b).0));
            Self {
                pose,
                misfit: gaps.sum::<f64>() / probes.len() as f64,
            }
        };
        let best = poses
            .map(layout)
            .min_by(|x, y| x.misfit.total_cmp(&y.misfit))?;
        // One part gives a pose only roughly, and the error grows across the shape.
        let landings = probes
            .iter()
            .map(|probe| (probe.centre(), most_alike(&best.pose, probe, b).1));
        let refit = Similarity::fit(landings, reflected).map(layout);
        Some(
            refit
                .filter(|refit| refit.misfit < best.misfit - REFIT_GAIN)
                .unwrap_or(best),
        )
    }
}

/// The poses of the best pairs on the first shape's main contour.
fn proposals(pairing: &Pairing, reflected: bool) -> Vec<Similarity> {
    let bound = |p: usize| pairing.a.bounds[p][usize::from(reflected)];
    let mut proposers: Vec<usize> = pairing.a.parts.outlines[0].parts.clone().collect();
    proposers.sort_by(|&x, &y| bound(x).total_cmp(&bound(y)));
    let mut poses = Vec::new();
    for p in proposers.into_iter().take(PROPOSERS) {
        let (mut found, reach) = (Vec::new(), pairing.reach(p, bound(p) / 2.0));
        pairing.scan(p, reflected, reach, |q, distance| {
            found.extend(pairing.allows(p, q, reflected).then_some((q, distance)));
            reach
        });
        found.sort_by(|x, y| x.1.total_cmp(&y.1));
        poses.extend(
            found
                .iter()
                .take(PROPOSALS)
                .filter_map(|&(q, _)| pairing.pose(p, q, reflected)),
        );
    }
    poses
}

fn middle(parts: &Parts) -> Point {
    parts.outlines.iter().map(Outline::centre).sum::<Point>() / parts.outlines.len() as f64
}

/// The squared gap, in place and size, from a posed contour to the most alike of `onto`, and its centre.
fn most_alike(pose: &Similarity, outline: &Outline, onto: &Parts) -> (f64, Point) {
    let (centre, radius) = (
        pose.apply(outline.centre()),
        magnitude(pose.factor) * outline.radius(),
    );
    let gap = |other: &Outline| {
        let square = (other.centre() - centre).norm_sqr() + (other.radius() - radius).powi(2);
        (square / (other.radius() * radius), other.centre())
    };
    onto.outlines
        .iter()
        .map(gap)
        .fold((f64::MAX, centre), |x, y| if y.0 < x.0 { y } else { x })
}
