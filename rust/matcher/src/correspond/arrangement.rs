//! The arrangement of two shapes: the pose that best lays the contours of one on those of the
//! other.
//!
//! Parts alone cannot tell equal holes apart, nor which way round a symmetric outline goes. So a
//! few good pairs of parts each propose a pose, and the pose that lands the most contours on
//! contours of their own size wins. The selection then penalises each pair for straying from that
//! pose. The paper does not treat shapes of several contours.

use super::pair_scores::PairScores;
use super::parts::{PartContour, Parts};
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Point, Similarity, magnitude};

/// The most contours of the first shape that a pose is tried on. Fewer miss the gaps in a grid of
/// holes; more cost time.
const MAX_PROBED_CONTOURS: usize = 256;

/// The number of the main contour's best parts that propose poses.
const PROPOSING_PARTS: usize = 3;
/// Each of those parts proposes a pose for this many of its nearest partners. Fewer miss some turns
/// of a round outline; more cost time.
const POSES_PER_PART: usize = 24;

/// The weight of straying from the pose, if the arrangement fits exactly. With less, noise decides
/// which of two round holes is the partner; with more, a hole goes with whatever is in its place,
/// however unlike.
const POSE_WEIGHT: f64 = 10.0;

/// The misfit that halves the weight, so that pieces which were moved about pair by their shapes.
const POOR_FIT: f64 = 0.15;

/// A refitted pose must fit this much better, since concentric contours leave its rotation to
/// rounding.
const REFIT_MARGIN: f64 = 1e-3;

/// A pose of the first shape on the second, and how well it fits their contours.
#[derive(Clone, Copy)]
pub struct Arrangement {
    pub pose: Similarity,
    /// The mean `displacement` of the contours: 0 if each lands on one of its size.
    pub misfit: f64,
}

/// Maps a squared distance, in radii of the contour, to the range from 0 to 1. It saturates because
/// a piece may have been moved any distance.
pub fn displacement(squared_gap: f64) -> f64 {
    squared_gap / (squared_gap + 2.0)
}

impl Arrangement {
    /// The greatest penalty, in log chance, for a pair that strays from the pose.
    pub fn pose_weight(&self) -> f64 {
        POSE_WEIGHT / (1.0 + self.misfit / POOR_FIT)
    }

    /// The best arrangement in one mirror image. Returns None unless both shapes have several
    /// contours.
    pub fn find(scores: &PairScores, reflected: bool) -> Option<Self> {
        let (a, b) = (scores.a.parts, scores.b.parts);
        if a.contours.len() == 1 || b.contours.len() == 1 {
            return None;
        }
        let probes: Vec<&PartContour> = a
            .contours
            .iter()
            .step_by(a.contours.len().div_ceil(MAX_PROBED_CONTOURS))
            .collect();
        let centres = [
            (a.contours[0].centre(), b.contours[0].centre()),
            (mean_centre(a), mean_centre(b)),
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
                .filter(|refit| refit.misfit < best.misfit - REFIT_MARGIN)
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
    for p in proposers.into_iter().take(PROPOSING_PARTS) {
        let (mut found, limit) = (Vec::new(), scores.distance_limit(p, bound(p) / 2.0));
        scores.scan(p, reflected, limit, |q, distance| {
            found.extend(scores.allows(p, q, reflected).then_some((q, distance)));
            limit
        });
        found.sort_by(|x, y| x.1.total_cmp(&y.1));
        poses.extend(
            found
                .iter()
                .take(POSES_PER_PART)
                .filter_map(|&(q, _)| scores.pose(p, q, reflected)),
        );
    }
    poses
}

fn mean_centre(parts: &Parts) -> Point {
    parts
        .contours
        .iter()
        .map(PartContour::centre)
        .sum::<Point>()
        / parts.contours.len() as f64
}

/// Finds the contour of `onto` that is most like a posed contour in place and size. Returns their
/// squared difference, relative to their radii, and the centre of the contour found.
fn most_alike(pose: &Similarity, outline: &PartContour, onto: &Parts) -> (f64, Point) {
    checkpoint_after(onto.contours.len());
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
