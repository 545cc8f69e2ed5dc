//! What a shape's descriptors leave out: its size, its units and which way is up.

use crate::{PoseLimits, Shape, Standard};
use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Frame {
    /// Of the main contour, in the shape's own units.
    pub radius: f64,
    /// Metres in one unit, or 0 if unknown.
    pub unit: f32,
    /// 1 for up, −1 for down, 0 if unknown.
    pub y_axis: i16,
    pub closed: u16,
}

/// A shape with what its owner said about its coordinates.
pub struct Framed {
    pub shape: Shape,
    pub unit: f32,
    pub y_axis: i16,
}

impl Framed {
    pub fn frame(&self, main: &Standard) -> Frame {
        Frame {
            radius: main.restore.factor.re,
            unit: self.unit,
            y_axis: self.y_axis,
            closed: self.shape.is_closed().into(),
        }
    }
}

impl Frame {
    /// The same bounds, told how the axes and units of the two shapes relate.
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

    /// Whether the two whole shapes are within the bound on scale.
    #[inline]
    pub fn is_near_in_size(&self, other: &Self, limits: &PoseLimits) -> bool {
        limits.allows_scale(other.radius / self.radius * self.limits_to(other, limits).unit_ratio)
    }
}
