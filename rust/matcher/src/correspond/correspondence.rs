//! Steps.

use super::arrangement::Arrangement;
use super::cpf_tables::PreparedParts;
use super::greedy_selection::select;
use super::null_matches::{close_slivers, reach_ends};
use super::pair_scores::{Measure, PairScores};
use super::stretch::Stretch;
use shapekin_geometry::PoseLimits;

/// The parts' support for a mirror image counts this many times the misfit of its layout. With
/// less, pieces that were moved about choose the mirror; with more, noise on a symmetric outline
/// does.
const SUPPORT_WEIGHT: f64 = 2.0;

/// By this much a mirror image must win, so that rounding does not mirror a symmetric shape.
const MIRROR_MARGIN: f64 = 0.005;

/// Stretches of the two shapes that correspond, start to start. One is None in a null match.
#[derive(Clone, Copy, Debug)]
pub struct PartPair {
    pub a: Option<Stretch>,
    pub b: Option<Stretch>,
    pub chance: f64,
}

pub struct Correspondence {
    /// Best first, then the null matches. Together they cover both shapes once.
    pub pairs: Vec<PartPair>,
    pub reflected: bool,
}

/// `reflected`, if given, settles the mirror image whatever `limits` allow.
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
    reach_ends(
        matches.iter_mut().map(|m| [&mut m.a, &mut m.b]).collect(),
        a,
        b,
    );
    reach_ends(
        matches.iter_mut().map(|m| [&mut m.b, &mut m.a]).collect(),
        b,
        a,
    );
    let only_a = close_slivers(matches.iter_mut().map(|m| (&mut m.a, m.distance)), a);
    let only_b = close_slivers(matches.iter_mut().map(|m| (&mut m.b, m.distance)), b);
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
