//! Animals: a bent body with legs, a neck, a tail and other limbs, seen from the side or above.

use super::solid::{Limb, Place, Scene};
use crate::random::{Stream, Variation};
use shapekin_geometry::Point;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// A joint of the spine, which lies in the plane of the side view.
#[derive(Clone, Copy)]
struct Vertebra {
    centre: Point,
    radius: f64,
}

/// Where and how a limb leaves the body.
struct Attachment {
    /// From 0 at the tail to 1 at the head.
    along: f64,
    angle: f64,
    splay: f64,
    is_paired: bool,
}

pub fn draw(vary: &mut Variation) -> Vec<Point> {
    let is_from_above = vary.genus.happens(0.3);
    let camera_shake = match vary.genus.share() {
        ..0.25 => 0.75,
        ..0.55 => 0.25,
        _ => 0.06,
    };
    let shake = vary.instance.offset() * camera_shake;
    let mut scene = if is_from_above {
        Scene::new(0.0, FRAC_PI_2 + 0.5 * shake.im)
    } else {
        Scene::new(shake.re, 0.7 * shake.im)
    };
    let flexibility = vary.genus.log_between(0.06, 0.35);
    let spine = add_body(&mut scene, vary, flexibility);

    let has_legs = !is_from_above && vary.genus.happens(0.55);
    let typical_length = vary.positive(0.8, 0.35, 0.08);
    let typical_thickness = vary.positive(0.385, 0.35, 0.1);
    for number in 0..=vary.genus.below(6) {
        let is_leg = has_legs && number < 2;
        let attachment = Attachment::choose(&mut vary.genus, number, is_leg, is_from_above);
        let base = vertebra_at(&spine, vary.normal(attachment.along, 0.1, 0.035));
        let spread = if is_leg { 0.13 } else { 0.42 };
        let limb = Limb {
            root: Place {
                side: base.centre,
                depth: 0.0,
            },
            angle: vary.normal(attachment.angle, spread, 0.0),
            splay: attachment.splay,
            side: 1.0,
            length: typical_length * vary.positive(1.0, spread, 0.1) + 0.6 * base.radius,
            radius: base.radius * typical_thickness * vary.positive(1.0, spread, 0.1),
            flexibility,
            is_finger: false,
        };
        let is_lost = vary.has(0.12) | vary.instance.happens(0.04 * vary.looseness);
        let is_present = number < 2 || !is_lost;
        if attachment.is_paired {
            let on_side = |side: f64| Limb {
                root: Place {
                    depth: side * base.radius / 2.0,
                    ..limb.root
                },
                side,
                ..limb
            };
            // Twins share their build, and are posed apart.
            let mut twin = vary.clone();
            scene.add_limb(&mut twin, on_side(-1.0), is_present);
            vary.instance = twin.instance;
            scene.add_limb(vary, on_side(1.0), is_present);
        } else {
            scene.add_limb(vary, limb, is_present);
        }
    }
    scene.silhouette.outline(&mut vary.instance)
}

fn add_body(scene: &mut Scene, vary: &mut Variation, flexibility: f64) -> Vec<Vertebra> {
    let bones = 1 + vary.genus.below(3);
    let bone_length = vary.positive(1.3, 0.35, 0.08) / bones as f64;
    let girth = vary.positive(0.27, 0.5, 0.1);
    let mut spine = vec![Vertebra {
        centre: Point::ZERO,
        radius: girth * vary.positive(1.0, 0.35, 0.1),
    }];
    let mut angle = 0.0;
    for bone in 0..bones {
        angle += vary.normal(0.0, 0.25, flexibility / 2.0);
        let last = spine[bone];
        let next = Vertebra {
            centre: last.centre
                + Point::from_polar(bone_length * vary.positive(1.0, 0.25, 0.08), angle),
            radius: girth * vary.positive(1.0, 0.35, 0.1),
        };
        let place = |side: Point| Place { side, depth: 0.0 };
        scene.add_capsule(
            place(last.centre),
            last.radius,
            place(next.centre),
            next.radius,
        );
        spine.push(next);
    }
    spine
}

fn vertebra_at(spine: &[Vertebra], share: f64) -> Vertebra {
    let place = share.clamp(0.0, 0.999) * (spine.len() - 1) as f64;
    let before = spine[place as usize];
    let after = spine[place as usize + 1];
    Vertebra {
        centre: before.centre + (after.centre - before.centre) * place.fract(),
        radius: before.radius + (after.radius - before.radius) * place.fract(),
    }
}

impl Attachment {
    /// The first two limbs may be pairs of legs, the third is a neck, and the fourth a tail.
    fn choose(genus: &mut Stream, number: usize, is_leg: bool, is_from_above: bool) -> Self {
        let is_paired = genus.happens(if is_from_above { 0.8 } else { 0.3 });
        let single = |along: f64, angle: f64| Self {
            along,
            angle,
            splay: 0.0,
            is_paired: false,
        };
        let pair = |along: f64, angle: f64, splay: f64| Self {
            along,
            angle,
            splay,
            is_paired: true,
        };
        if is_leg {
            pair(number as f64, -FRAC_PI_2, 0.08)
        } else if number == 2 || (number == 0 && !is_paired) {
            single(1.0, if is_from_above { 0.0 } else { 0.6 })
        } else if number == 3 {
            single(0.0, PI)
        } else if !is_paired {
            single(genus.share(), TAU * genus.share())
        } else if is_from_above {
            pair(
                genus.share(),
                PI * genus.below(2) as f64,
                genus.between(0.4, 1.5),
            )
        } else {
            pair(genus.share(), TAU * genus.share(), 0.4)
        }
    }
}
