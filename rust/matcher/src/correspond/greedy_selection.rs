//! The greedy selection (the paper's section 2.3): take the best pair of parts, match the portions
//! of it that are still unmatched, and repeat.
//!
//! The selection is lazy, and makes no table of all pairs. Each part of the first shape waits in a
//! priority queue under its bound, and looks for its best partner only when it reaches the front.

use super::arrangement::{Arrangement, displacement};
use super::coverage::Coverage;
use super::pair_scores::{Measure, PairScores};
use super::stretch::Stretch;
use shapekin_geometry::Similarity;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A pair is refused unless its log chance is at least this share of the best on its contour. With
/// less, an extra limb finds a partner; with more, the most bent stretch of a true match loses its
/// partner.
const CUTOFF_SHARE: f32 = 0.5;

/// The weight of penalties that should only settle ties, such as those between the sides of a
/// regular polygon.
const TIE_BREAK: f64 = 0.02;

/// Two stretches whose points correspond, start to start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartMatch {
    pub a: Stretch,
    pub b: Stretch,
    /// The log chance of the whole parts that the stretches were cut from.
    pub log_chance: f32,
    pub distance: f32,
    score: f32,
}

/// A part `q` of the second shape, as a partner for some part of the first.
#[derive(Clone, Copy)]
struct PartnerPart {
    q: usize,
    distance: f32,
    score: f32,
    /// The score plus the pair's penalty.
    cost: f32,
}

/// The matches accepted so far, and what they leave unmatched.
struct Selection<'a> {
    scores: &'a PairScores<'a>,
    reflected: bool,
    /// The pose of the arrangement if there is one, and otherwise that of the first match.
    pose: Option<Similarity>,
    /// The penalty for lying as far from the pose as is possible.
    pose_weight: f64,
    a: Coverage<'a>,
    b: Coverage<'a>,
    matches: Vec<PartMatch>,
}

/// Selects the matches in one mirror image, and returns them best first.
pub fn select(
    scores: &PairScores,
    reflected: bool,
    arrangement: Option<Arrangement>,
) -> Vec<PartMatch> {
    let mut selection = Selection::new(scores, reflected, arrangement);
    // A heap needs a total order, so costs are queued as integers.
    let entry = |cost: f32, p: usize| Reverse(((cost * 1e6) as i32, p as u32));
    let bound = |p: usize| scores.a.bounds[p][usize::from(reflected)];
    let mut partners: Vec<Option<PartnerPart>> = vec![None; scores.a.bounds.len()];
    let mut queue: BinaryHeap<_> = (0..partners.len()).map(|p| entry(bound(p), p)).collect();
    while let Some(Reverse((_, p))) = queue.pop() {
        let p = p as usize;
        if selection.is_done_with(p) {
            continue;
        }
        match partners[p]
            .take()
            .filter(|partner| selection.is_available(p, partner))
        {
            Some(partner) => {
                let had_pose = selection.pose.is_some();
                selection.accept(p, &partner);
                if !had_pose {
                    // The first match settles most parts, and it is quicker to drop them all at
                    // once.
                    queue.retain(|&Reverse((_, p))| !selection.is_done_with(p as usize));
                    // Costs found so far lack the penalty for straying from the pose, and so are
                    // only bounds.
                    partners.fill(None);
                }
                queue.push(entry(partner.cost, p));
            }
            None => {
                partners[p] = selection.best_partner(p);
                queue.extend(partners[p].map(|partner| entry(partner.cost, p)));
            }
        }
    }
    selection.finish()
}

impl<'a> Selection<'a> {
    fn new(scores: &'a PairScores, reflected: bool, arrangement: Option<Arrangement>) -> Self {
        Self {
            scores,
            reflected,
            pose: arrangement.map(|arrangement| arrangement.pose),
            pose_weight: arrangement.map_or(TIE_BREAK, |arrangement| arrangement.pose_weight()),
            a: Coverage::new(scores.a.parts, reflected),
            b: Coverage::new(scores.b.parts, false),
            matches: Vec::new(),
        }
    }

    fn finish(mut self) -> Vec<PartMatch> {
        self.matches.sort_by(|x, y| x.score.total_cmp(&y.score));
        self.matches
    }

    /// Whether part `p` can be in no further match.
    fn is_done_with(&self, p: usize) -> bool {
        self.scores.a.bounds[p][usize::from(self.reflected)] >= self.a.cutoff(p)
            || self.a.unmatched[p].is_exhausted()
    }

    /// Whether a pair beats both contours' cutoffs and still has a portion to match.
    fn is_available(&self, p: usize, partner: &PartnerPart) -> bool {
        partner.score < self.a.cutoff(p).min(self.b.cutoff(partner.q))
            && !self.a.unmatched[p]
                .intersection(self.b.unmatched[partner.q])
                .is_exhausted()
    }

