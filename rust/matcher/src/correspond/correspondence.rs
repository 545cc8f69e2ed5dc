//! The steps of a part correspondence: choose the mirror image, select the pairs, and report what
//! is left as null matches.

use super::arrangement::Arrangement;
use super::cpf_tables::PreparedParts;
use super::greedy_selection::select;
use super::null_matches::{absorb_slivers, extend_to_curve_ends};
use super::pair_scores::{Measure, PairScores};
use super::stretch::Stretch;
use shapekin_geometry::PoseLimits;

/// The weight of the parts' support for a mirror image, beside the misfit of its arrangement. With
/// less, pieces that were moved about choose the mirror image; with more, noise on a symmetric
/// outline does.
const SUPPORT_WEIGHT: f64 = 2.0;

/// The mirror image must win by this much, so that rounding does not mirror a symmetric shape.
const MIRROR_MARGIN: f64 = 0.005;

/// A stretch of each shape, which correspond start to start. In a null match, one of them is None.
#[derive(Clone, Copy, Debug)]
pub struct PartPair {
    pub a: Option<Stretch>,
    pub b: Option<Stretch>,
    /// How likely an unrelated part is to come as close. It is 1 for a null match.
    pub chance: f64,
}

/// Which parts of one shape go with which parts of another.
pub struct Correspondence {
    /// The pairs, best first, and then the null matches. Together they cover each shape once.
    pub pairs: Vec<PartPair>,
    /// Whether laying the first shape on the second takes a reflection.
    pub reflected: bool,
}

/// Pairs the parts of two shapes. If `reflected` is given, it settles the mirror image, whatever
/// `limits` allow.
pub fn correspond(
    a: &PreparedParts,
    b: &PreparedParts,
    measure: Measure,
    mut limits: PoseLimits,
    reflected: Option<bool>,
) -> Correspondence {
    limits.mirror |= reflected.is_some();
    let scores = PairScores::new(a, b, measure, limits);
    let (a, b) = (&a.parts, &b.parts);
    let image = |reflected: bool| {
        let arrangement = Arrangement::find(&scores, reflected);
        let misfit = arrangement.map_or(0.0, |arrangement| arrangement.misfit);
        let merit = SUPPORT_WEIGHT * scores.support(reflected) - misfit;
        (merit, reflected, arrangement)
    };
    let (_, reflected, arrangement) = (limits.reflections())
        .filter(|&image| reflected.is_none_or(|fixed| fixed == image))
        .map(image)
        .reduce(|plain, mirrored| {
            if mirrored.0 > plain.0 + MIRROR_MARGIN {
                mirrored
            } else {
                plain
            }
        })
        .expect("one image is always allowed");

    let mut matches = select(&scores, reflected, arrangement);
    extend_to_curve_ends(
        matches.iter_mut().map(|m| [&mut m.a, &mut m.b]).collect(),
        a,
        b,
    );
    extend_to_curve_ends(
        matches.iter_mut().map(|m| [&mut m.b, &mut m.a]).collect(),
        b,
        a,
    );
    let only_a = absorb_slivers(matches.iter_mut().map(|m| (&mut m.a, m.distance)), a);
    let only_b = absorb_slivers(matches.iter_mut().map(|m| (&mut m.b, m.distance)), b);
    let pair = |a, b, log_chance: f32| PartPair {
        a,
        b,
        chance: f64::from(log_chance).exp(),
    };
    let pairs = (matches
        .iter()
        .map(|m| pair(Some(m.a), Some(m.b), m.log_chance)))
    .chain(only_a.into_iter().map(|a| pair(Some(a), None, 0.0)))
    .chain(only_b.into_iter().map(|b| pair(None, Some(b), 0.0)));
    Correspondence {
        pairs: pairs.collect(),
        reflected,
    }
}
