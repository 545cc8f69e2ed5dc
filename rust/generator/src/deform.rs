//! How the instances of a class differ beyond their recipe's parameters.

use crate::families::Family;
use crate::margin::{Teeth, ripple};
use crate::path::{POINTS, evenly_spaced, normals, standard, unit};
use crate::random::{Stream, Variation};
use crate::silhouette::Silhouette;
use shapekin_geometry::{Point, blurred, cross, dot, magnitude};

/// Deforms a standard ring into one instance. Leaves are only bent, since the fine detail of their
/// margins is what tells them apart.
pub fn individualise(family: Family, vary: &mut Variation, mut ring: Vec<Point>) -> Vec<Point> {
    if family == Family::Leaf {
        return blurred(
            &bend(family, vary, ring),
            true,
            vary.instance.below(2) * vary.instance.below(3),
        );
    }
    if vary.instance.happens(0.5) {
        let strength = vary.looseness * if family == Family::Artefact { 0.4 } else { 0.8 };
        for _ in 0..=vary.instance.below(4) {
            move_part(&mut ring, strength, &mut vary.instance);
        }
    }
    if vary.instance.happens(0.2) {
        ring = thickened(ring, 0.03 * vary.noise(), &mut vary.instance);
    }
    let mut ring = bend(family, vary, ring);
    if vary.has(0.1) {
        let count = vary.positive(40.0, 0.5, 0.15).min(100.0);
        let height = vary.positive(0.3, 0.5, 0.2).min(0.8);
        let bare_share = vary.genus.between(0.0, 0.5);
        let phases = [vary.instance.share(), vary.instance.share()];
        let teeth = Teeth {
            count,
            height,
            lean: 0.0,
            sharpness: 0.0,
            irregularity: 0.4,
            bare_share,
            phases,
        };
        teeth.cut(&mut ring, &mut vary.instance);
    }
    let random = &mut vary.instance;
    if random.happens(if family == Family::Star { 0.45 } else { 0.15 }) {
        if random.happens(0.35) {
            add_stray_teeth(&mut ring, random);
        } else {
            add_slits(&mut ring, random);
        }
    }
    if random.happens(0.05) {
        cut_off_side(&mut ring, random);
    }
    if random.happens(0.4) {
        ripple(
            &mut ring,
            random.log_between(20.0, 120.0),
            random.log_between(0.002, 0.012),
            random,
        );
    }
    blurred(&ring, true, random.below(2) * random.below(4))
}

/// Warps points at two scales, and stretches them as a tilted view would.
pub fn bend(family: Family, vary: &mut Variation, mut points: Vec<Point>) -> Vec<Point> {
    let softness = vary.looseness
        * match family {
            Family::Leaf | Family::Artefact => 0.35,
            Family::Star => 0.5,
            Family::Creature | Family::Blob | Family::Glyph => 1.0,
        };
    warp(
        &mut points,
        0.06 * softness * vary.unevenness(),
        0.6,
        &mut vary.instance,
    );
    warp(
        &mut points,
        0.02 * softness * vary.unevenness(),
        0.2,
        &mut vary.instance,
    );
    let strength = match (vary.instance.happens(0.35), family) {
        (false, _) => 0.04 * softness,
        (true, Family::Leaf) => 0.06,
        (true, _) => 0.15,
    };
    let stretch = vary.instance.offset() * strength;
    let stretch = stretch / (2.5 * magnitude(stretch)).max(1.0);
    points.iter_mut().for_each(|z| *z += stretch * z.conj());
    points
}

/// Pulls a few patches of about this width, each by about `strength`.
fn warp(points: &mut [Point], strength: f64, width: f64, random: &mut Stream) {
    let falloff = (6.0 * width * width).recip();
    for _ in 0..5 {
        let centre = points[random.below(points.len())];
        let pull = random.offset() * strength;
        for z in points.iter_mut() {
            *z += pull * (1.0 + (*z - centre).norm_sqr() * falloff).recip().powi(3);
        }
    }
}

