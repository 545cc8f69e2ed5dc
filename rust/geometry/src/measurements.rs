//! The classic measurements of a shape, in its own units.

use crate::{Contour, Rectangle, Shape, convex_hull, holes, least_rectangle};

/// What a table of shapes shows of each.
///
/// ```
/// use shapekin_geometry::{Contour, Measurements, Point, Shape};
///
/// let corners = vec![Point::ZERO, Point::new(4.0, 0.0), Point::new(4.0, 3.0)];
/// let triangle = Measurements::of(&Shape::from(Contour::new(corners, true)));
/// assert_eq!((triangle.area, triangle.perimeter, triangle.hull_area), (6.0, 12.0, 6.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Measurements {
    /// The area of the pieces less that of the holes. Open curves have none.
    pub area: f64,
    /// The length of all the contours, holes included.
    pub perimeter: f64,
    /// The area of the convex hull of all the contours.
    pub hull_area: f64,
    /// The rectangle of least area around all the contours.
    pub rectangle: Rectangle,
    pub pieces: usize,
    pub holes: usize,
}

impl Measurements {
    pub fn of(shape: &Shape) -> Self {
        let contours = &shape.contours;
        let is_hole = holes(shape);
        let hole_count = is_hole.iter().filter(|&&is_hole| is_hole).count();
        let signed_areas = contours.iter().zip(&is_hole).map(|(contour, &is_hole)| {
            let area = contour.area().abs();
            if is_hole { -area } else { area }
        });
        // Contours that cross can each be taken for a hole in the other.
        let area = signed_areas.sum::<f64>().max(0.0);
        let points = contours.iter().flat_map(Contour::points).copied();
        let hull = convex_hull(points.collect());
        Self {
            area: if shape.is_closed() { area } else { 0.0 },
            perimeter: contours.iter().map(Contour::length).sum(),
            rectangle: least_rectangle(&hull),
            hull_area: Contour::new(hull, true).area(),
            pieces: contours.len() - hole_count,
            holes: hole_count,
        }
    }
}
