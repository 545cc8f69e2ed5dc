//! The greedy selection (Super, section 2.3): take the best pair of parts, keep what is still
//! unmatched of it, and repeat.
//!
//! No table of all pairs is made. Each part of the first shape waits in a queue under a score that
//! none of its pairs can beat, and looks for its best partner only when it reaches the front.

use super::cover::Cover;
use super::layout::displacement;
use super::pairing::{Measure, Pairing};
use super::stretch::Stretch;
use shapekin_geometry::{Similarity, t};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Two stretches whose points correspond, start to start.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub a: Stretch,
    pub b: Stretch,
    /// Of the whole parts that the stretches were cut from.
    pub log_chance: f32,
    pub score: f32,
}

#[derive(Clone, Copy)]
struct Partner {
    q: usize,
    distance: f32,
    score: f32,
    /// The score, and a charge for lying far from where `Selection::pose` expects it.
    cost: f32,
}

struct Selection<'a> {
    pairing: &'a Pairing<'a>,
    reflected: bool,
    /// That of the layout, or else of the first match.
    pose: Option<Similarity>,
    pull: f64,
    a: Cover<'a>,
    b: Cover<'a>,
    matches: Vec<Match>,
    found: Vec<(usize, f32)>,
}

/// The matches, best first.
pub fn select(pairing: &Pairing, reflected: bool, pose: Option<Similarity>) -> Vec<Match> {
    let (a, b) = (
        Cover::new(pairing.a.parts, reflected),
        Cover::new(pairing.b.parts, false),
    );
    let mut selection = Selection {
        pairing,
        reflected,
        pose,
        pull: if pose.is_some() { t!("PULL", 2) } else { 0.01 },
        a,
        b,
        matches: vec![],
        found: vec![],
    };
    let entry = |cost: f32, p: usize| Reverse(((cost * 1e4) as i32, p as u32));
    let bound = |p: usize| pairing.a.bounds[p][usize::from(reflected)];
    let mut partners: Vec<Option<Partner>> = vec![None; pairing.a.bounds.len()];
    let mut queue: BinaryHeap<_> = (0..partners.len()).map(|p| entry(bound(p), p)).collect();
    while let Some(Reverse((_, p))) = queue.pop() {
        let p = p as usize;
        if bound(p) >= selection.a.cutoff(p) || selection.a.free[p].is_spent() {
            continue;
        }
        match partners[p]
            .take()
            .filter(|partner| selection.is_open(p, partner))
        {
            Some(partner) => {
                let had_pose = selection.pose.is_some();
                selection.accept(p, &partner);
                if !had_pose {
                    // Costs found so far lack the charge, and so are only bounds.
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
    selection
        .matches
        .sort_by(|x, y| x.score.total_cmp(&y.score));
    selection.matches
}

impl Selection<'_> {
    fn is_open(&self, p: usize, partner: &Partner) -> bool {
        partner.score < self.a.cutoff(p).min(self.b.cutoff(partner.q))
            && !self.a.free[p].and(self.b.free[partner.q]).is_spent()
    }

    fn best_partner(&mut self, p: usize) -> Option<Partner> {
        let (pairing, reflected) = (self.pairing, self.reflected);
        let bound = pairing.a.bounds[p][usize::from(reflected)];
        pairing.partners(p, reflected, self.a.cutoff(p), &mut self.found);
        let mut best: Option<Partner> = None;
        // A partner beyond either of these costs more than the best one so far.
        let (mut reach, mut widest_gap) = (f32::MAX, f64::MAX);
        let pull = self.pull;
        for &(q, distance) in &self.found {
            if distance > reach || self.a.free[p].and(self.b.free[q]).is_spent() {
                continue;
            }
            let gap = self.squared_gap(p, q);
            if gap > widest_gap {
                continue;
            }
            let score = pairing.score(pairing.measure, p, q, distance);
            let cost = score + (pull * displacement(gap)) as f32;
            let partner = Partner {
                q,
                distance,
                score,
                cost,
            };
            if best.is_none_or(|best| cost < best.cost)
                && self.is_open(p, &partner)
                && pairing.allows(p, q, reflected)
            {
                best = Some(partner);
                reach = pairing.reach(p, cost);
                widest_gap = (f64::from(cost - bound) / pull).exp() - 1.0;
            }
        }
        best
    }

    /// From where the pose puts the ends of `p` to those of `q`, in radii of its contour.
    fn squared_gap(&self, p: usize, q: usize) -> f64 {
        let Some(pose) = &self.pose else { return 0.0 };
        let parts = self.pairing.b.parts;
        let gaps = self
            .pairing
            .ends(p, q, self.reflected)
            .map(|(from, to)| (pose.apply(from) - to).norm_sqr());
        (gaps[0] + gaps[1]) / (2.0 * parts.outlines[parts.stretches[q].contour].radius().powi(2))
    }

    fn accept(
        &mut self,
        p: usize,
        &Partner {
            q, distance, score, ..
        }: &Partner,
    ) {
        self.pose = self.pose.or(self.pairing.pose(p, q, self.reflected));
        let log_chance = self.pairing.score(Measure::Chance, p, q, distance);
        // A plain distance says nothing about significance, so it voids no match.
        let cutoff = if self.pairing.measure == Measure::Chance {
            (score * t!("NULL", 0.3) as f32).max(-t!("CAP", 100) as f32)
        } else {
            0.0
        };
        for portion in self.a.free[p].and(self.b.free[q]).portions() {
            let (a, b) = (self.a.portion(p, portion), self.b.portion(q, portion));
            self.a.take(&a, cutoff);
            self.b.take(&b, cutoff);
            self.matches.push(Match {
                a,
                b,
                log_chance,
                score,
            });
        }
    }
}
