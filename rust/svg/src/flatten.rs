//! Turning a path's lines and Bézier curves into polylines.

use crate::Error;
use kurbo::{Affine, BezPath, PathEl, Point, Shape};
use usvg::tiny_skia_path::{self, PathSegment};

/// How finely curves are flattened.
#[derive(Clone, Copy, Debug)]
pub struct Flattening {
    /// A polyline stays within this share of its subpath's size of the true curve.
    pub flatness: f64,
    /// The most points in a whole document.
    pub max_points: usize,
}

/// The part of a path from one `moveto` to the next.
#[derive(Debug)]
pub struct Subpath {
    pub points: Vec<[f64; 2]>,
    /// Whether it ends in `closepath`. The first point is then not repeated at the end.
    pub closed: bool,
}

/// Flattens the paths of one document, and counts their points.
pub struct Flattener {
    flatness: f64,
    points_left: usize,
}

impl Flattener {
    pub fn new(flattening: Flattening) -> Self {
        Self {
            flatness: flattening.flatness,
            points_left: flattening.max_points,
        }
    }

    /// Counts points, or other work that a document can multiply, against the limit.
    pub fn spend(&mut self, points: usize) -> Result<(), Error> {
        let left = self.points_left.checked_sub(points);
        self.points_left = left.ok_or(Error::TooManyPoints)?;
        Ok(())
    }

    /// The subpaths that have at least two points, all of them finite.
    pub fn subpaths(
        &mut self,
        path: &tiny_skia_path::Path,
        transform: Affine,
    ) -> Result<Vec<Subpath>, Error> {
        let mut subpaths = Vec::new();
        let path = transform * bezier_path(path);
        let is_same_subpath = |_: &PathEl, next: &PathEl| !matches!(next, PathEl::MoveTo(_));
        for elements in path.elements().chunk_by(is_same_subpath) {
            let bounds = elements.bounding_box();
            let size = bounds.width().hypot(bounds.height());
            if !size.is_normal() || !elements.iter().all(PathEl::is_finite) {
                continue;
            }
            let mut points = Vec::new();
            kurbo::flatten(elements.iter().copied(), self.flatness * size, |element| {
                points.extend(element.end_point().map(|point| [point.x, point.y]));
            });
            self.spend(points.len())?;
            points.dedup();
            let closed = elements.last() == Some(&PathEl::ClosePath);
            if closed && points.first() == points.last() {
                points.pop();
            }
            if points.len() > 1 {
                subpaths.push(Subpath { points, closed });
            }
        }
        Ok(subpaths)
    }
}

fn bezier_path(path: &tiny_skia_path::Path) -> BezPath {
    let point = |point: tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let element = |segment| match segment {
        PathSegment::MoveTo(end) => PathEl::MoveTo(point(end)),
        PathSegment::LineTo(end) => PathEl::LineTo(point(end)),
        PathSegment::QuadTo(control, end) => PathEl::QuadTo(point(control), point(end)),
        PathSegment::CubicTo(first, second, end) => {
            PathEl::CurveTo(point(first), point(second), point(end))
        }
        PathSegment::Close => PathEl::ClosePath,
    };
    path.segments().map(element).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Painting;

    const PARABOLA: &str = r#"<svg><path d="M-1 1Q0 -1 1 1"/></svg>"#;

    fn flattening(max_points: usize) -> Flattening {
        Flattening {
            flatness: 1e-4,
            max_points,
        }
    }

    #[test]
    fn a_polyline_stays_near_its_curve() {
        let painting = Painting::of(PARABOLA, flattening(1000)).unwrap();
        for pair in painting.paths[0].subpaths[0].points.windows(2) {
            let [x, y] = [0, 1].map(|axis| (pair[0][axis] + pair[1][axis]) / 2.0);
            let distance = (y - x * x).abs() / (2.0 * x).hypot(1.0);
            assert!(distance < 3e-4);
        }
    }

    #[test]
    fn too_many_points_are_refused() {
        let result = Painting::of(PARABOLA, flattening(10));
        assert!(matches!(result, Err(Error::TooManyPoints)));
    }
}
