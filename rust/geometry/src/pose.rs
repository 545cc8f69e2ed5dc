//! A similarity as a person would describe it, and the limits that a user may put on it.

use crate::{Point, Similarity, magnitude};

/// The change from a first shape to a second: flip it left to right if `mirrored`, then turn and
/// scale it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub mirrored: bool,
    /// Radians in the second shape's coordinates, from x towards y.
    pub rotation: f64,
    /// The second shape's size over the first's, in one unit of length.
    pub scale: f64,
}

/// The maps from a first shape to a second that a matcher may consider.
#[derive(Clone, Copy, Debug)]
pub struct PoseLimits {
    /// Whether mirror images are allowed.
    pub mirror: bool,
    /// The greatest rotation either way in radians, or infinity for no limit.
    pub max_rotation: f64,
    /// The greatest ratio of sizes either way, which is at least 1, or infinity for no limit.
    pub max_scale: f64,
    /// Whether the two shapes' y axes point opposite ways. If so, a reflection of coordinates is
    /// not a mirror image.
    pub flipped: bool,
    /// The second shape's unit of length over the first's.
    pub unit_ratio: f64,
}

/// Lets a pose that is exactly on a bound pass in spite of rounding.
const ROUNDING: f64 = 1e-6;

impl PoseLimits {
    /// No limits, between shapes that have the same axes and units.
    pub const FREE: Self = Self {
        mirror: true,
        max_rotation: f64::INFINITY,
        max_scale: f64::INFINITY,
        flipped: false,
        unit_ratio: 1.0,
    };

    /// The values of `Similarity::reflected` to try, the unmirrored one first.
    pub fn reflections(&self) -> impl Iterator<Item = bool> + Clone + use<> {
        [self.flipped, !self.flipped]
            .into_iter()
            .take(1 + usize::from(self.mirror))
    }

    /// The factor of a map that neither turns nor scales.
    pub fn neutral_factor(&self, reflected: bool) -> Point {
        // Conjugation flips top to bottom, which is half a turn from a flip left to right.
        Point::from(if reflected == self.flipped { 1.0 } else { -1.0 } / self.unit_ratio)
    }

    /// Describes a map as a pose, discounting any difference in the shapes' axes and units.
    pub fn pose(&self, map: &Similarity) -> Pose {
        let change = map.factor / self.neutral_factor(map.reflected);
        Pose {
            mirrored: map.reflected != self.flipped,
            rotation: change.arg(),
            scale: magnitude(change),
        }
    }

    pub fn bounds_rotation(&self) -> bool {
        self.max_rotation < std::f64::consts::PI
    }

    pub fn bounds_rotation_or_scale(&self) -> bool {
        self.bounds_rotation() || self.max_scale.is_finite()
    }

    /// Whether every rotation and both mirror images are allowed, whatever the limit on scale.
    pub fn allows_any_orientation(&self) -> bool {
        self.mirror && !self.bounds_rotation()
    }

    /// Whether every pose is allowed.
    pub fn is_free(&self) -> bool {
        self.mirror && !self.bounds_rotation_or_scale()
    }

    pub fn allows_scale(&self, scale: f64) -> bool {
        scale.max(1.0 / scale) <= self.max_scale * (1.0 + ROUNDING)
    }

    pub fn allows(&self, map: &Similarity) -> bool {
        let pose = self.pose(map);
        (self.mirror || !pose.mirrored)
            && pose.rotation.abs() <= self.max_rotation + ROUNDING
            && self.allows_scale(pose.scale)
    }

    /// The nearest map within the rotation and scale bounds that takes `pivot` to the same place.
    pub fn clamp(&self, map: &Similarity, pivot: Point) -> Similarity {
        if self.allows(map) {
            return *map;
        }
        let pose = self.pose(map);
        let change = Point::from_polar(
            pose.scale.clamp(1.0 / self.max_scale, self.max_scale),
            pose.rotation.clamp(-self.max_rotation, self.max_rotation),
        );
        let factor = change * self.neutral_factor(map.reflected);
        let turned = Similarity {
            factor,
            offset: Point::ZERO,
            ..*map
        };
        Similarity {
            offset: map.apply(pivot) - turned.apply(pivot),
            ..turned
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_left_right_flip_is_a_mirror_image_without_rotation() {
        let flip = Similarity {
            factor: -Point::ONE,
            ..Similarity::REFLECTION
        };
        assert_eq!(flip.apply(Point::new(1.0, 2.0)), Point::new(-1.0, 2.0));
        assert_eq!(
            PoseLimits::FREE.pose(&flip),
            Pose {
                mirrored: true,
                rotation: 0.0,
                scale: 1.0
            }
        );
    }

    #[test]
    fn opposite_axes_and_other_units_are_no_change_of_pose() {
        let limits = PoseLimits {
            flipped: true,
            unit_ratio: 0.25,
            ..PoseLimits::FREE
        };
        let map = Similarity {
            factor: Point::from(4.0),
            ..Similarity::REFLECTION
        };
        assert_eq!(
            limits.pose(&map),
            Pose {
                mirrored: false,
                rotation: 0.0,
                scale: 1.0
            }
        );
    }
}
