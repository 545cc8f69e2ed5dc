//! A query's main contour in each mirror and direction, with its parts.

use super::code_block::CodeBlock;
use super::codebook::CODEBOOK;
use super::compact_outline::{CompactOutline, VERTEX_STEP, decode};
use super::fast_log::fast_ln;
use super::parts::{Part, parts, query_arcs};
use super::{elastic, rigid};
use fearless_simd::dispatch;
use num_complex::Complex32;
use rayon::prelude::*;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Frame, FramedShape, Orientation, Polyline, Similarity, StandardContour};

/// A curve prepared to be laid on others.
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

pub struct QueryVariant {
    /// From the curve's coordinates to the query's own.
    pub restore: Similarity,
    pub curve: Polyline,
    pub piece: Piece,
    pub parts: Vec<Part>,
    pub blocks: Vec<CodeBlock>,
    /// For each part, the radius of its cell: how near another must come to be a surprise.
    pub radii: Vec<f32>,
}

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
        let (curve, arcs) = (
            Polyline::new(&decode(&vertices, closed)),
            query_arcs(closed),
        );
        let variant = |&(reflected, reversed): &(bool, bool)| {
            let curve = curve.oriented(Orientation {
                reversed,
                reflected,
            });
            let parts = parts(&curve, &arcs);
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

/// How surprising it is that two codes are this close, if others come within `radius`: the log of a
/// chance probability function with a power-law tail, up to a factor.
#[inline]
pub fn surprise(distance: u16, radius: f32) -> f32 {
    /// Rounding alone moves a code about this far.
    const NOISE: f32 = 5.0;
    fast_ln((radius + NOISE) / (f32::from(distance) + NOISE))
}
