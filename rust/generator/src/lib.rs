//! Seeded shapes that stand in for "shapes in general" wherever a model needs examples.
//!
//! The shapes come in a hierarchy. A *family* is a recipe, such as that of leaves. A *genus* fixes
//! the recipe's structure, such as the number of lobes. A *class* is a variant of its genus, as one
//! species of oak is, and an *instance* is one specimen of its class. Each level has its own seed.
//!
//! The numbers in the recipes describe distributions, and only have to give a broad and plausible
//! mixture. The vector's weights, the codebook and the chance tables are all made from these
//! shapes, so after any change here, run the scripts in `tools/` again.
//!
//! ```
//! use shapekin_generator::{Lineage, generate};
//!
//! let lineage = Lineage { family: 1, genus: 2, class: 3, instance: 4 };
//! let specimen = generate(lineage, true);
//! let classmate = generate(Lineage { instance: 5, ..lineage }, true);
//! assert!(specimen.area() > 0.0 && specimen.points() != classmate.points());
//! ```

mod deform;
mod families;
mod margin;
mod path;
mod random;
mod silhouette;
mod wear;

pub use random::Lineage;
pub use wear::badly_traced;

use families::Family;
use random::Variation;
use shapekin_geometry::{Contour, Point, dot};

/// The ring or the open curve of a lineage, with a radius of about 1.
pub fn generate(lineage: Lineage, closed: bool) -> Contour {
    let family = Family::choose(lineage.family, closed);
    let mut vary = Variation::new(lineage, family);
    let is_stroke = !closed && family == Family::Glyph;
    let mut points = if is_stroke {
        let stroke = path::standard(families::stroke(&mut vary), false);
        deform::bend(family, &mut vary, stroke)
    } else {
        let ring = path::standard(family.draw(&mut vary), true);
        deform::individualise(family, &mut vary, ring)
    };
    if !closed && !is_stroke {
        points = stretch_of(&points, &mut vary);
    }
    let contour = Contour::new(points, closed);
    let mut points = contour.resample(vary.instance.between(200.0, 700.0) as usize);
    if closed && contour.area() < 0.0 {
        points.reverse();
    }
    Contour::new(points, closed)
}

/// An open stretch of a ring. It is about the same stretch for every instance of a class.
fn stretch_of(ring: &[Point], vary: &mut Variation) -> Vec<Point> {
    let heading = vary.class.direction();
    let extent = |&i: &usize| dot(heading, ring[i]);
    let landmark = (0..ring.len()).max_by(|a, b| extent(a).total_cmp(&extent(b)));
    let contour = Contour::new(ring.to_vec(), true);
    let length = vary.class.log_between(0.15, 0.8) * (0.04 * vary.noise()).exp();
    let start = landmark.unwrap_or(0) as f64 / ring.len() as f64
        + length * (0.02 * vary.noise() - vary.class.share());
    path::shares(path::POINTS)
        .map(|share| contour.at(start + length.min(0.95) * share))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lineage_gives_a_finite_contour_of_its_own() {
        let mut lengths = Vec::new();
        for seed in 0..600 {
            let lineage = Lineage {
                family: seed,
                genus: seed,
                class: seed,
                instance: seed,
            };
            let contour = generate(lineage, seed % 3 > 0);
            assert_eq!(contour.points(), generate(lineage, seed % 3 > 0).points());
            for contour in [&contour, &badly_traced(&contour, seed)] {
                assert!(contour.length() > 0.1 && contour.length() < 1e3, "{seed}");
                lengths.push(contour.length().to_bits());
            }
        }
        lengths.sort_unstable();
        lengths.dedup();
        assert_eq!(lengths.len(), 1200);
    }
}
