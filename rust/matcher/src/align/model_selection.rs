//! Choosing how one outline lies on another: mirrored or not, in which direction, whole or in part.
//!
//! Gains cannot choose, since gaps earn most of one and polygons of other sizes earn others. The
//! judge is the merit of one pass of the dense warp. It is the same with and without an exact
//! search, which therefore never gains less.

use super::candidate::{Candidate, OutlinePair};
use super::heading_correlation::{OverlapScan, overlaps};
use crate::syntactic::Search;
use crate::warp::{Matching, Warp};
use shapekin_geometry::{Orientation, Similarity};

/// Merits closer than this are a tie, which the unmirrored reading wins.
const MERIT_TIE: f64 = 1e-3;

/// A reading whose distance is this far above the least is not worth a warp. Lower mirrors bent
/// outlines wrongly; higher only costs time.
const CONTENDING: f64 = 0.1;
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

const SHARE_POWERS: SharePowers = SharePowers {
    rings: 0.5,
    piece: 0.05,
    curves: 0.2,
};

impl OutlinePair<'_> {
    pub fn best_candidate(&self) -> Candidate {
        let orientations = self.orientations();
        let whole =
            (self.a.is_closed() == self.b.is_closed()).then(|| self.best_whole(&orientations));
        let to_beat = whole
            .as_ref()
            .map_or(0.0, |whole| (whole.0 * PARTIAL_MARGIN).max(LEAST_PARTIAL));
        if to_beat < CONVINCING {
            let warps = self
                .guesses(&orientations)
                .into_iter()
                .map(|guess| Warp::from_matching(&self.a.even, &self.b.even, &guess));
            // Leaving a part out must buy a closer fit: a square shares its corners with any
            // rectangle.
            let closer = |candidate: &Candidate| {
                whole
                    .as_ref()
                    .is_none_or(|whole| candidate.fit.residual < whole.1.fit.residual)
            };
            if let Some(candidate) = self.best_partial(warps, to_beat).filter(closer) {
                return candidate;
            }
        }
        let orientation = match whole {
            Some((_, candidate)) if self.options.search == Search::Filtered => return candidate,
            Some((_, candidate)) => candidate.matching.orientation(),
            None => orientations[0],
        };
        self.warped(self.whole(orientation, self.options.search))
    }

    /// The best way to lay all of one outline on all of the other, and its merit.
    fn best_whole(&self, orientations: &[Orientation]) -> (f32, Candidate) {
        let mut candidates: Vec<Candidate> = orientations
            .iter()
            .map(|&orientation| self.whole(orientation, Search::Filtered))
            .collect();
        if let Some(copy) = candidates
            .iter()
            .position(|candidate| candidate.distance == 0.0)
        {
            return (1.0, candidates.swap_remove(copy));
        }
        let nearest = candidates
            .iter()
            .map(|candidate| candidate.distance)
            .fold(f64::INFINITY, f64::min);
        let contenders = candidates
            .into_iter()
            .filter(|candidate| candidate.distance <= nearest + CONTENDING);
        let judged = contenders
            .map(|candidate| self.warped(candidate))
            .map(|candidate| {
                (
                    candidate.warp.as_ref().map_or(0.0, |warp| self.merit(warp)),
                    candidate,
                )
            });
        let rank = |(merit, candidate): &(f32, Candidate)| {
            f64::from(*merit) - DISTANCE_IN_MERIT * candidate.distance
        };
        judged
            .reduce(|best, next| {
                if rank(&next) > rank(&best) + MERIT_TIE {
                    next
                } else {
                    best
                }
            })
            .expect("the nearest is a contender")
    }

    fn best_partial(&self, warps: impl Iterator<Item = Warp>, to_beat: f32) -> Option<Candidate> {
        let judged = warps
            .map(|warp| (self.merit(&warp), warp))
            .filter(|judged| judged.0 > to_beat);
        let (_, best) = judged.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        self.partial(best.finish()?)
    }

    fn warped(&self, candidate: Candidate) -> Candidate {
        let warp = (candidate.distance > 0.0)
            .then(|| Warp::from_matching(&self.a.even, &self.b.even, &candidate.matching));
        Candidate { warp, ..candidate }
    }

    /// Starts from a map between the outlines' own coordinates.
    pub fn candidate_from_pose(&self, pose: &Similarity) -> Candidate {
        let orientations = self
            .orientations()
            .into_iter()
            .filter(|orientation| orientation.reflected == pose.reflected);
        let warps = orientations.map(|orientation| {
            Warp::from_pose(&self.a.even, &self.b.even, pose, orientation.reversed)
        });
        self.best_partial(warps, 0.0)
            .unwrap_or_else(|| self.best_candidate())
    }

    /// Rings keep their inside on the left, but an open curve may run either way.
    fn orientations(&self) -> Vec<Orientation> {
        let directions = if self.a.is_closed() { 1 } else { 2 };
        let both = |reflected: bool| {
            [reflected, !reflected]
                .map(|reversed| Orientation {
                    reversed,
                    reflected,
                })
                .into_iter()
                .take(directions)
        };
        self.local_limits
            .reflections(self.options.mirrored)
            .flat_map(both)
            .collect()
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
    fn guesses(&self, orientations: &[Orientation]) -> Vec<Matching> {
        let (a, b) = (&self.a.even, &self.b.even);
        let scans: &[OverlapScan] = if a.closed {
            &[OverlapScan::OCCLUDED]
        } else {
            &[OverlapScan::PIECE, OverlapScan::OVERHANGING]
        };
        let mut found = Vec::new();
        for scan in scans {
            found.extend(overlaps(a, b, orientations, scan, &self.local_limits));
            if !b.closed {
                found.extend(
                    overlaps(b, a, orientations, scan, &self.local_limits.inverse())
                        .iter()
                        .map(Matching::inverse),
                );
            }
        }
        found
    }
}
