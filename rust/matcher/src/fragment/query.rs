//! A query for the partial distance: its main contour in each orientation, with its parts.

use super::code_block::CodeBlock;
use super::codebook::CODEBOOK;
use super::compact_outline::{CompactOutline, VERTEX_STEP, decode};
use super::fast_log::fast_ln;
use super::parts::{Part, parts, query_spans};
use super::{elastic, rigid};
use fearless_simd::dispatch;
use num_complex::Complex32;
use rayon::prelude::*;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Frame, FramedShape, Orientation, Polyline, Similarity, StandardContour};

/// What the elastic and the rigid misfit need of a curve in order to lay it on a host.
pub struct Piece {
    pub(super) features: elastic::ElasticFeatures,
    pub(super) points: Vec<Complex32>,
}

impl Piece {
    pub fn new(curve: &Polyline) -> Self {
        Self {
            features: elastic::ElasticFeatures::of_piece(curve),
            points: rigid::points(curve),
        }
    }
}

/// The query in one orientation.
pub struct QueryVariant {
    /// The map from the curve's coordinates to the query's own.
    pub restore: Similarity,
    pub curve: Polyline,
    pub piece: Piece,
    pub parts: Vec<Part>,
    /// The codes of the parts, laid out for comparison.
    pub blocks: Vec<CodeBlock>,
    /// For each part, the radius of its cell in the codebook. Another part must come nearer than
    /// that to be surprising.
    pub radii: Vec<f32>,
}

/// A shape prepared once for partial distances to any number of others. A ring has two variants,
/// and an open curve four.
pub struct PartialQuery {
    pub frame: Frame,
    pub variants: Vec<QueryVariant>,
}

impl PartialQuery {
    pub fn new(framed: &FramedShape) -> Self {
        let main = StandardContour::of_main(&framed.shape);
        let CompactOutline {
            vertices,
            closed,
            restore,
        } = CompactOutline::new(&main);
        let restore = Similarity {
            factor: restore.factor / VERTEX_STEP,
            ..restore
        };
        let (curve, spans) = (
            Polyline::new(&decode(&vertices, closed)),
            query_spans(closed),
        );
        let variant = |&(reflected, reversed): &(bool, bool)| {
            let curve = curve.oriented(Orientation {
                reversed,
                reflected,
            });
            let parts = parts(&curve, &spans);
            let mut radii = Vec::with_capacity(parts.len());
            dispatch!(vector_level(), simd => for part in &parts {
                radii.push(CODEBOOK.radius(CODEBOOK.cell(simd, &part.code)));
            });
            QueryVariant {
                restore: Similarity {
                    reflected,
                    ..Similarity::IDENTITY
                }
                .then(&restore),
                piece: Piece::new(&curve),
                blocks: CodeBlock::all(&parts.iter().map(|part| part.code).collect::<Vec<_>>()),
                curve,
                parts,
                radii,
            }
        };
        // A ring keeps its winding, so it runs backwards exactly when it is reflected.
        let forms = [(false, false), (true, true), (false, true), (true, false)];
        let variants = forms[..if closed { 2 } else { 4 }]
            .par_iter()
            .map(variant)
            .collect();
        Self {
            frame: framed.frame(&main),
            variants,
        }
    }
}

/// How surprising it is that two codes are within `distance`, if unrelated codes come within
/// `radius`. Up to a factor and an offset, it is the negative logarithm of a chance probability
/// function that falls as a power of the distance.
#[inline]
pub fn surprise(distance: u16, radius: f32) -> f32 {
    /// Rounding alone moves a code about this far.
    const NOISE: f32 = 5.0;
    fast_ln((radius + NOISE) / (f32::from(distance) + NOISE))
}
