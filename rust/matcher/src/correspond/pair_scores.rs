//! Scoring pairs of parts from two shapes, and deciding which mirror image the parts favour.
//!
//! One pass over all pairs finds each part's nearest partner. That gives the part a *bound*, a
//! score that none of its pairs can beat, which lets the selection skip most pairs.

use super::code::{RADIUS, mirrored};
use super::cpf::{Cpf, DISTANCE_FLOOR};
use super::cpf_tables::PreparedParts;
use super::parts::Parts;
use super::ssd::{CodeSet, FAR, NearestDistances};
use shapekin_geometry::{Point, PoseLimits, Similarity};

/// What ranks the pairs. Either measure gives a *score*, which is a logarithm that is never
/// positive and is lower for a better pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// The chance that a reference part comes as close.
    Chance,
    /// The distance itself, as a share of the greatest possible distance.
    Ssd,
}

/// A little more than the distance between two opposite codes.
const GREATEST_DISTANCE: f32 = 4.1 * RADIUS * RADIUS;

impl Measure {
    fn score(self, cpf: &Cpf, distance: f32) -> f32 {
        match self {
            Self::Chance => cpf.log_chance(distance),
            Self::Ssd => ((distance + DISTANCE_FLOOR) / GREATEST_DISTANCE)
                .ln()
                .min(0.0),
        }
    }

    /// A distance beyond which no pair scores under `score`, with room for rounding.
    fn distance_limit(self, cpf: &Cpf, score: f32) -> f32 {
        let distance = match self {
            Self::Chance => cpf.distance(score),
            Self::Ssd => GREATEST_DISTANCE * score.exp() - DISTANCE_FLOOR,
        };
        (1.001 * distance + 1.0).min(FAR)
    }
}

/// The parts of one shape, with their bounds against the other shape.
pub struct ScoredParts<'a> {
    pub parts: &'a Parts,
    cpfs: &'a [Cpf],
    /// For each part, a score that none of its pairs beats, without and with a reflection.
    pub bounds: Vec<[f32; 2]>,
}

impl<'a> ScoredParts<'a> {
    fn new(
        PreparedParts { parts, cpfs }: &'a PreparedParts,
        nearest: NearestDistances,
        measure: Measure,
    ) -> Self {
        let bounds = cpfs
            .iter()
            .zip(nearest)
            .map(|(cpf, nearest)| nearest.map(|distance| measure.score(cpf, distance)));
        Self {
            parts,
            bounds: bounds.collect(),
            cpfs,
        }
    }

    /// Every part votes with its best score. Short parts weigh more: there are few of them, and
    /// only they see the details that tell a nearly symmetric shape from its mirror image.
    fn support(&self, reflected: bool) -> f64 {
        let votes = self.bounds.iter().zip(&self.parts.stretches);
        votes
            .map(|(bounds, stretch)| {
                f64::from(bounds[usize::from(reflected)]).powi(2) / stretch.share()
            })
            .sum()
    }
}

/// The parts of two shapes, ready for scoring. Throughout, `p` numbers a part of `a`, and `q` a
/// part of `b`.
pub struct PairScores<'a> {
    pub a: ScoredParts<'a>,
    pub b: ScoredParts<'a>,
    pub measure: Measure,
    columns: CodeSet,
    limits: PoseLimits,
}

impl<'a> PairScores<'a> {
    pub fn new(
        a: &'a PreparedParts,
        b: &'a PreparedParts,
        measure: Measure,
        limits: PoseLimits,
    ) -> Self {
        let columns = CodeSet::new(&b.parts.codes);
        let (to_a, to_b) = columns.nearest_both_ways(&a.parts.codes);
        let mut scores = Self {
            a: ScoredParts::new(a, to_a, measure),
            b: ScoredParts::new(b, to_b, measure),
            measure,
            columns,
            limits,
        };
        if scores.limits.bounds_rotation_or_scale() {
            scores.tighten_bounds();
        }
        scores
    }

    /// Computes the bounds again without the pairs that the limits on the pose forbid, so that
    /// those pairs have no say in the choice of mirror image.
    fn tighten_bounds(&mut self) {
        for reflected in self.limits.reflections() {
            let image = usize::from(reflected);
            let mut to_b = vec![FAR; self.b.bounds.len()];
            for p in 0..self.a.bounds.len() {
                let mut to_p = FAR;
                self.scan(p, reflected, FAR, |q, distance| {
                    if distance < to_p.max(to_b[q]) && self.allows(p, q, reflected) {
                        (to_p, to_b[q]) = (to_p.min(distance), to_b[q].min(distance));
                    }
                    FAR
                });
                self.a.bounds[p][image] = self.measure.score(&self.a.cpfs[p], to_p);
            }
            for (q, distance) in to_b.into_iter().enumerate() {
                self.b.bounds[q][image] = self.measure.score(&self.b.cpfs[q], distance);
            }
        }
    }

    /// How strongly the parts speak for one mirror image, as a logarithm.
    pub fn support(&self, reflected: bool) -> f64 {
        (self.a.support(reflected) + self.b.support(reflected))
            .max(f64::MIN_POSITIVE)
            .ln()
    }

    /// A distance beyond which no pair of part `p` scores under `score`.
    pub fn distance_limit(&self, p: usize, score: f32) -> f32 {
        self.measure.distance_limit(&self.a.cpfs[p], score)
    }

    /// Like `CodeSet::scan`, from part `p` to the parts of `b`.
    pub fn scan(
        &self,
        p: usize,
        reflected: bool,
        limit: f32,
        visit: impl FnMut(usize, f32) -> f32,
    ) {
        let code = &self.a.parts.codes[p];
        self.columns.scan(
            &if reflected { mirrored(code) } else { *code },
            limit,
            visit,
        );
    }

    /// The score of a pair, which is the worse of its two parts' scores so that it is symmetric
    /// (the paper's equation 2).
    pub fn score(&self, measure: Measure, p: usize, q: usize, distance: f32) -> f32 {
        measure
            .score(&self.a.cpfs[p], distance)
            .max(measure.score(&self.b.cpfs[q], distance))
    }

    /// The ends of `p`, each with the end of `q` that it goes to.
    pub fn ends(&self, p: usize, q: usize, reflected: bool) -> [(Point, Point); 2] {
        let (from, to, first) = (
            self.a.parts.ends[p],
            self.b.parts.ends[q],
            usize::from(reflected),
        );
        [(from[first], to[0]), (from[1 - first], to[1])]
    }

    /// The map that lays the ends of `p` on those of `q`, or None if either part's ends coincide.
    pub fn pose(&self, p: usize, q: usize, reflected: bool) -> Option<Similarity> {
        Similarity::fit(self.ends(p, q, reflected).into_iter(), reflected)
    }

    /// Whether the pose of a pair is within the user's limits.
    pub fn allows(&self, p: usize, q: usize, reflected: bool) -> bool {
        !self.limits.bounds_rotation_or_scale()
            || self
                .pose(p, q, reflected)
                .is_some_and(|pose| self.limits.allows(&pose))
    }
}
