//! The partial distance from a query to one shape.
//!
//! Poses are tried from the most surprising pair of parts on, and each gets an elastic misfit. A
//! pose whose misfit is near the best is a *rival*, and the rivals are refined rigidly. The
//! distance is the least elastic misfit, reduced towards 0 if a refined pose fits exactly.
//!
//! In each pose, the piece is the open curve, or the shorter one if both are open. Between two
//! rings it is the query.

use super::compact_outline::{StoredOutline, decode, stored_outlines};
use super::parts::stored_parts;
use super::poses::{PoseConstraints, PoseHypothesis};
use super::query::{PartialQuery, QueryVariant};
use super::{elastic, rigid};
use rayon::prelude::*;
use shapekin_geometry::interrupt::checkpoint;
use shapekin_geometry::{
    EdgeWalker, Frame, FramedShape, Polyline, PoseLimits, Similarity, Similarity32,
    StandardContour, widen,
};
use std::cell::OnceCell;
use std::ops::Range;

/// The search stops after this many poses if none of them is a good rival.
const INITIAL_PATIENCE: usize = 3;
/// After a rival, the search goes on for this many poses, counting the rival itself. A shape that
/// repeats itself, like a gear, has many rivals, and a shorter search may stop before the true one.
const PATIENCE_AFTER_RIVAL: usize = 5;
/// The most poses that are tried, which bounds the time for such a shape.
const MAX_POSES: usize = 20;

/// A rival's elastic misfit is within this of the best so far.
const RIVAL_MARGIN: f32 = 0.1;
/// A rival prolongs the search only if its elastic misfit is below this.
const MAX_RIVAL_MISFIT: f32 = 0.7;
/// A rival is refined only if its elastic misfit is below this.
const MAX_REFINED_MISFIT: f32 = 0.85;
/// The most rivals that are refined.
const MAX_REFINED_POSES: usize = 8;
/// The factors by which a refinement may change the scale. A piece that shrinks far enough fits on
/// any straight stretch.
const REFINED_SCALE_CHANGE: Range<f32> = 0.7..1.4;

/// Between two rings, a rigid misfit below this marks the very shape that the piece came from. It
/// is high because part of a closed piece may be a cut edge or an occluder. Lower misses the
/// source; higher ranks similar shapes by their chance overlaps.
const EXACT_FIT_CLOSED: f32 = 0.62;
/// The same threshold if the piece is an open curve, all of which should lie on its source.
const EXACT_FIT_OPEN: f32 = 0.27;
/// Below the threshold, the distance falls as this power of the rigid misfit. The rigid misfit then
/// outweighs the elastic one among nearly identical shapes.
const RIGID_POWER: i32 = 5;

/// Where a query lies on a stored shape.
pub struct Placement {
    pub distance: f32,
    pub mirrored: bool,
    /// The number of the shape's contour that the query lies on.
    pub contour: usize,
    /// The map from the query's coordinates to the shape's.
    pub transform: Similarity,
}

/// Places a query on a shape that need not be stored, with the same result that a search would
/// give. Returns None if no pose is within the limits.
pub fn place(query: &PartialQuery, stored: &FramedShape, limits: &PoseLimits) -> Option<Placement> {
    let main = StandardContour::of_main(&stored.shape);
    let mut found = best_fit(
        query,
        &stored_outlines(&stored.shape, &main),
        &stored.frame(&main),
        limits,
    )?;
    found.transform.offset += stored.shape.contours[found.contour].centre_and_radius().0;
    Some(found)
}

/// The best placement on any of a shape's outlines within the limits. A stored outline does not
/// record its position, so the transform is to coordinates in which that contour's centre is at
/// zero.
pub fn best_fit(
    query: &PartialQuery,
    outlines: &[StoredOutline],
    frame: &Frame,
    limits: &PoseLimits,
) -> Option<Placement> {
    let limits = query.frame.limits_to(frame, limits);
    let fits = outlines
        .par_iter()
        .enumerate()
        .panic_fuse()
        // No pose can be given on a contour whose size, relative to the main contour's, is beyond
        // single precision.
        .filter(|(_, outline)| outline.factor.is_finite() && outline.factor.l1_norm().is_normal())
        .filter_map(|(contour, outline)| {
            checkpoint();
            let restore = Similarity {
                factor: widen(outline.factor) * frame.radius,
                ..Similarity::IDENTITY
            };
            let curve = Polyline::new(&decode(&outline.vertices, outline.closed));
            let (distance, transform) = fit(query, curve, &PoseConstraints { restore, limits })?;
            Some(Placement {
                distance,
                mirrored: transform.reflected != limits.flipped,
                contour,
                transform,
            })
        });
    fits.min_by_key(|fit| (fit.distance.to_bits(), fit.contour))
}

