//! Random numbers at each level of the hierarchy.
//!
//! Classmates agree only while they draw from the genus's and the class's streams in step. So a
//! recipe must never let an instance's numbers decide whether it draws from those two.

use crate::families::Family;
use shapekin_geometry::Point;
use std::f64::consts::TAU;

/// The bounds of the share of a parameter's spread that lies between the classes of one genus.
/// Lower makes sibling classes impossible to tell apart; higher makes them unrelated.
const MIN_CLASS_SHARE: f64 = 0.45;
const MAX_CLASS_SHARE: f64 = 0.95;
/// The bounds of the factor on the noise between the instances of a class. Lower teaches that any
/// bend makes another class; higher teaches that fine differences never count.
const MIN_LOOSENESS: f64 = 0.8;
const MAX_LOOSENESS: f64 = 2.2;
/// Within a class, some parameters vary more than others. This is the spread of the logarithm of
/// that factor.
const UNEVENNESS: f64 = 0.6;

/// The seeds of one shape. Two shapes are related as far as their leading seeds are equal.
#[derive(Clone, Copy)]
pub struct Lineage {
    pub family: u64,
    pub genus: u64,
    pub class: u64,
    pub instance: u64,
}

/// One seeded stream of random numbers.
#[derive(Clone)]
pub struct Stream(fastrand::Rng);

impl Stream {
    /// The stream that `seed` gives at one level, which is unrelated to those at other levels.
    pub fn new(seed: u64, level: u64) -> Self {
        let mut scrambler = fastrand::Rng::with_seed(seed.wrapping_mul(8).wrapping_add(level));
        Self(scrambler.fork())
    }

    pub fn share(&mut self) -> f64 {
        self.0.f64()
    }

    pub fn happens(&mut self, chance: f64) -> bool {
        self.share() < chance
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.share()
    }

    pub fn log_between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.share())
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    /// A bell-shaped number of unit variance. It is a sum of four uniform ones, so it has no far
    /// outliers.
    pub fn normal(&mut self) -> f64 {
        let bits = self.0.u64(..);
        let sum: u64 = (0..4).map(|quarter| bits >> (16 * quarter) & 0xffff).sum();
        (sum as f64 / 65535.0 - 2.0) * 3f64.sqrt()
    }

    pub fn offset(&mut self) -> Point {
        Point::new(self.normal(), self.normal())
    }

    pub fn direction(&mut self) -> Point {
        Point::cis(TAU * self.share())
    }

    /// Smooth, periodic noise at `count` points, through about `knots` independent values.
    pub fn wave(&mut self, count: usize, knots: f64) -> Vec<f64> {
        let values: Vec<f64> = (0..knots.max(4.0) as usize)
            .map(|_| self.normal())
            .collect();
        let value_at = |i: usize| {
            let place = (i * values.len()) as f64 / count as f64;
            let knot = place as usize;
            let past = place - knot as f64;
            let next = values.get(knot + 1).unwrap_or(&values[0]);
            values[knot] + (next - values[knot]) * past * past * (3.0 - 2.0 * past)
        };
        (0..count).map(value_at).collect()
    }
}

/// The streams of one lineage, and the parameters that mix them.
#[derive(Clone)]
pub struct Variation {
    pub genus: Stream,
    pub class: Stream,
    pub instance: Stream,
    /// The factor on all noise between the instances of this class.
    pub looseness: f64,
    class_share: f64,
}

impl Variation {
    pub fn new(lineage: Lineage, family: Family) -> Self {
        let mut genus = Stream::new(lineage.genus, 1);
        let mut class = Stream::new(lineage.class, 2);
        let looseness = class.log_between(MIN_LOOSENESS, MAX_LOOSENESS);
        Self {
            class_share: genus.between(MIN_CLASS_SHARE, MAX_CLASS_SHARE),
            // Leaves have no joints, and differ less within a species than other things do.
            looseness: if family == Family::Leaf {
                looseness.sqrt()
            } else {
                looseness
            },
            instance: Stream::new(lineage.instance, 3),
            genus,
            class,
        }
    }

    /// Noise between instances, on a scale of 1.
    pub fn noise(&mut self) -> f64 {
        self.looseness * self.instance.normal()
    }

    /// A factor with a mean below 1 for how much one property varies within this class.
    pub fn unevenness(&mut self) -> f64 {
        (UNEVENNESS * (self.class.normal() - UNEVENNESS)).exp()
    }

    /// A parameter that varies by `spread` between classes, and by about `noise` within one.
    pub fn normal(&mut self, mean: f64, spread: f64, noise: f64) -> f64 {
        let inherited = self.genus.normal() * (1.0 - self.class_share.powi(2)).sqrt()
            + self.class.normal() * self.class_share;
        mean + spread * inherited + noise * self.noise() * self.unevenness()
    }

    /// A positive parameter, whose logarithm varies as in [`Self::normal`].
    pub fn positive(&mut self, median: f64, spread: f64, noise: f64) -> f64 {
        median * self.normal(0.0, spread, noise).exp()
    }

    /// Whether the class has a trait. It mostly follows its genus.
    pub fn has(&mut self, chance: f64) -> bool {
        let inherited = self.genus.happens(chance);
        let own = self.class.happens(chance);
        if self.class.happens(0.6 * self.class_share) {
            own
        } else {
            inherited
        }
    }
}
