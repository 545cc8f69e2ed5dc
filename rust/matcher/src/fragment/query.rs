//! A query's main contour in each mirror and direction, with its parts.

use super::code_block::Block;
use super::codebook::CODEBOOK;
use super::compact_outline::{Outline, VERTEX_STEP, decode};
use super::fast_log::log;
use super::parts::{Part, parts, query_arcs};
use super::{elastic, rigid};
use fearless_simd::dispatch;
use num_complex::Complex32;
use rayon::prelude::*;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Curve, Frame, Framed, Reading, Similarity, Standard};

/// A curve prepared to be laid on others.
pub struct Piece {
    pub(super) features: elastic::Features,
    pub(super) points: Vec<Complex32>,
}

impl Piece {
    pub fn new(curve: &Curve) -> Self {
        Self {
            features: elastic::Features::of_piece(curve),
            points: rigid::points(curve),
        }
    }
}

pub struct Variant {
    /// From the curve's coordinates to the query's own.
    pub restore: Similarity,
    pub curve: Curve,
    pub piece: Piece,
    pub parts: Vec<Part>,
    pub blocks: Vec<Block>,
    /// For each part, the radius of its cell: how near another must come to be a surprise.
    pub radii: Vec<f32>,
}

pub struct PartialQuery {
    pub frame: Frame,
    pub variants: Vec<Variant>,
}

impl PartialQuery {
    pub fn new(framed: &Framed) -> Self {
        let main = Standard::of_main(&framed.shape);
        let Outline {
            vertices,
            closed,
            restore,
        } = Outline::new(&main);
        let restore = Similarity {
            factor: restore.factor / VERTEX_STEP,
            ..restore
        };
        let (curve, arcs) = (Curve::new(&decode(&vertices, closed)), query_arcs(closed));
        let variant = |&(reflected, reversed): &(bool, bool)| {
            let curve = curve.oriented(Reading {
                reversed,
                reflected,
            });
            let parts = parts(&curve, &arcs);
            let mut radii = Vec::with_capacity(parts.len());
            dispatch!(vector_level(), simd => for part in &parts {
                radii.push(CODEBOOK.radius(CODEBOOK.cell(simd, &part.code)));
            });
            Variant {
                restore: Similarity {
                    reflected,
                    ..Similarity::IDENTITY
                }
                .then(&restore),
                piece: Piece::new(&curve),
                blocks: Block::all(&parts.iter().map(|part| part.code).collect::<Vec<_>>()),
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
pub fn gain(distance: u16, radius: f32) -> f32 {
    /// Rounding alone moves a code about this far.
    const NOISE: f32 = 5.0;
    log((radius + NOISE) / (f32::from(distance) + NOISE))
}
