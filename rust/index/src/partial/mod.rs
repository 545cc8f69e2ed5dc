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
mod outline;
mod pair;
mod parts;
mod postings;
mod probe;
mod query;
mod rigid;
mod screen;
mod search;
mod votes;

pub(crate) use postings::{Postings, PostingsBuilder, shape_outlines};
pub use query::PartialQuery;
pub use search::{Placement, part_codes, place};

#[macro_export]
macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static V: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| {
            std::env::var($name).map_or($default as f32, |v| v.parse().unwrap())
        });
        *V
    }};
}
