//! The partial distance from a query to one stored contour, from those two alone.
//!
//! Like parts suggest poses. In each, the shorter side is the *piece* and the other the *host*, and
//! the distance says how much of the piece fails to lie along the host.

use super::code::{LANES, nearest};
use super::curve::{Curve, Map, narrow, widen};
use super::outline::{self, Vertex};
use super::parts::{Part, stored_parts};
use super::postings::Record;
use super::query::{PartialQuery, Variant, gain};
use super::{elastic, rigid};
use crate::tune;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::{Point, PoseLimits, Similarity, vector_level};

/// A curve prepared to be laid on others.
pub struct Piece {
    features: elastic::Features,
    points: Vec<Complex32>,
}

impl Piece {
    pub fn new(curve: &Curve) -> Self {
        Self {
            features: elastic::Features::of_piece(curve),
            points: rigid::points(curve),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fit {
    pub distance: f32,
    /// From the query's own coordinates to the stored shape's, but for a translation.
    pub transform: Similarity,
    pub mirrored: bool,
}

/// One way to lay a variant of the query on the stored curve.
#[derive(Clone, Copy)]
struct Pose<'a> {
    variant: &'a Variant,
    ours: &'a Part,
    theirs: &'a Part,
    map: Map,
}

/// The stored side of a pair.
struct Stored<'a> {
    curves: Vec<Curve>,
    /// Turns and scales the curves into the shape's own coordinates.
    restore: Similarity,
    limits: &'a PoseLimits,
}

/// The best fit within the limits, if there is one. `radius` is the stored shape's.
pub fn fit(
    query: &PartialQuery,
    (record, vertices): (&Record, &[Vertex]),
    radius: f64,
    limits: &PoseLimits,
) -> Option<Fit> {
    let (curves, parts) = stored_parts(Curve::new(&outline::contour(vertices, record.closed != 0)));
    let restore = Similarity {
        factor: widen(record.factor) * radius,
        ..Similarity::IDENTITY
    };
    let stored = Stored {
        curves,
        restore,
        limits,
    };
    // An open query comes in both directions itself.
    let parts = &parts[..if query.frame.closed == 0 {
        parts.len() / stored.curves.len()
    } else {
        parts.len()
    }];

    // A shape that repeats itself fits in many poses, so they are tried for as long as they do.
    let (mut bent, mut least, mut patience) = (Vec::new(), 1.0f32, tune!("POSES", 3) as usize);
    for pose in stored
        .poses(query, parts)
        .take(tune!("MAXPOSES", 20) as usize)
    {
        let misfit = stored.elastic_misfit(&pose);
        least = least.min(misfit);
        if misfit < tune!("PROMISING", 0.7).min(least + tune!("RMARGIN", 0.1)) {
            patience = tune!("PATIENCE", 5) as usize;
        }
        bent.push((misfit, pose));
        patience -= 1;
        if patience == 0 {
            break;
        }
    }
    bent.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(elastic, best) = bent.first()?;
    let track = std::cell::OnceCell::new();
    let (mut rigid, mut pose) = (1.0, best);
    let promising = bent
        .iter()
        .take(tune!("RIGIDS", 8) as usize)
        .filter(|(misfit, _)| *misfit < (elastic + tune!("RMARGIN", 0.1)).min(tune!("RMAX", 0.85)));
    for (_, candidate) in promising {
        if let Some((misfit, refined)) = stored
            .rigid_misfit(candidate, &track)
            .filter(|fit| fit.0 < rigid)
        {
            (rigid, pose) = (misfit, refined);
        }
    }
    let mut elastic = elastic;
    if rigid < 1.0 && tune!("AGAIN", 1) > 0.0 {
        elastic = elastic.min(stored.elastic_misfit(&pose));
    }
    let telling = if query.frame.closed != 0 && record.closed != 0 {
        tune!("R0C", 0.62)
    } else {
        tune!("R0O", 0.3)
    };
    if rigid > telling {
        pose = best;
    }
    let distance = elastic * (rigid / telling).min(1.0).powf(tune!("RPOW", 3));
    Some(Fit {
        distance,
        transform: stored.transform(&pose),
        mirrored: pose.variant.restore.reflected != limits.flipped,
    })
}

impl Stored<'_> {
    fn transform(&self, pose: &Pose) -> Similarity {
        let map = Similarity {
            factor: widen(pose.map.factor),
            offset: widen(pose.map.offset),
            reflected: false,
        };
        pose.variant
            .restore
            .inverse()
            .then(&map)
            .then(&self.restore)
    }

    fn is_bounded(&self) -> bool {
        self.limits.bounds_rotation() || self.limits.max_scale.is_finite()
    }

