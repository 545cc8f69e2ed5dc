//! The recipes, one for each family of shapes.

mod artefact;
mod creature;
mod glyph;
mod leaf;
mod polygons;
mod solid;

pub use glyph::stroke;

use crate::random::{Stream, Variation};
use shapekin_geometry::Point;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Creature,
    Artefact,
    Leaf,
    Star,
    Blob,
    Glyph,
}

/// How often each family is drawn, relative to the others. A family with more weight is told apart
/// more finely, at the cost of the rest.
const WEIGHTS: [(Family, f64); 6] = [
    (Family::Creature, 3.0),
    (Family::Artefact, 1.5),
    (Family::Leaf, 4.0),
    (Family::Star, 1.0),
    (Family::Blob, 1.0),
    (Family::Glyph, 1.0),
];

/// The share of open curves that are pen strokes for certain. The rest follow [`WEIGHTS`].
const STROKE_SHARE: f64 = 0.3;

impl Family {
    pub fn choose(seed: u64, closed: bool) -> Self {
        let mut random = Stream::new(seed, 0);
        if !closed && random.happens(STROKE_SHARE) {
            return Self::Glyph;
        }
        let mut left = random.share() * WEIGHTS.iter().map(|(_, weight)| weight).sum::<f64>();
        let chosen = WEIGHTS.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.map_or(Self::Glyph, |&(family, _)| family)
    }

    /// A ring of this family, of any size and winding.
    pub fn draw(self, vary: &mut Variation) -> Vec<Point> {
        match self {
            Self::Creature => creature::draw(vary),
            Self::Artefact => artefact::draw(vary),
            Self::Leaf => leaf::draw(vary),
            Self::Star => polygons::star(vary),
            Self::Blob => polygons::blob(vary),
            Self::Glyph => glyph::draw(vary),
        }
    }
}