/// The distance from a query to one contour, and the transform of its best pose.
fn fit(
    query: &PartialQuery,
    curve: Polyline,
    constraints: &PoseConstraints,
) -> Option<(f32, Similarity)> {
    let both_closed = curve.is_closed() && query.frame.closed != 0;
    let (curves, mut parts) = stored_parts(curve);
    if query.frame.closed == 0 {
        // An open query has variants in both directions, so the stored curve's reversed parts are
        // needless.
        parts.truncate(parts.len() / curves.len());
    }
    let stored = StoredCurve {
        curves,
        walker: OnceCell::new(),
    };

    let (mut tried, mut least, mut patience) = (Vec::new(), 1.0f32, INITIAL_PATIENCE);
    for pose in constraints.poses(query, &parts).take(MAX_POSES) {
        let misfit = stored.elastic_misfit(&pose);
        least = least.min(misfit);
        if misfit < MAX_RIVAL_MISFIT.min(least + RIVAL_MARGIN) {
            patience = PATIENCE_AFTER_RIVAL;
        }
        patience -= 1;
        tried.push((misfit, pose));
        if patience == 0 {
            break;
        }
    }
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(mut elastic, mut pose) = tried.first()?;

    let rivals = tried
        .iter()
        .take(MAX_REFINED_POSES)
        .filter(|(misfit, _)| *misfit < MAX_REFINED_MISFIT.min(least + RIVAL_MARGIN));
    let refined = rivals.filter_map(|(_, pose)| stored.rigid_misfit(pose, constraints));
    let mut factor = 1.0;
    if let Some((rigid, refined)) = refined.min_by(|a, b| a.0.total_cmp(&b.0)) {
        elastic = elastic.min(stored.elastic_misfit(&refined));
        let exact_fit = if both_closed {
            EXACT_FIT_CLOSED
        } else {
            EXACT_FIT_OPEN
        };
        let share = rigid / exact_fit;
        if share < 1.0 {
            (factor, pose) = (share.powi(RIGID_POWER), refined);
        }
    }
    Some((elastic * factor, constraints.transform(&pose)))
}

/// A stored curve, and its reverse if it is open.
struct StoredCurve {
    curves: Vec<Polyline>,
    walker: OnceCell<EdgeWalker>,
}

impl StoredCurve {
    /// The stored curve if it is the piece in this pose, or None if the query is the piece.
    fn as_piece(&self, pose: &PoseHypothesis) -> Option<&Polyline> {
        let (ours, theirs) = (
            &pose.variant.curve,
            &self.curves[usize::from(pose.theirs.span.backwards)],
        );
        let is_shorter = theirs.length() < ours.length() * pose.map.scale();
        (!theirs.is_closed() && (ours.is_closed() || is_shorter)).then_some(theirs)
    }

    fn elastic_misfit(&self, pose: &PoseHypothesis) -> f32 {
        let (ours, theirs) = (pose.ours.span.middle(), pose.theirs.span.middle());
        let QueryVariant { curve, piece, .. } = pose.variant;
        match self.as_piece(pose) {
            None => elastic::misfit(
                curve,
                &piece.features,
                &self.curves[0],
                &pose.map,
                (ours, theirs),
            ),
            Some(stored) => {
                let features = elastic::ElasticFeatures::of_piece(stored);
                elastic::misfit(
                    stored,
                    &features,
                    curve,
                    &pose.map.inverse(),
                    (theirs, ours),
                )
            }
        }
    }

    /// Refines a pose, and returns its rigid misfit and the refined pose. Returns None if the
    /// refinement fails or leaves the limits.
    fn rigid_misfit<'a>(
        &self,
        pose: &PoseHypothesis<'a>,
        constraints: &PoseConstraints,
    ) -> Option<(f32, PoseHypothesis<'a>)> {
        let QueryVariant { curve, piece, .. } = pose.variant;
        let swapped = self
            .as_piece(pose)
            .map(|stored| (stored.radius, rigid::points(stored), EdgeWalker::new(curve)));
        let (radius, points, host) = match &swapped {
            Some((radius, points, host)) => (*radius, points, host),
            None => (
                curve.radius,
                &piece.points,
                self.walker.get_or_init(|| EdgeWalker::new(&self.curves[0])),
            ),
        };
        let piece_to_host = |map: Similarity32| {
            if swapped.is_some() {
                map.inverse()
            } else {
                map
            }
        };
        let map = piece_to_host(rigid::refine(
            points,
            radius,
            host,
            piece_to_host(pose.map),
        )?);
        let growth = map.scale() / pose.map.scale();
        let refined = constraints
            .bounded(PoseHypothesis { map, ..*pose })
            .filter(|_| REFINED_SCALE_CHANGE.contains(&growth))?;
        Some((
            rigid::misfit(points, radius, host, &piece_to_host(refined.map)),
            refined,
        ))
    }
}