    /// The pose moved into the limits, unless it is so far outside that it is another pose.
    fn bounded<'a>(&self, pose: Pose<'a>) -> Option<Pose<'a>> {
        /// What the fit of one part may be off by, as a share of its factor.
        const ERROR: f64 = 0.15;
        if !pose.map.factor.is_normal() {
            return None;
        }
        if !self.is_bounded() {
            return Some(pose);
        }
        let transform = self.transform(&pose);
        let change = self.limits.clamp(&transform, Point::ZERO).factor / transform.factor;
        let pivot = pose.variant.curve.at(pose.ours.arc.middle());
        let factor = pose.map.factor * narrow(change);
        let map = Map {
            factor,
            offset: pose.map.apply(pivot) - factor * pivot,
        };
        ((change - 1.0).norm() < ERROR).then_some(Pose { map, ..pose })
    }

    /// The distinct poses that the most surprising pairs of parts suggest.
    fn poses<'a>(
        &self,
        query: &'a PartialQuery,
        parts: &'a [Part],
    ) -> impl Iterator<Item = Pose<'a>> {
        let allowed = |variant: &&Variant| {
            self.limits.mirror || variant.restore.reflected == self.limits.flipped
        };
        let mut pairs = Vec::with_capacity(query.variants.len() * parts.len());
        for variant in query.variants.iter().filter(allowed) {
            let mut distances = vec![[0; LANES]; variant.blocks.len()];
            dispatch!(vector_level(), simd => for theirs in parts {
                for (row, block) in distances.iter_mut().zip(&variant.blocks) {
                    *row = block.distances(simd, &theirs.code);
                }
                let (index, distance) = nearest(&distances.as_flattened()[..variant.parts.len()]);
                let ours = &variant.parts[index];
                let surprise = gain(distance, variant.radii[index] * tune!("PRADIUS", 2)) * if tune!("LPOW", 1) == 1.0 { ours.arc.length } else if tune!("LPOW", 1) == 0.5 { ours.arc.length.sqrt() } else { 1.0 };
                pairs.push((surprise, variant, ours, theirs));
            });
        }
        let order = |pair: &(f32, _, _, _)| !(pair.0 + 8.0).to_bits();
        let considered = (tune!("PAIRS", 96) as usize).min(pairs.len() - 1);
        if !self.is_bounded() {
            pairs.select_nth_unstable_by_key(considered, order);
            pairs.truncate(considered);
        }
        pairs.sort_unstable_by_key(order);
        let mut poses: Vec<Pose> = Vec::new();
        pairs
            .into_iter()
            .filter_map(move |(_, variant, ours, theirs)| {
                let pose = self.bounded(Pose {
                    variant,
                    ours,
                    theirs,
                    map: ours.map_to(theirs),
                })?;
                let is_like = |other: &Pose| {
                    let (a, b, radius) = (other.map, pose.map, variant.curve.radius);
                    std::ptr::eq(other.variant, variant)
                        && other.theirs.arc.backwards == theirs.arc.backwards
                        && (a.factor - b.factor).norm_sqr()
                            + ((a.offset - b.offset) / radius).norm_sqr()
                            < tune!("LIKE", 0.09) * a.factor.norm_sqr()
                };
                (!poses.iter().any(is_like)).then(|| {
                    poses.push(pose);
                    pose
                })
            })
    }

    /// The stored curve, if it is the piece in this pose.
    fn as_piece(&self, pose: &Pose) -> Option<&Curve> {
        let (ours, theirs) = (
            &pose.variant.curve,
            &self.curves[usize::from(pose.theirs.arc.backwards)],
        );
        let is_shorter = theirs.length < ours.length * pose.map.scale();
        (!theirs.closed && (ours.closed || is_shorter)).then_some(theirs)
    }

    fn elastic_misfit(&self, pose: &Pose) -> f32 {
        let (ours, theirs) = (pose.ours.arc.middle(), pose.theirs.arc.middle());
        let Variant { curve, piece, .. } = pose.variant;
        match self.as_piece(pose) {
            None => elastic::misfit(
                curve,
                &piece.features,
                &self.curves[0],
                &pose.map,
                (ours, theirs),
            ),
            Some(stored) => {
                let features = elastic::Features::of_piece(stored);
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

    fn rigid_misfit<'a>(
        &self,
        pose: &Pose<'a>,
        track: &std::cell::OnceCell<rigid::Track>,
    ) -> Option<(f32, Pose<'a>)> {
        let swapped = self.as_piece(pose).map(|stored| {
            (
                stored,
                rigid::points(stored),
                rigid::Track::new(&pose.variant.curve),
            )
        });
        let (piece, points, host) = match &swapped {
            Some((piece, points, host)) => (*piece, points, host),
            None => (
                &pose.variant.curve,
                &pose.variant.piece.points,
                track.get_or_init(|| rigid::Track::new(&self.curves[0])),
            ),
        };
        let facing = |map: Map| {
            if swapped.is_some() {
                map.inverse()
            } else {
                map
            }
        };
        let map = facing(rigid::refine(points, piece.radius, host, facing(pose.map))?);
        // A piece that shrinks far enough fits on any straight stretch.
        let growth = map.scale() / pose.map.scale();
        let refined = self
            .bounded(Pose { map, ..*pose })
            .filter(|_| (0.7..1.4).contains(&growth))?;
        Some((
            rigid::misfit(points, piece.radius, host, &facing(refined.map)),
            refined,
        ))
    }
}
