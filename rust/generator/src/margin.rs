//! Lobes, teeth and ripples along a ring.

use crate::path::{edges, normals};
use crate::random::Stream;
use shapekin_geometry::{Point, magnitude};

/// A row of teeth. The ring's start is its *base*, and the point halfway round is its *tip*.
pub struct Teeth {
    pub count: f64,
    /// The height of a tooth over its width.
    pub height: f64,
    /// How far the teeth lean towards the tip.
    pub lean: f64,
    /// From −1 for round teeth with sharp notches to 1 for the reverse.
    pub sharpness: f64,
    /// How much the teeth differ in place and height, from 0 to about 0.5.
    pub irregularity: f64,
    /// The share of the way from the base to the tip that stays smooth.
    pub bare_share: f64,
    /// On each side, where the first tooth begins, in teeth.
    pub phases: [f64; 2],
}

impl Teeth {
    /// Cuts the teeth into an evenly spaced ring.
    pub fn cut(&self, ring: &mut [Point], random: &mut Stream) {
        let count = ring.len();
        let width = edges(ring).map(|(a, b)| magnitude(b - a)).sum::<f64>() / self.count;
        let drift = random.wave(count, self.count / 2.0);
        let growth = random.wave(count, self.count);
        for (i, normal) in normals(ring).into_iter().enumerate() {
            let is_returning = 2 * i >= count;
            let along = 2.0 * i.min(count - i) as f64 / count as f64;
            let phase = along * self.count / 2.0
                + self.phases[usize::from(is_returning)]
                + 0.4 * self.irregularity * drift[i];
            let triangle = (2.0 * (phase - phase.floor()) - 1.0).abs();
            let curved = if self.sharpness > 0.0 {
                triangle.powi(3)
            } else {
                1.0 - (1.0 - triangle).powi(3)
            };
            let profile = triangle + self.sharpness.abs() * (curved - triangle) - 0.5;
            let fade =
                (7.0 * (along - self.bare_share)).clamp(0.0, 1.0) * (9.0 * (1.0 - along)).min(1.0);
            let height = self.height * width * (1.0 + self.irregularity * growth[i]).max(0.0);
            let lean = if is_returning { -self.lean } else { self.lean };
            ring[i] += normal * Point::new(1.0, lean) * (profile * fade * height);
        }
    }
}

/// Moves a ring in and out at random, by about `height`, about `count` times.
pub fn ripple(ring: &mut [Point], count: f64, height: f64, random: &mut Stream) {
    let wave = random.wave(ring.len(), count);
    for (i, normal) in normals(ring).into_iter().enumerate() {
        ring[i] += normal * (height * wave[i]);
    }
}
