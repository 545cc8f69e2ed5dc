//! Finding shapes that share only a stretch of outline with the query.
//!
//! Each contour is cut into a hundred arcs, its *parts*, and each part has a short *code* that does
//! not depend on pose. A query's parts `probe` the `postings` for parts with like codes, and their
//! `votes` nominate a few shapes. Each of those is then compared with the query as a `pair`, on its
//! own, so that its distance does not depend on what else is stored.

mod pose_filter;
mod probe;
mod search;
mod voting;
