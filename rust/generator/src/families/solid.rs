//! Solids in space, and their silhouettes as a camera sees them.

use crate::random::Variation;
use crate::silhouette::Silhouette;
use shapekin_geometry::Point;
use std::f64::consts::FRAC_PI_2;

/// A place in space: a point of the side view, with y up, and a depth across that view.
#[derive(Clone, Copy)]
pub struct Place {
    pub side: Point,
    pub depth: f64,
}

impl Place {
    pub fn new(x: f64, y: f64, depth: f64) -> Self {
        Self {
            side: Point::new(x, y),
            depth,
        }
    }

    /// The place that lies `length` away, at `angle` in the side view and `splay` out of it.
    pub fn moved(self, length: f64, angle: f64, splay: f64) -> Self {
        Self {
            side: self.side + Point::from_polar(length * splay.cos(), angle),
            depth: self.depth + length * splay.sin(),
        }
    }
}

/// A jointed, tapering limb, which may end in a head or in fingers.
#[derive(Clone, Copy)]
pub struct Limb {
    pub root: Place,
    pub angle: f64,
    pub splay: f64,
    /// 1 for a limb on the near side of the body, and −1 for its twin.
    pub side: f64,
    pub length: f64,
    pub radius: f64,
    /// How far each joint bends between instances, in radians.
    pub flexibility: f64,
    pub is_finger: bool,
}

/// A camera, and the silhouette of what it has been shown.
pub struct Scene {
    /// The images of the unit vectors along x, y and depth.
    axes: [Point; 3],
    pub silhouette: Silhouette,
}

impl Scene {
    pub fn new(azimuth: f64, elevation: f64) -> Self {
        Self {
            axes: [
                Point::new(azimuth.cos(), azimuth.sin() * elevation.sin()),
                Point::new(0.0, elevation.cos()),
                Point::new(azimuth.sin(), -azimuth.cos() * elevation.sin()),
            ],
            silhouette: Silhouette::default(),
        }
    }

    pub fn project(&self, place: Place) -> Point {
        self.axes[0] * place.side.re + self.axes[1] * place.side.im + self.axes[2] * place.depth
    }

    pub fn add_hull(&mut self, places: impl IntoIterator<Item = Place>) {
        let points = places.into_iter().map(|place| self.project(place));
        self.silhouette.add_hull(points.collect());
    }

    pub fn add_capsule(&mut self, from: Place, from_radius: f64, to: Place, to_radius: f64) {
        self.silhouette
            .add_capsule(self.project(from), from_radius, self.project(to), to_radius);
    }

    /// Adds a limb if it `is_present`. Its parameters are drawn either way, which keeps the streams
    /// of classmates in step.
    pub fn add_limb(&mut self, vary: &mut Variation, limb: Limb, is_present: bool) {
        let before = self.silhouette.polygons.len();
        let end = self.add_bones(vary, limb);
        if !limb.is_finger {
            self.add_extremity(vary, end);
        }
        if !is_present {
            self.silhouette.polygons.truncate(before);
        }
    }

    /// Returns the limb with its root, its angles and its radius as they are at its far end.
    fn add_bones(&mut self, vary: &mut Variation, mut limb: Limb) -> Limb {
        let bones = 1 + vary.genus.below(3);
        let is_fin = vary.genus.happens(0.15);
        for bone in 0..bones {
            let length = limb.length / bones as f64 * vary.positive(1.0, 0.3, 0.12);
            let radius = limb.radius * vary.positive(0.72, 0.4, 0.12);
            limb.angle += vary.normal(0.0, if bone > 0 { 0.55 } else { 0.01 }, limb.flexibility);
            limb.splay += vary.normal(0.0, 0.15, limb.flexibility / 2.0);
            let end = limb.root.moved(length, limb.angle, limb.splay * limb.side);
            if is_fin {
                let across = limb.angle + FRAC_PI_2;
                let edge = |reach: f64| {
                    [
                        limb.root.moved(reach * limb.radius, across, 0.0),
                        end.moved(reach * radius, across, 0.0),
                    ]
                };
                self.add_hull([edge(2.2), edge(-2.2)].concat());
                self.add_capsule(limb.root, 0.025, end, 0.025);
            } else {
                self.add_capsule(limb.root, limb.radius.max(0.018), end, radius.max(0.014));
            }
            limb.root = end;
            limb.radius = radius;
        }
        limb
    }

    fn add_extremity(&mut self, vary: &mut Variation, mut end: Limb) {
        if vary.genus.happens(0.45) {
            let radius = end.radius * vary.positive(1.5, 0.3, 0.1);
            let angle = end.angle + vary.normal(0.0, 1.0, end.flexibility);
            let snout = end
                .root
                .moved(end.length * vary.positive(0.25, 0.4, 0.12), angle, 0.0);
            self.add_capsule(
                end.root,
                radius,
                snout,
                radius * vary.positive(0.65, 0.3, 0.1),
            );
            end.radius = 0.6 * radius;
        }
        let has_one_finger = vary.has(0.25);
        if vary.genus.happens(0.35) {
            let count = 1 + vary.genus.below(4);
            let gap = vary.positive(0.6, 0.4, 0.15);
            let first = end.angle + vary.normal(0.0, 0.6, 0.1) - gap * (count - 1) as f64 / 2.0;
            for i in 0..count {
                let finger = Limb {
                    angle: first + gap * i as f64,
                    splay: vary.normal(0.0, 0.4, 0.1),
                    length: end.length * vary.positive(0.35, 0.4, 0.15),
                    radius: 0.6 * end.radius,
                    is_finger: true,
                    ..end
                };
                self.add_limb(vary, finger, i == 0 || !has_one_finger);
            }
        }
    }
}
