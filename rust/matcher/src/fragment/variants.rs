//! A query's parts in each of its orientations, with which the index is probed.

use super::fast_log::fast_ln;
use super::parts::{Part, parts, query_spans};
use super::query::{Lead, PartialQuery};
use rayon::prelude::*;
use shapekin_geometry::{Orientation, Polyline, Similarity};

/// One contour of the query in one orientation. A ring has two variants, and an open curve four.
pub struct QueryVariant {
    /// The map from the curve's coordinates to the query's own.
    pub restore: Similarity,
    pub curve: Polyline,
    pub parts: Vec<Part>,
}

impl QueryVariant {
    /// The variants of all of a query's leads.
    pub fn all(query: &PartialQuery) -> Vec<Self> {
        // A ring keeps its winding, so it runs backwards exactly when it is reflected.
        let forms = [(false, false), (true, true), (false, true), (true, false)];
        let forms = &forms[..if query.frame.closed != 0 { 2 } else { 4 }];
        let orientations = forms.par_iter().map(|&(reflected, reversed)| Orientation {
            reversed,
            reflected,
        });
        let of_lead = |lead| {
            orientations
                .clone()
                .map(move |orientation| Self::new(lead, orientation))
        };
        query.leads.par_iter().flat_map(of_lead).collect()
    }

    fn new(lead: &Lead, orientation: Orientation) -> Self {
        let curve = lead.curve.line.oriented(orientation);
        let parts = parts(&curve, &query_spans(curve.closed));
        Self {
            restore: orientation.mirror().then(&lead.curve.restore),
            curve,
            parts,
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
