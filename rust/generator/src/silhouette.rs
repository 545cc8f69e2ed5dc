//! The outline of a union of polygons, found by painting them and tracing the picture.

use crate::path::{edges, unit};
use crate::random::Stream;
use shapekin_geometry::{Point, convex_hull};
use shapekin_tracing::{AreaLimit, DustLimits, Raster, trace};
use std::f64::consts::{PI, TAU};

/// The bounds of a picture's longer side, in pixels. Smaller loses thin limbs; larger is slow.
const MIN_PIXELS: f64 = 110.0;
const MAX_PIXELS: f64 = 260.0;
/// The value halfway between a blank pixel and a painted one.
const LEVEL: f64 = 127.5;

/// Polygons that may overlap.
#[derive(Default)]
pub struct Silhouette {
    pub polygons: Vec<Vec<Point>>,
}

/// `count` evenly spaced points on the unit circle.
pub fn circle(count: usize) -> impl Iterator<Item = Point> + Clone {
    let step = Point::cis(TAU / count as f64);
    std::iter::successors(Some(Point::ONE), move |z| Some(z * step)).take(count)
}

impl Silhouette {
    pub fn add_hull(&mut self, points: Vec<Point>) {
        self.polygons.push(convex_hull(points));
    }

    /// Adds two discs and all that lies between them.
    pub fn add_capsule(&mut self, from: Point, from_radius: f64, to: Point, to_radius: f64) {
        let corners = if from_radius.max(to_radius) < 0.12 {
            8
        } else {
            24
        };
        let heading = unit(to - from + 1e-6) * Point::cis(PI / 2.0);
        let rim = circle(corners).map(|z| z * heading);
        self.add_hull(
            rim.flat_map(|z| [from + z * from_radius, to + z * to_radius])
                .collect(),
        );
    }

    /// The outer ring of the largest piece, traced at a random size and angle.
    pub fn outline(mut self, random: &mut Stream) -> Vec<Point> {
        let turn = random.direction();
        let pixels = random.between(MIN_PIXELS, MAX_PIXELS);
        let mut low = Point::new(f64::MAX, f64::MAX);
        let mut high = -low;
        for z in self.polygons.iter_mut().flatten() {
            *z *= turn;
            low = Point::new(low.re.min(z.re), low.im.min(z.im));
            high = Point::new(high.re.max(z.re), high.im.max(z.im));
        }
        let scale = pixels / (high - low).re.max((high - low).im);
        let width = pixels as usize + 3;
        let mut picture = vec![0; width * width];
        for polygon in &mut self.polygons {
            polygon.iter_mut().for_each(|z| *z = (*z - low) * scale);
            paint(&mut picture, width, polygon);
        }
        let only_largest = AreaLimit {
            share: 1.0,
            least: 1.0,
            most: f64::INFINITY,
        };
        let dust = DustLimits {
            piece: only_largest,
            hole: only_largest,
        };
        let traced = trace(
            Raster {
                values: &picture,
                width,
            },
            LEVEL,
            LEVEL,
            dust,
        );
        match traced.ok().and_then(|mut traced| traced.objects.pop()) {
            Some(object) => object.rings[0]
                .iter()
                .map(|z| (z / scale + low) / turn)
                .collect(),
            // Polygons that are thinner than a pixel throughout may paint nothing.
            None => circle(64).collect(),
        }
    }
}

/// Fills a polygon by the even-odd rule.
fn paint(picture: &mut [u8], width: usize, polygon: &[Point]) {
    let mut crossings: Vec<(u16, u16)> = Vec::new();
    for (a, b) in edges(polygon) {
        let slope = (b.re - a.re) / (b.im - a.im);
        // Adding 1 before the fraction is cut off gives the next row or column.
        for row in (a.im.min(b.im) + 1.0) as u16..(a.im.max(b.im) + 1.0) as u16 {
            crossings.push((row, (a.re + slope * (f64::from(row) - a.im) + 1.0) as u16));
        }
    }
    crossings.sort_unstable();
    for &[(row, start), (_, stop)] in crossings.as_chunks().0 {
        // A run keeps at least one pixel, so that a thin limb stays joined to its body.
        picture[usize::from(row) * width..][start.into()..stop.max(start + 1).into()].fill(255);
    }
}
