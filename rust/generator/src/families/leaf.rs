//! Leaves: a simple or a palmate blade, with lobes, teeth and a stalk.

use crate::margin::{Teeth, ripple};
use crate::path::evenly_spaced;
use crate::random::Variation;
use shapekin_geometry::Point;
use std::f64::consts::{PI, TAU};

/// The points of a blade before it gets its margin. It starts at its base, and its tip is along x.
const BLADE_POINTS: usize = 192;

pub fn draw(vary: &mut Variation) -> Vec<Point> {
    let is_palmate = vary.genus.happens(0.22);
    let mut ring = evenly_spaced(if is_palmate {
        palmate_blade(vary)
    } else {
        simple_blade(vary)
    });

    let fineness = if is_palmate { 2.0 } else { 1.0 };
    let lobes = Teeth {
        count: vary.positive(11.0, 0.35, 0.08) * fineness,
        height: (vary.positive(0.45, 0.6, 0.15) / fineness).min(1.3),
        lean: vary.normal(0.4, 0.3, 0.1),
        sharpness: vary.normal(-0.2, 0.9, 0.15).tanh(),
        irregularity: vary.positive(0.2, 0.3, 0.0),
        bare_share: vary.normal(0.08, 0.06, 0.03),
        phases: [0.2 * vary.noise(), 0.2 * vary.noise()],
    };
    if vary.has(0.3) {
        lobes.cut(&mut ring, &mut vary.instance);
        ring = evenly_spaced(ring);
    }
    let teeth = Teeth {
        count: vary.positive(48.0, 0.55, 0.12).min(150.0),
        height: vary.positive(0.2, 0.6, 0.18).min(0.7),
        lean: vary.normal(0.6, 0.5, 0.12),
        sharpness: vary.normal(0.3, 0.7, 0.15).tanh(),
        irregularity: vary.positive(0.3, 0.4, 0.0),
        bare_share: vary.normal(0.12, 0.12, 0.04),
        phases: [vary.instance.share(), vary.instance.share()],
    };
    if vary.has(0.6) {
        teeth.cut(&mut ring, &mut vary.instance);
    }
    ripple(
        &mut ring,
        vary.positive(28.0, 0.4, 0.1),
        vary.positive(0.0018, 0.7, 0.25),
        &mut vary.instance,
    );
    ripple(&mut ring, 9.0, 0.005 * vary.looseness, &mut vary.instance);

    let stalk = -Point::from_polar(vary.positive(0.06, 0.8, 0.4), 0.3 * vary.instance.normal());
    if vary.has(0.25) {
        ring[0] = ring[1] + stalk;
        ring.push(ring[ring.len() - 1] + stalk);
    }
    let curl = 0.16 * vary.noise() * vary.genus.log_between(0.5, 2.0);
    ring.iter_mut()
        .for_each(|z| z.im += curl * (z.re - 0.5).powi(2));
    ring
}

/// A blade whose width follows a beta distribution, with a drawn-out tip and a heart-shaped base.
fn simple_blade(vary: &mut Variation) -> Vec<Point> {
    let half_width = vary.positive(0.26, 0.5, 0.085);
    let base_power = vary.positive(0.7, 0.3, 0.09);
    let tip_power = vary.positive(0.8, 0.3, 0.09);
    let tip_length = vary.normal(0.03, 0.09, 0.025).max(0.0);
    let tip_width = vary.positive(0.24, 0.4, 0.15);
    let notch_depth = 8.0 * half_width * vary.normal(-0.02, 0.12, 0.025).max(0.0);
    let skew = vary.normal(0.0, 0.02, 0.025);
    let waist = vary.normal(0.0, 0.06, 0.025);
    let shoulders = vary.normal(0.0, 0.04, 0.02);
    let beta = |along: f64| along.powf(base_power) * (1.0 - along).powf(tip_power);
    let peak = beta(base_power / (base_power + tip_power));
    let point = |i: usize| {
        let along = 0.5 - 0.5 * (TAU * i as f64 / BLADE_POINTS as f64).cos();
        let side = if 2 * i < BLADE_POINTS { -1.0 } else { 1.0 };
        let waves = waist * (TAU * along).cos() + shoulders * (3.0 * PI * along).cos();
        let width = beta(along) / peak * (1.0 + waves);
        let tip = if along > 0.5 {
            tip_length * (-width / tip_width).exp()
        } else {
            0.0
        };
        let notch = notch_depth * width * (1.0 - along).powi(4);
        Point::new(
            along + tip - notch + side * skew * width,
            side * width * half_width,
        )
    };
    (0..BLADE_POINTS).map(point).collect()
}

/// A blade of three to nine lobes that spread from one point, like a maple's.
fn palmate_blade(vary: &mut Variation) -> Vec<Point> {
    let gaps = 2 + 2 * vary.genus.below(4);
    let fan = vary
        .positive(1.33 + 0.13 * gaps as f64, 0.15, 0.05)
        .min(2.5);
    let notch_depth = vary.positive(0.35, 0.5, 0.1).min(0.8);
    let bluntness = vary.positive(1.0, 0.4, 0.1);
    let shortening = vary.positive(0.525, 0.5, 0.15);
    let base_radius = vary.positive(0.6, 0.6, 0.15).min(1.0);
    let lobe = |number: usize| {
        let across = 2.0 * number as f64 / gaps as f64 - 1.0;
        let angle = across * fan + 0.05 * vary.noise();
        (
            angle,
            (0.06 * vary.noise() - shortening * across * across).exp(),
        )
    };
    let lobes: Vec<(f64, f64)> = (0..=gaps).map(lobe).collect();
    let point = |i: usize| {
        let angle = TAU * i as f64 / BLADE_POINTS as f64 - PI;
        let reach = |&(lobe_angle, length): &(f64, f64)| {
            let off_axis = (angle - lobe_angle).abs() * gaps as f64 / fan;
            if off_axis < 1.0 {
                length * (1.0 - notch_depth * off_axis.powf(bluntness))
            } else {
                length * (1.0 - notch_depth) * (0.12 * (1.0 - off_axis)).exp()
            }
        };
        let base = 1.0 - (1.0 - base_radius) * (4.0 * (angle.abs() - PI)).exp();
        Point::from_polar(base * lobes.iter().map(reach).fold(0.0, f64::max), angle)
    };
    (0..BLADE_POINTS).map(point).collect()
}