    /// The available partner of least cost for part `p`.
    fn best_partner(&self, p: usize) -> Option<PartnerPart> {
        let (scores, reflected) = (self.scores, self.reflected);
        let bound = scores.a.bounds[p][usize::from(reflected)];
        let mut best: Option<PartnerPart> = None;
        let mut limit = scores.distance_limit(p, self.a.cutoff(p));
        scores.scan(p, reflected, limit, |q, distance| {
            if self.a.unmatched[p]
                .intersection(self.b.unmatched[q])
                .is_exhausted()
            {
                return limit;
            }
            let (penalty, least) = (self.penalty(p, q), best.map_or(f32::MAX, |best| best.cost));
            if bound + penalty >= least {
                return limit;
            }
            let score = scores.score(scores.measure, p, q, distance);
            let partner = PartnerPart {
                q,
                distance,
                score,
                cost: score + penalty,
            };
            if partner.cost < least
                && self.is_available(p, &partner)
                && scores.allows(p, q, reflected)
            {
                best = Some(partner);
                limit = limit.min(scores.distance_limit(p, partner.cost));
            }
            limit
        });
        best
    }

    /// The penalty of a pair for being short, and for lying far from where the pose expects it.
    fn penalty(&self, p: usize, q: usize) -> f32 {
        let shares =
            self.scores.a.parts.stretches[p].share() + self.scores.b.parts.stretches[q].share();
        (TIE_BREAK * (2.0 - shares) + self.pose_weight * displacement(self.squared_gap(p, q)))
            as f32
    }

    /// The mean squared distance from where the pose puts the ends of `p` to the ends of `q`, in
    /// radii of the contour of `q`.
    fn squared_gap(&self, p: usize, q: usize) -> f64 {
        let Some(pose) = &self.pose else { return 0.0 };
        let parts = self.scores.b.parts;
        let gaps = self
            .scores
            .ends(p, q, self.reflected)
            .map(|(from, to)| (pose.apply(from) - to).norm_sqr());
        (gaps[0] + gaps[1]) / (2.0 * parts.contours[parts.stretches[q].contour].radius().powi(2))
    }

    /// Matches every portion of a pair that is still unmatched in both parts.
    fn accept(
        &mut self,
        p: usize,
        &PartnerPart {
            q, distance, score, ..
        }: &PartnerPart,
    ) {
        self.pose = self.pose.or(self.scores.pose(p, q, self.reflected));
        let log_chance = self.scores.score(Measure::Chance, p, q, distance);
        // A plain distance says nothing about significance, so it voids no match.
        let cutoff = match self.scores.measure {
            Measure::Chance => CUTOFF_SHARE * score,
            Measure::Ssd => 0.0,
        };
        for portion in self.a.unmatched[p]
            .intersection(self.b.unmatched[q])
            .portions()
        {
            let (a, b) = (self.a.portion(p, portion), self.b.portion(q, portion));
            self.a.mark_matched(&a, cutoff);
            self.b.mark_matched(&b, cutoff);
            self.matches.push(PartMatch {
                a,
                b,
                log_chance,
                distance,
                score,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::correspond::cpf_tables::CpfTables;
    use crate::correspond::parts::Parts;
    use crate::correspond::ssd::FAR;
    use shapekin_geometry::{Contour, Point, PoseLimits, Shape};

    fn polygon(seed: u64) -> Shape {
        let mut random = fastrand::Rng::with_seed(seed);
        let corner = |i: u8| Point::from_polar(0.4 + random.f64(), f64::from(i) * 0.57);
        Contour::new((0..11).map(corner).collect(), true).into()
    }

    /// Looks at every pair in every round.
    fn plain_select(scores: &PairScores, reflected: bool) -> Vec<PartMatch> {
        let mut selection = Selection::new(scores, reflected, None);
        loop {
            let mut open = Vec::new();
            for p in 0..scores.a.bounds.len() {
                scores.scan(p, reflected, FAR, |q, distance| {
                    let score = scores.score(scores.measure, p, q, distance);
                    let partner = PartnerPart {
                        q,
                        distance,
                        score,
                        cost: score + selection.penalty(p, q),
                    };
                    open.extend(selection.is_available(p, &partner).then_some((p, partner)));
                    FAR
                });
            }
            match open
                .into_iter()
                .min_by(|x, y| x.1.cost.total_cmp(&y.1.cost))
            {
                Some((p, partner)) => selection.accept(p, &partner),
                None => return selection.finish(),
            }
        }
    }

    #[test]
    fn the_queue_selects_what_a_search_of_all_pairs_selects() {
        let reference = CpfTables::new(&Parts::new(&polygon(100)).codes).unwrap();
        for seed in 0..8 {
            let [a, b] = [seed, seed + 50].map(|seed| reference.prepare(&polygon(seed)));
            let reflected = seed % 2 == 1;
            for measure in [Measure::Chance, Measure::Ssd] {
                let scores = PairScores::new(&a, &b, measure, PoseLimits::FREE);
                let matches = select(&scores, reflected, None);
                assert!(matches.len() > 1);
                assert_eq!(matches, plain_select(&scores, reflected));
            }
        }
    }
}
