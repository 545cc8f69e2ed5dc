//! Rigid things: turned pots and fruit, or stacks of boxes, with handles, stems and wheels.

use super::solid::{Limb, Place, Scene};
use crate::path::shares;
use crate::random::Variation;
use crate::silhouette::circle;
use shapekin_geometry::Point;
use std::f64::consts::{FRAC_PI_2, PI};

/// The size of a body that stands on the origin.
struct Body {
    half_width: f64,
    height: f64,
}

pub fn draw(vary: &mut Variation) -> Vec<Point> {
    let camera_shake = match vary.genus.share() {
        ..0.375 => 0.8,
        ..0.75 => 0.25,
        _ => 0.05,
    };
    let shake = vary.instance.offset() * camera_shake;
    let mut scene = Scene::new(
        vary.normal(0.0, 0.2, 0.0) + 1.3 * shake.re,
        vary.normal(0.0, 0.15, 0.0) + 0.7 * shake.im,
    );
    let body = if vary.genus.happens(0.35) {
        add_boxes(&mut scene, vary)
    } else {
        add_turned_body(&mut scene, vary)
    };
    if vary.has(0.25) {
        add_handle(&mut scene, vary, &body);
    }
    let stem = Limb {
        root: Place::new(0.0, 0.95 * body.height, 0.0),
        angle: FRAC_PI_2,
        splay: 0.0,
        side: 1.0,
        length: vary.positive(0.4, 0.7, 0.2),
        radius: vary.positive(0.06, 0.6, 0.15),
        flexibility: 0.25,
        is_finger: false,
    };
    let has_stem = vary.has(0.45);
    scene.add_limb(vary, stem, has_stem);
    scene.silhouette.outline(&mut vary.instance)
}

fn add_boxes(scene: &mut Scene, vary: &mut Variation) -> Body {
    const SIDES: [f64; 2] = [-1.0, 1.0];
    let half_width = vary.positive(1.0, 0.35, 0.06);
    let half_depth = vary.positive(0.5, 0.3, 0.06);
    let mut floor = 0.0;
    for number in 0..2 + vary.genus.below(3) {
        let mut middle = 0.0;
        let mut reach = half_width;
        if number > 0 {
            middle = half_width * vary.normal(0.0, 0.35, 0.06);
            reach *= vary.positive(0.45, 0.5, 0.1);
        }
        let height = vary.positive(0.35, 0.5, 0.1);
        let top_reach = reach * vary.positive(0.85, 0.2, 0.05);
        let depth = half_depth * vary.positive(0.9, 0.2, 0.05);
        let rounding = reach.min(height) * vary.genus.between(0.0, 0.4);
        let mut points = Vec::new();
        for (reach, y) in [(reach, floor), (top_reach, floor + height)] {
            for x in SIDES.map(|side| middle + side * (reach - rounding)) {
                for z in SIDES.map(|side| side * (depth - rounding)) {
                    let corner = scene.project(Place::new(x, y, z));
                    points.extend(circle(8).map(|rim| corner + rim * rounding));
                }
            }
        }
        scene.silhouette.add_hull(points);
        if vary.genus.happens(0.6) {
            floor += 0.9 * height;
        }
    }
    if vary.genus.happens(0.5) {
        let radius = vary.positive(0.2, 0.25, 0.06);
        let axle = half_width * vary.positive(0.6, 0.15, 0.04);
        for x in SIDES.map(|side| side * axle) {
            for z in SIDES.map(|side| side * half_depth) {
                let faces = |rim: Point| {
                    [z, 0.7 * z].map(|depth| Place {
                        side: x + rim * radius,
                        depth,
                    })
                };
                scene.add_hull(circle(16).flat_map(faces));
            }
        }
    }
    Body {
        half_width,
        height: floor,
    }
}

/// Adds a solid of revolution, whose profile is a few waves and perhaps a shoulder.
fn add_turned_body(scene: &mut Scene, vary: &mut Variation) -> Body {
    const SLICES: usize = 17;
    let is_round = vary.genus.happens(0.5);
    let girth = vary.positive(0.6, 0.3, 0.05);
    let height = if is_round {
        girth * vary.positive(2.2, 0.3, 0.05)
    } else {
        vary.positive(1.8, 0.5, 0.07)
    };
    let relief = if is_round { 0.22 } else { 0.4 };
    let waves = [1.0, 2.0, 3.0, 4.0, 5.0]
        .map(|order| (order, vary.normal(0.0, relief / (0.4 + 0.6 * order), 0.03)));
    let end_power = vary.positive(0.45, 0.25, 0.05);
    let shoulder_size = if vary.genus.happens(0.5) {
        vary.normal(0.0, 0.5, 0.08)
    } else {
        0.0
    };
    let shoulder_level = vary.genus.share() + vary.normal(0.0, 0.05, 0.02);
    let radius_at = |level: f64| {
        let wavy: f64 = waves
            .iter()
            .map(|(order, size)| size * (PI * order * level).cos())
            .sum();
        let ends = if is_round {
            (4.0 * level * (1.0 - level)).powf(end_power)
        } else {
            1.0
        };
        girth * ends * (wavy + shoulder_size * (14.0 * (level - shoulder_level)).tanh()).exp()
    };
    let slice = |share: f64| -> Vec<Place> {
        let level = if is_round {
            0.5 - 0.499 * (PI * share).cos()
        } else {
            share
        };
        let radius = radius_at(level);
        circle(24)
            .map(|rim| Place::new(radius * rim.re, level * height, radius * rim.im))
            .collect()
    };
    for pair in shares(SLICES).map(slice).collect::<Vec<_>>().windows(2) {
        scene.add_hull(pair.concat());
    }
    Body {
        half_width: radius_at(0.5),
        height,
    }
}

fn add_handle(scene: &mut Scene, vary: &mut Variation, body: &Body) {
    let half_height = vary.positive(0.3, 0.3, 0.08) * body.height.max(0.8);
    let reach = half_height * vary.positive(1.3, 0.3, 0.08);
    let radius = vary.positive(0.06, 0.4, 0.1);
    let level = body.height * vary.normal(0.55, 0.12, 0.04);
    let on_arc = |share: f64| {
        let angle = PI * share;
        Place::new(
            0.8 * body.half_width + reach * angle.sin(),
            level + half_height * angle.cos(),
            0.0,
        )
    };
    for pair in shares(9).map(on_arc).collect::<Vec<_>>().windows(2) {
        scene.add_capsule(pair[0], radius, pair[1], radius);
    }
}
