//! Limits.

use crate::{Point, PoseLimits, Similarity};

/// The user's bounds on the pose, for maps between two outlines' own coordinates.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub limits: PoseLimits,
    from: Similarity,
    to: Similarity,
}

impl Bounds {
    pub fn new(from: Similarity, to: Similarity, limits: PoseLimits) -> Self {
        Self { limits, from, to }
    }

    /// The same bounds, from the second outline to the first.
    pub fn inverse(&self) -> Self {
        let limits = PoseLimits {
            unit_ratio: self.limits.unit_ratio.recip(),
            ..self.limits
        };
        Self {
            limits,
            from: self.to,
            to: self.from,
        }
    }

    /// A map between the outlines as one between the caller's coordinates.
    fn outer(&self, map: &Similarity) -> Similarity {
        self.from.inverse().then(map).then(&self.to)
    }

    pub fn inner(&self, map: &Similarity) -> Similarity {
        self.from.then(map).then(&self.to.inverse())
    }

    /// Whether each reflection to try is one between the outlines, the unmirrored one first.
    pub fn reflections(&self, mirrored: Option<bool>) -> impl Iterator<Item = bool> + use<> {
        let turned_over = self.from.reflected != self.to.reflected;
        let flipped = self.limits.flipped;
        let wanted = move |reflected: &bool| {
            mirrored.is_none_or(|mirrored| mirrored == (*reflected != flipped))
        };
        self.limits
            .reflections()
            .filter(wanted)
            .map(move |reflected| reflected != turned_over)
    }

    /// Whether a scale between the outlines is allowed, or within a factor of `margin` of that.
    pub fn allows_scale_within(&self, scale: f64, margin: f64) -> bool {
        let limits = PoseLimits {
            max_scale: self.limits.max_scale * margin,
            ..self.limits
        };
        let map = Similarity {
            factor: scale.into(),
            ..Similarity::IDENTITY
        };
        limits.max_scale.is_infinite() || limits.allows_scale(limits.pose(&self.outer(&map)).scale)
    }

    /// The nearest map that turns no more than allowed and takes `pivot` to the same place.
    pub fn turned_within(&self, map: &Similarity, pivot: Point) -> Similarity {
        if !self.limits.bounds_rotation() {
            return *map;
        }
        let limits = PoseLimits {
            max_scale: f64::INFINITY,
            ..self.limits
        };
        self.inner(&limits.clamp(&self.outer(map), self.from.apply(pivot)))
    }
}
