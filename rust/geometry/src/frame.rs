//! What a pose-invariant descriptor leaves out: a shape's size, its units and which way is up.
//!
//! A search needs these facts to apply limits on the pose, since they decide whether a reflection
//! of coordinates is a mirror image and whether two sizes differ.

use crate::{PoseLimits, Shape, StandardContour};
use bytemuck::{Pod, Zeroable};

/// The size and the coordinate system of one shape. Index segments store it byte for byte.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Frame {
    /// The main contour's radius, in the shape's own units.
    pub radius: f64,
    /// Metres in one unit, or 0 if that is unknown.
    pub unit: f32,
    /// 1 if y points up, −1 if it points down, and 0 if that is unknown.
    pub y_axis: i16,
    /// 1 for rings and 0 for open curves. A `bool` could not be read straight from a file.
    pub closed: u16,
}

/// A shape with the unit and the y axis that the user gave for it, encoded as in [`Frame`].
pub struct FramedShape {
    pub shape: Shape,
    pub unit: f32,
    pub y_axis: i16,
}

impl FramedShape {
    /// The shape's frame. `main` is its main contour, standardised.
    pub fn frame(&self, main: &StandardContour) -> Frame {
        Frame {
            radius: main.restore.factor.re,
            unit: self.unit,
            y_axis: self.y_axis,
            closed: self.shape.is_closed().into(),
        }
    }
}

impl Frame {
    /// A copy of `limits` for maps from this shape to `other`, which records how the axes and the
    /// units of the two shapes relate.
    #[inline]
    pub fn limits_to(&self, other: &Self, limits: &PoseLimits) -> PoseLimits {
        let both_have_units = self.unit > 0.0 && other.unit > 0.0;
        PoseLimits {
            flipped: self.y_axis * other.y_axis < 0,
            unit_ratio: if both_have_units {
                f64::from(other.unit) / f64::from(self.unit)
            } else {
                1.0
            },
            ..*limits
        }
    }

    /// Whether the ratio of the two shapes' radii is within the limit on scale.
    #[inline]
    pub fn is_near_in_size(&self, other: &Self, limits: &PoseLimits) -> bool {
        limits.allows_scale(other.radius / self.radius * self.limits_to(other, limits).unit_ratio)
    }
}
