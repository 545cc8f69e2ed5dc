//! Choosing how one outline lies on another: mirrored or not, in which direction, and whole or in
//! part.
//!
//! Edit gain cannot rank the candidates: an edit of gaps alone scores over half the maximum, and
//! polygons of different sizes have different maxima. They are ranked by their *merit* instead,
//! which is how well the outlines agree after one pass of the dense warp. The choice is the same
//! with and without an exact search, so the exact search never gains less than the filtered one.

use super::candidate::{Candidate, OutlinePair};
use super::heading_correlation::{OverlapScan, find_overlaps};
use crate::syntactic::Search;
use crate::warp::{Matching, Warp};
use shapekin_geometry::{Orientation, Similarity};

/// Merits closer than this are a tie, which the unmirrored orientation wins.
const MERIT_TIE: f64 = 1e-3;

/// An orientation whose distance is this far above the least is not worth a warp. Lower mirrors
/// bent outlines wrongly; higher only costs time.
const CONTENDER_MARGIN: f64 = 0.1;
/// How much a candidate's distance counts against its merit. It is small because merit is the
/// better guide.
const DISTANCE_IN_MERIT: f64 = 0.1;
/// A partial match must have this many times the merit of the whole match. If it is lower, weakly
/// similar shapes match by a scrap; if higher, occlusions are missed.
const PARTIAL_MARGIN: f32 = 1.05;
/// A partial match must also have at least this merit, with the same risks on either side.
const MIN_PARTIAL_MERIT: f32 = 0.25;
/// If a partial match would need this much merit to win, none is sought, since none reaches it.
const CONVINCING_MERIT: f32 = 0.8;

/// Between two rings, merit is multiplied by this power of the shorter one's length over the longer
/// one's. Lower shrinks a contour onto any small stretch that happens to fit; higher misses short
/// pieces.
const SHARE_POWER_RINGS: f32 = 0.5;
/// The same power between an open curve and a ring, where a short piece is to be expected.
const SHARE_POWER_PIECE: f32 = 0.05;
/// The same power between two open curves.
const SHARE_POWER_CURVES: f32 = 0.2;

impl OutlinePair<'_> {
    /// The best whole match, unless a partial match is clearly better.
    pub fn best_candidate(&self) -> Candidate {
        let orientations = self.orientations();
        let whole =
            (self.a.is_closed() == self.b.is_closed()).then(|| self.best_whole(&orientations));
        let to_beat = whole.as_ref().map_or(0.0, |(merit, _)| {
            (merit * PARTIAL_MARGIN).max(MIN_PARTIAL_MERIT)
        });
        if to_beat < CONVINCING_MERIT {
            let warps = self
                .overlap_guesses(&orientations)
                .into_iter()
                .map(|guess| Warp::from_matching(&self.a.even, &self.b.even, &guess));
            // A partial match must also fit more closely than the whole one. Otherwise a square
            // would match any rectangle by its corners alone.
            let closer = |candidate: &Candidate| {
                whole
                    .as_ref()
                    .is_none_or(|(_, whole)| candidate.fit.residual < whole.fit.residual)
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
        self.with_warp(self.whole_candidate(orientation, self.options.search))
    }

    /// The merit and the candidate of the best orientation in which to match all of one outline to
    /// all of the other.
    fn best_whole(&self, orientations: &[Orientation]) -> (f32, Candidate) {
        let mut candidates: Vec<Candidate> = orientations
            .iter()
            .map(|&orientation| self.whole_candidate(orientation, Search::Filtered))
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
            .filter(|candidate| candidate.distance <= nearest + CONTENDER_MARGIN);
        let rated = contenders
            .map(|candidate| self.with_warp(candidate))
            .map(|candidate| {
                (
                    candidate.warp.as_ref().map_or(0.0, |warp| self.merit(warp)),
                    candidate,
                )
            });
        let rank = |(merit, candidate): &(f32, Candidate)| {
            f64::from(*merit) - DISTANCE_IN_MERIT * candidate.distance
        };
        rated
            .reduce(|best, next| {
                if rank(&next) > rank(&best) + MERIT_TIE {
                    next
                } else {
                    best
                }
            })
            .expect("the nearest is a contender")
    }

    /// The candidate of the warp with the greatest merit, if that is above `to_beat`.
    fn best_partial(&self, warps: impl Iterator<Item = Warp>, to_beat: f32) -> Option<Candidate> {
        let rated = warps
            .map(|warp| (self.merit(&warp), warp))
            .filter(|rated| rated.0 > to_beat);
        let (_, best) = rated.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        self.partial_candidate(best.finish()?)
    }

    /// Runs the first pass of a candidate's warp. Copies need no warp.
    fn with_warp(&self, candidate: Candidate) -> Candidate {
        let warp = (candidate.distance > 0.0)
            .then(|| Warp::from_matching(&self.a.even, &self.b.even, &candidate.matching));
        Candidate { warp, ..candidate }
    }

    /// The best candidate near a map between the outlines' local coordinates. If nothing matches
    /// there, the pose is ignored.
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

    /// The orientations to try. A ring keeps its inside on the left, so it is reversed exactly when
    /// it is reflected, but an open curve may run either way.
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
            (true, _) => SHARE_POWER_RINGS,
            (false, true) => SHARE_POWER_PIECE,
            (false, false) => SHARE_POWER_CURVES,
        };
        warp.agreement() * warp.shorter_share().powf(power)
    }

    /// Coarse matchings of the stretches that the outlines may share.
    fn overlap_guesses(&self, orientations: &[Orientation]) -> Vec<Matching> {
        let (a, b) = (&self.a.even, &self.b.even);
        let scans: &[OverlapScan] = if a.closed {
            &[OverlapScan::OCCLUDED]
        } else {
            &[OverlapScan::PIECE, OverlapScan::OVERHANGING]
        };
        let mut found = Vec::new();
        for scan in scans {
            found.extend(find_overlaps(a, b, orientations, scan, &self.local_limits));
            if !b.closed {
                found.extend(
                    find_overlaps(b, a, orientations, scan, &self.local_limits.inverse())
                        .iter()
                        .map(Matching::inverse),
                );
            }
        }
        found
    }
}
