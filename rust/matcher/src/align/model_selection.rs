//! Choosing how one outline lies on another: mirrored or not, in which direction, whole or in part.
//!
//! Gains cannot choose, since gaps earn most of one and polygons of other sizes earn others. The
//! judge is the merit of one pass of the dense warp. It is the same with and without an exact
//! search, which therefore never gains less.

use super::candidate::{Lay, Pair};
use super::heading_correlation::{Scan, overlaps};
use crate::syntactic::Search;
use crate::warp::{Matching, Warp};
use shapekin_geometry::{Reading, Similarity};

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

impl Pair<'_> {
    pub fn lay(&self) -> Lay {
        let readings = self.readings();
        let whole = (self.a.is_closed() == self.b.is_closed()).then(|| self.best_whole(&readings));
        let to_beat = whole
            .as_ref()
            .map_or(0.0, |whole| (whole.0 * PARTIAL_MARGIN).max(LEAST_PARTIAL));
        if to_beat < CONVINCING {
            let warps = self
                .guesses(&readings)
                .into_iter()
                .map(|guess| Warp::from_matching(&self.a.track, &self.b.track, &guess));
            // Leaving a part out must buy a closer fit: a square shares its corners with any rectangle.
            let closer = |lay: &Lay| {
                whole
                    .as_ref()
                    .is_none_or(|whole| lay.fit.residual < whole.1.fit.residual)
            };
            if let Some(lay) = self.best_partial(warps, to_beat).filter(closer) {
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
        let mut lays: Vec<Lay> = readings
            .iter()
            .map(|&reading| self.whole(reading, Search::Filtered))
            .collect();
        if let Some(copy) = lays.iter().position(|lay| lay.distance == 0.0) {
            return (1.0, lays.swap_remove(copy));
        }
        let nearest = lays
            .iter()
            .map(|lay| lay.distance)
            .fold(f64::INFINITY, f64::min);
        let contenders = lays
            .into_iter()
            .filter(|lay| lay.distance <= nearest + CONTENDING);
        let judged = contenders
            .map(|lay| self.warped(lay))
            .map(|lay| (lay.warp.as_ref().map_or(0.0, |warp| self.merit(warp)), lay));
        let rank = |(merit, lay): &(f32, Lay)| f64::from(*merit) - DISTANCE_IN_MERIT * lay.distance;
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

    fn best_partial(&self, warps: impl Iterator<Item = Warp>, to_beat: f32) -> Option<Lay> {
        let judged = warps
            .map(|warp| (self.merit(&warp), warp))
            .filter(|judged| judged.0 > to_beat);
        let (_, best) = judged.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        self.partial(best.finish()?)
    }

    fn warped(&self, lay: Lay) -> Lay {
        let warp = (lay.distance > 0.0)
            .then(|| Warp::from_matching(&self.a.track, &self.b.track, &lay.matching));
        Lay { warp, ..lay }
    }

    /// Starts from a map between the outlines' own coordinates.
    pub fn lay_from(&self, pose: &Similarity) -> Lay {
        let readings = self
            .readings()
            .into_iter()
            .filter(|reading| reading.reflected == pose.reflected);
        let warps = readings
            .map(|reading| Warp::from_pose(&self.a.track, &self.b.track, pose, reading.reversed));
        self.best_partial(warps, 0.0).unwrap_or_else(|| self.lay())
    }

    /// Rings keep their inside on the left, but an open curve may run either way.
    fn readings(&self) -> Vec<Reading> {
        let directions = if self.a.is_closed() { 1 } else { 2 };
        let both = |reflected: bool| {
            [reflected, !reflected]
                .map(|reversed| Reading {
                    reversed,
                    reflected,
                })
                .into_iter()
                .take(directions)
        };
        self.bounds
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
    fn guesses(&self, readings: &[Reading]) -> Vec<Matching> {
        let (a, b) = (&self.a.track, &self.b.track);
        let scans: &[Scan] = if a.closed {
            &[Scan::OCCLUDED]
        } else {
            &[Scan::PIECE, Scan::OVERHANGING]
        };
        let mut found = Vec::new();
        for scan in scans {
            found.extend(overlaps(a, b, readings, scan, &self.bounds));
            if !b.closed {
                found.extend(
                    overlaps(b, a, readings, scan, &self.bounds.inverse())
                        .iter()
                        .map(Matching::inverse),
                );
            }
        }
        found
    }
}
