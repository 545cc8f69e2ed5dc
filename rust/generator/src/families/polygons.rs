//! Abstract figures: stars with rotational symmetry, and irregular polygons with rounded corners.

use crate::path::{edges, evenly_spaced, rounded};
use crate::random::Variation;
use shapekin_geometry::{Point, magnitude};
use std::f64::consts::{PI, TAU};

/// Two to nine copies of one sector, which gives regular polygons, stars, crosses and flowers.
pub fn star(vary: &mut Variation) -> Vec<Point> {
    let sectors = 2 + vary.genus.below(7) + usize::from(vary.has(0.3));
    let corners = (1 + vary.genus.below(4)).max(if sectors == 2 { 2 } else { 1 });
    let depth = vary.genus.log_between(0.15, 0.9);
    // Each corner is its share of the way through the sector, and its radius.
    let mut sector = vec![(0.0, 1.0)];
    for corner in 1..corners {
        let share = vary.normal(corner as f64, 0.25, 0.08) / corners as f64;
        sector.push((
            share,
            (-vary.normal(depth, 0.6 * depth, 0.13 * depth + 0.03).abs()).exp(),
        ));
    }
    if vary.genus.happens(0.7) && corners > 1 {
        let squeeze = 0.475 * corners as f64 / (corners - 1) as f64;
        sector.iter_mut().for_each(|(share, _)| *share *= squeeze);
        let mirrored = sector[1..]
            .iter()
            .rev()
            .map(|&(share, radius)| (1.0 - share, radius));
        sector.extend(mirrored.collect::<Vec<_>>());
    }
    let jitter = 0.02 * vary.looseness * vary.genus.share();
    let mut polygon = Vec::new();
    for number in 0..sectors {
        for &(share, radius) in &sector {
            let angle = TAU * (number as f64 + share) / sectors as f64;
            polygon.push(Point::from_polar(radius, angle) + vary.instance.offset() * jitter);
        }
    }

    let bulge_noise = 0.07 * vary.genus.share();
    let bulge = vary.normal(0.0, 0.08, bulge_noise);
    let arc = |(a, b): (Point, Point)| {
        [0.0, 0.25, 0.5, 0.75]
            .map(|share| a + (b - a) * Point::new(share, -4.0 * bulge * share * (1.0 - share)))
    };
    let ring = if vary.has(0.35) {
        rounded(polygon, 3)
    } else {
        rounded(
            edges(&polygon).flat_map(arc).collect(),
            if vary.has(0.25) { 2 } else { 0 },
        )
    };
    if !vary.genus.happens(0.25) {
        return ring;
    }
    let twist = vary.normal(0.0, 0.3, 0.15);
    evenly_spaced(ring)
        .iter()
        .map(|&z| z * Point::cis(twist * magnitude(z)))
        .collect()
}

/// A polygon of 4 to 17 corners, or twice as many with a mirror symmetry, of which some are sharp.
pub fn blob(vary: &mut Variation) -> Vec<Point> {
    let count = 4 + vary.genus.below(14);
    let relief = vary.genus.log_between(0.12, 0.6);
    let is_symmetric = vary.genus.happens(0.4);
    let step = if is_symmetric { PI } else { TAU } / count as f64;
    let sharp_share = vary.genus.share().powi(2);
    let mut polygon = Vec::new();
    for number in 0..count {
        let angle = step * vary.normal(number as f64 + 0.5, 0.3, 0.1);
        let corner = Point::from_polar(vary.positive(1.0, relief, 0.03 + 0.15 * relief), angle);
        polygon.push(corner);
        polygon.extend(vary.genus.happens(sharp_share).then_some(corner));
    }
    if is_symmetric {
        let jitter = 0.02 * vary.looseness;
        let mirrored = polygon
            .iter()
            .rev()
            .map(|z| z.conj() + vary.instance.offset() * jitter);
        polygon.extend(mirrored.collect::<Vec<_>>());
    }
    let aspect = vary.positive(1.4, 0.4, 0.06);
    let stretch = if vary.genus.happens(0.5) {
        aspect
    } else {
        aspect.recip()
    };
    rounded(polygon, 3)
        .iter()
        .map(|z| Point::new(z.re * stretch, z.im))
        .collect()
}
