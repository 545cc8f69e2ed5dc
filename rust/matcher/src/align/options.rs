//! The options of an alignment.

use crate::syntactic::{Search, Weights};

/// How two outlines are to be aligned. The default is the paper's weights and the filtered search.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub weights: Weights,
    pub search: Search,
    /// Whether the first shape is mirrored, if a search has settled that already.
    pub mirrored: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            weights: Weights::default(),
            search: Search::Filtered,
            mirrored: None,
        }
    }
}
