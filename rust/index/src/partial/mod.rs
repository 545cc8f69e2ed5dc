//! Finding shapes that share only a stretch of outline with the query.
//!
//! Each contour is cut into a hundred arcs, its *parts*, and each part has a short *code* that does
//! not depend on pose. A query's parts `probe` the `postings` for parts with like codes, and their
//! `votes` nominate a few shapes. Each of those is then compared with the query as a `pair`, on its
//! own, so that its distance does not depend on what else is stored.

mod code;
mod codebook;
mod curve;
mod elastic;
mod gate;
mod logarithm;
mod outline;
mod pair;
mod parts;
mod poses;
mod postings;
mod probe;
mod query;
mod rigid;
mod screen;
mod search;
mod votes;

pub use pair::{Placement, place};
pub use parts::part_codes;
pub(crate) use postings::{Postings, PostingsBuilder, shape_outlines};
pub use query::PartialQuery;
