//! The centre and the size of a whole shape, from the moments of all its contours.

use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Contour, Point, Shape, cross, dot};

/// The rounds in which distant pieces lose weight.
const REWEIGHTING_ROUNDS: usize = 5;
/// A piece this many radii from the centre keeps a half of its weight. If it is higher, one far
/// islet shrinks the mainland in the picture; if lower, one of two equal pieces is pushed out of
/// it.
const HALF_WEIGHT_DISTANCE: f64 = 2.0;
/// A region whose area is less than this share of its line's squared radius is taken as a line.
const MIN_AREA: f64 = 1e-4;

/// Integrals over a region or along a line.
#[derive(Clone, Copy, Default)]
struct Moments {
    /// The area or the length.
    mass: f64,
    /// The integral of z.
    first: Point,
    /// The integral of |z|².
    second: f64,
    /// The integral of z².
    square: Point,
}

impl Moments {
    /// The moments about `origin` of a contour's line, or of the region inside it. The region's
    /// have the sign of its winding.
    fn of(contour: &Contour, origin: Point, is_filled: bool) -> Self {
        let mut total = Self::default();
        checkpoint_after(contour.edges().len());
        for (a, b) in contour.edges() {
            let (a, b) = (a - origin, b - origin);
            // An edge stands for itself, or for the triangle between it and the origin.
            let (mass, per_first, per_second) = if is_filled {
                (cross(a, b) / 2.0, 1.0 / 3.0, 1.0 / 6.0)
            } else {
                ((b - a).norm_sqr().sqrt(), 1.0 / 2.0, 1.0 / 3.0)
            };
            let means = Self {
                mass: 1.0,
                first: (a + b) * per_first,
                second: (a.norm_sqr() + dot(a, b) + b.norm_sqr()) * per_second,
                square: (a * a + a * b + b * b) * per_second,
            };
            total = total.plus(&means, mass);
        }
        total
    }

    fn plus(self, other: &Self, weight: f64) -> Self {
        Self {
            mass: self.mass + weight * other.mass,
            first: self.first + weight * other.first,
            second: self.second + weight * other.second,
            square: self.square + weight * other.square,
        }
    }

    fn mean_squared_distance(&self, from: Point) -> f64 {
        (self.second - 2.0 * dot(self.first, from)) / self.mass + from.norm_sqr()
    }

    fn extent(&self, origin: Point) -> Extent {
        let centre = self.first / self.mass;
        let variance = self.mean_squared_distance(centre);
        Extent {
            centre: origin + centre,
            radius: variance.sqrt(),
            anisotropy: (self.square / self.mass - centre * centre) / variance,
        }
    }
}

/// Where a whole shape lies, and how far it spreads.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub centre: Point,
    /// The RMS distance from the centre.
    pub radius: f64,
    /// The covariance as one number: its size is (λ1 − λ2)/(λ1 + λ2), and its angle is twice that
    /// of the long axis.
    pub anisotropy: Point,
}

impl Extent {
    /// The extent of the lines of all contours.
    pub fn of_lines(shape: &Shape) -> Self {
        let origin = shape.main().points()[0];
        let add = |total: Moments, contour| total.plus(&Moments::of(contour, origin, false), 1.0);
        let total = shape.contours.iter().fold(Moments::default(), add);
        total.extent(origin)
    }

    /// The extent of the region inside rings, in which distant pieces count for little. `signs`
    /// are the factors that make each piece's area positive, and each hole's negative.
    pub(super) fn of_region(shape: &Shape, signs: &[f64]) -> Self {
        let lines = Self::of_lines(shape);
        let origin = lines.centre;
        let signed =
            |(contour, &sign)| Moments::default().plus(&Moments::of(contour, origin, true), sign);
        let parts: Vec<Moments> = shape.contours.iter().zip(signs).map(signed).collect();
        let pooled = |weight: &dyn Fn(&Moments) -> f64| {
            let with_area = parts.iter().filter(|part| part.mass != 0.0);
            with_area.fold(Moments::default(), |total, part| {
                total.plus(part, weight(part))
            })
        };
        let mut total = pooled(&|_| 1.0);
        if total.mass < MIN_AREA * lines.radius * lines.radius {
            return lines;
        }
        for _ in 0..REWEIGHTING_ROUNDS {
            let Self { centre, radius, .. } = total.extent(Point::ZERO);
            let unit = (HALF_WEIGHT_DISTANCE * radius).powi(2);
            total =
                pooled(&|part| 1.0 / (1.0 + (part.mean_squared_distance(centre) / unit).powi(2)));
        }
        let region = total.extent(origin);
        // Rings that cross themselves or one another can have moments that no region has.
        let is_possible = total.mass > 0.0 && region.anisotropy.norm_sqr() <= 1.0;
        if is_possible && region.radius > 0.0 {
            region
        } else {
            lines
        }
    }
}