/// Looks for a neck, and turns, resizes or nearly removes the part beyond it.
fn move_part(ring: &mut Vec<Point>, strength: f64, random: &mut Stream) {
    let step = magnitude(ring[1] - ring[0]);
    let at = |i: usize| ring[i % POINTS];
    // A part must be at least this many times as long round as its neck is wide.
    let mut best_prominence = 1.6;
    let mut best = None;
    for _ in 0..14 {
        let start = random.below(POINTS);
        let count = (POINTS as f64 * random.log_between(0.05, 0.4)) as usize;
        let neck = at(start + count) - at(start);
        let prominence = count as f64 * step / (magnitude(neck) + 0.15);
        if prominence > best_prominence && cross(at(start + count / 2) - at(start), neck) > 0.0 {
            best_prominence = prominence;
            best = Some(start..start + count);
        }
    }
    let Some(part) = best else { return };
    let joint = (at(part.start) + at(part.end)) / 2.0;
    let axis = part.clone().map(at).sum::<Point>() / part.len() as f64 - joint;
    let length = magnitude(axis) + 1e-3;
    let slenderness = (length / (magnitude(at(part.start) - joint) + 1e-3)).min(1.0);
    let angle = 0.45 * strength * slenderness * random.normal();
    let widening = (0.3 * strength * random.normal()).exp();
    let is_lost = random.happens(0.12) && part.len() < POINTS / 5;
    let lengthening = if is_lost {
        0.2
    } else {
        (0.25 * strength * random.normal()).exp()
    };
    let heading = unit(axis);
    for i in part.clone() {
        let z = &mut ring[i % POINTS];
        let local = (*z - joint) * heading.conj();
        let along = (local.re / length).clamp(0.0, 1.3);
        let resized = Point::new(
            local.re * lengthening,
            local.im * (1.0 + (widening - 1.0) * along),
        );
        let blend = (5.0 * (i - part.start).min(part.end - i) as f64 / part.len() as f64).min(1.0);
        *z += (joint + heading * resized * Point::cis(angle * along) - *z) * blend;
    }
    *ring = evenly_spaced(std::mem::take(ring));
}

/// Grows a ring by `amount`, or shrinks it by less, so that thin parts survive.
fn thickened(ring: Vec<Point>, amount: f64, random: &mut Stream) -> Vec<Point> {
    let offset = if amount < 0.0 { 0.4 * amount } else { amount };
    let moved = ring
        .iter()
        .zip(normals(&ring))
        .map(|(z, normal)| z + normal * offset);
    let mut polygons = vec![moved.collect()];
    polygons.extend((amount > 0.0).then_some(ring));
    standard(Silhouette { polygons }.outline(random), true)
}

/// Adds teeth that this instance has and its classmates lack.
fn add_stray_teeth(ring: &mut [Point], random: &mut Stream) {
    let teeth = Teeth {
        count: random.log_between(15.0, 70.0),
        height: random.log_between(0.1, 0.7),
        lean: 0.0,
        sharpness: random.between(-1.0, 1.0),
        irregularity: random.between(0.0, 0.5),
        bare_share: -1.0,
        phases: [random.share(), random.share()],
    };
    teeth.cut(ring, random);
}

/// Cuts narrow slits into a ring, or now and then draws spikes out of it.
fn add_slits(ring: &mut [Point], random: &mut Stream) {
    let count = if random.happens(0.5) {
        1 + random.below(3)
    } else {
        3 + random.below(8)
    };
    let first = random.below(POINTS);
    let half_width = random.log_between(0.015, 0.09);
    let depth = random.log_between(0.15, 0.8);
    let is_regular = random.happens(0.5);
    let are_spikes = random.happens(0.15);
    let normals = normals(ring);
    for slit in 0..count {
        let at = if is_regular {
            (first + slit * POINTS / count) % POINTS
        } else {
            random.below(POINTS)
        };
        let mouth = ring[at];
        let heading = if are_spikes {
            normals[at] * 0.6
        } else if is_regular && dot(normals[at], unit(mouth)) > 0.3 {
            -unit(mouth)
        } else {
            -normals[at]
        };
        let to_local = unit(heading).conj();
        let room = ring
            .iter()
            .map(|z| (z - mouth) * to_local)
            .filter(|z| z.re > 0.08 && z.im.abs() < half_width + 0.05)
            .fold(f64::MAX, |room, z| room.min(z.re));
        let is_within =
            |&ahead: &usize| magnitude(ring[(at + ahead + 1) % POINTS] - mouth) < half_width;
        let reach = (1..12).take_while(is_within).count();
        for i in at + POINTS - reach..=at + POINTS + reach.max(1) {
            ring[i % POINTS] += heading * depth.min(0.75 * room);
        }
    }
}

/// Flattens all that lies beyond a straight line.
fn cut_off_side(ring: &mut [Point], random: &mut Stream) {
    let heading = random.direction();
    let extent = ring.iter().map(|&z| dot(heading, z)).fold(0.0, f64::max);
    let limit = extent * random.between(0.55, 0.9);
    ring.iter_mut()
        .for_each(|z| *z -= heading * (dot(heading, *z) - limit).max(0.0));
}
