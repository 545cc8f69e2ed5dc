//! Pen strokes, and the letters, hooks and tools that a few thick ones make.

use crate::path::{shares, unit};
use crate::random::Variation;
use crate::silhouette::Silhouette;
use shapekin_geometry::Point;
use std::f64::consts::{FRAC_PI_2, PI};

/// The straight steps in which one arc of a stroke is drawn.
const STEPS_PER_ARC: usize = 8;

/// An open curve of two to six arcs.
pub fn stroke(vary: &mut Variation) -> Vec<Point> {
    let count = 2 + vary.genus.below(5);
    arcs(vary, Point::ZERO, 0.0, count, 4 * STEPS_PER_ARC)
}

/// The outline of one to three thick strokes, each of which starts on the first.
pub fn draw(vary: &mut Variation) -> Vec<Point> {
    let count = 1 + vary.genus.below(3);
    let mut strokes = vec![arcs(vary, Point::ZERO, 0.0, count, STEPS_PER_ARC)];
    for _ in 0..vary.genus.below(3) + usize::from(count == 1) {
        let along = (vary.genus.between(-0.3, 1.3) + vary.normal(0.0, 0.1, 0.03)).clamp(0.0, 1.0);
        let start = strokes[0][(along * (strokes[0].len() - 1) as f64).round() as usize];
        let heading = FRAC_PI_2 * vary.genus.below(4) as f64 + vary.normal(0.0, 0.4, 0.08);
        let count = 1 + vary.genus.below(2);
        strokes.push(arcs(vary, start, heading, count, STEPS_PER_ARC));
    }
    let weight = vary.positive(0.13, 0.45, 0.18);
    let has_square_ends = vary.has(0.5);
    let mut silhouette = Silhouette::default();
    for stroke in strokes {
        let first = weight * vary.positive(1.0, 0.35, 0.1);
        let last = weight * vary.positive(0.9, 0.45, 0.1);
        let radii: Vec<f64> = shares(stroke.len())
            .map(|share| first + (last - first) * share)
            .collect();
        for (i, (ends, radii)) in stroke.windows(2).zip(radii.windows(2)).enumerate() {
            if has_square_ends && (i < 2 || i + 3 >= stroke.len()) {
                let heading = unit(ends[1] - ends[0]);
                let corners = |end: usize| {
                    [1.0, -1.0].map(|side| {
                        ends[end] + heading * Point::new(2.0 * end as f64 - 1.0, side) * radii[end]
                    })
                };
                silhouette.add_hull([corners(0), corners(1)].concat());
            } else {
                silhouette.add_capsule(ends[0], radii[0], ends[1], radii[1]);
            }
        }
    }
    silhouette.outline(&mut vary.instance)
}

/// A chain of straight lines and circular arcs, which meet smoothly or at corners.
fn arcs(
    vary: &mut Variation,
    start: Point,
    mut heading: f64,
    count: usize,
    steps: usize,
) -> Vec<Point> {
    let mut points = vec![start];
    for arc in 0..count {
        if arc > 0 && vary.genus.happens(0.45) {
            heading += vary.genus.between(-0.85, 0.85) * PI + vary.normal(0.0, 0.3, 0.08);
        }
        let turn = if vary.genus.happens(0.4) {
            vary.normal(0.0, 0.1, 0.1)
        } else {
            vary.normal(0.0, 2.2, 0.2)
        };
        let step = vary.positive(1.0, 0.4, 0.1) * (1.0 + 0.15 * turn.abs()) / steps as f64;
        for _ in 0..steps {
            heading += turn / steps as f64;
            points.push(points[points.len() - 1] + Point::from_polar(step, heading));
        }
    }
    points
}
