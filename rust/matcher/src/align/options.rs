//! Options.

use crate::syntactic::{Search, Weights};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub weights: Weights,
    pub search: Search,
    /// Whether the first shape is mirrored, if that is settled already.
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
