//! The partial distance from a query to one stored shape, from those two alone.
//!
//! In each pose, the shorter open curve (or else the query) is the *piece* and the other the
//! *host*. The distance says how much of the piece fails to lie along the host.

use super::compact_outline::{StoredOutline, decode, stored_outlines};
use super::parts::stored_parts;
use super::poses::{PoseConstraints, PoseHypothesis};
use super::query::{PartialQuery, QueryVariant};
use super::{elastic, rigid};
use shapekin_geometry::{
    EdgeWalker, Frame, FramedShape, Polyline, PoseLimits, Similarity, Similarity32,
    StandardContour, widen,
};

use rayon::prelude::*;
use std::cell::OnceCell;

/// Poses are tried until this many in a row are no rivals, or this many after one that is, up to
/// the last number. A shape that repeats itself, like a gear, has many rivals.
const PATIENCE: (usize, usize, usize) = (3, 5, 20);
/// A rival's elastic misfit is below the first of these, and within the second of the best.
const RIVAL: (f32, f32) = (0.7, 0.1);
/// Rivals, and poses up to this misfit, are refined; but no more than this many.
const REFINED: (f32, usize) = (0.85, 8);

/// A rigid misfit below this marks the very shape that a piece came from: when part of the piece
/// may be a cut or an intruder, and when it is an open curve. Higher ranks kin by chance overlaps.
const TELLING: (f32, f32) = (0.62, 0.27);
/// Below that the distance falls as this power of the rigid misfit, which then outweighs the
/// elastic one among near twins.
const RIGID_POWER: i32 = 5;

/// Where a query lies on a stored shape.
pub struct Placement {
    pub distance: f32,
    pub mirrored: bool,
    pub contour: usize,
    /// From the query's coordinates to the shape's.
    pub transform: Similarity,
}

/// What a search finds for a shape, whether or not it is stored.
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

/// The best fit to any contour within the limits. Its transform puts that contour's centre at zero.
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
        .filter_map(|(contour, outline)| {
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

fn fit(
    query: &PartialQuery,
    curve: Polyline,
    constraints: &PoseConstraints,
) -> Option<(f32, Similarity)> {
    let both_closed = curve.is_closed() && query.frame.closed != 0;
    let (curves, mut parts) = stored_parts(curve);
    if query.frame.closed == 0 {
        // An open query comes in both directions itself.
        parts.truncate(parts.len() / curves.len());
    }
    let stored = StoredCurve {
        curves,
        track: OnceCell::new(),
    };

    let (mut tried, mut least, mut patience) = (Vec::new(), 1.0f32, PATIENCE.0);
    for pose in constraints.poses(query, &parts).take(PATIENCE.2) {
        let misfit = stored.elastic_misfit(&pose);
        least = least.min(misfit);
        patience = if misfit < RIVAL.0.min(least + RIVAL.1) {
            PATIENCE.1
        } else {
            patience
        } - 1;
        tried.push((misfit, pose));
        if patience == 0 {
            break;
        }
    }
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(mut elastic, mut pose) = tried.first()?;

    let rivals = tried
        .iter()
        .take(REFINED.1)
        .filter(|(misfit, _)| *misfit < REFINED.0.min(least + RIVAL.1));
    let refined = rivals.filter_map(|(_, pose)| stored.rigid_misfit(pose, constraints));
    let mut factor = 1.0;
    if let Some((rigid, refined)) = refined.min_by(|a, b| a.0.total_cmp(&b.0)) {
        elastic = elastic.min(stored.elastic_misfit(&refined));
        let share = rigid / if both_closed { TELLING.0 } else { TELLING.1 };
        if share < 1.0 {
            (factor, pose) = (share.powi(RIGID_POWER), refined);
        }
    }
    Some((elastic * factor, constraints.transform(&pose)))
}

/// A stored curve, and its reverse if it is open.
struct StoredCurve {
    curves: Vec<Polyline>,
    track: OnceCell<EdgeWalker>,
}

impl StoredCurve {
    /// The stored curve, if it is the piece in this pose.
    fn as_piece(&self, pose: &PoseHypothesis) -> Option<&Polyline> {
        let (ours, theirs) = (
            &pose.variant.curve,
            &self.curves[usize::from(pose.theirs.arc.backwards)],
        );
        let is_shorter = theirs.length() < ours.length() * pose.map.scale();
        (!theirs.is_closed() && (ours.is_closed() || is_shorter)).then_some(theirs)
    }

    fn elastic_misfit(&self, pose: &PoseHypothesis) -> f32 {
        let (ours, theirs) = (pose.ours.arc.middle(), pose.theirs.arc.middle());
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

    /// The misfit of the refined pose, and that pose.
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
                self.track.get_or_init(|| EdgeWalker::new(&self.curves[0])),
            ),
        };
        let facing = |map: Similarity32| {
            if swapped.is_some() {
                map.inverse()
            } else {
                map
            }
        };
        let map = facing(rigid::refine(points, radius, host, facing(pose.map))?);
        // A piece that shrinks far enough fits on any straight stretch.
        let growth = map.scale() / pose.map.scale();
        let refined = constraints
            .bounded(PoseHypothesis { map, ..*pose })
            .filter(|_| (0.7..1.4).contains(&growth))?;
        Some((
            rigid::misfit(points, radius, host, &facing(refined.map)),
            refined,
        ))
    }
}
