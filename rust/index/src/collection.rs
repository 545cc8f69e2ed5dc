//! A list of segments that is searched as one, and what the two searches have in common.
//!
//! A shape's *position* counts through the segments in order, removed shapes included. Positions
//! hold only within one collection, whereas a shape's row in the catalog is permanent.

use crate::segment::Segment;
use shapekin_geometry::PoseLimits;
use std::sync::Arc;

/// The number of shapes for which the effort of each search is set.
pub(crate) const TYPICAL_SIZE: f64 = 1e5;

/// The factor by which to search harder in a large collection, where more shapes look alike to the
/// index.
pub(crate) fn large_collection_factor(shapes: usize) -> f64 {
    (shapes as f64 / TYPICAL_SIZE).max(1.0).sqrt()
}

/// The segments that a search reads.
pub struct Collection {
    pub(crate) segments: Vec<Arc<Segment>>,
    /// The position of each segment's first shape, and then the total.
    pub(crate) starts: Vec<usize>,
}

/// What a search is to return.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The most hits to return.
    pub count: usize,
    pub max_distance: f32,
    /// Whether to compare the query with every shape, and not only with those that the index
    /// nominates.
    pub exact: bool,
    pub limits: PoseLimits,
    /// For each position, whether its shape may be returned. None allows all.
    pub allowed: Option<&'a [bool]>,
}

/// A stored shape and its distance from a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub position: usize,
    pub distance: f32,
    pub mirrored: bool,
}

impl Request<'_> {
    #[inline]
    pub(crate) fn allows(&self, position: usize) -> bool {
        self.allowed.is_none_or(|allowed| allowed[position])
    }

    /// Keeps the hits that were asked for, sorted with the nearest first and ties in order of
    /// position. `found` gives the hit of an item.
    pub(crate) fn keep_best<T>(&self, items: &mut Vec<T>, found: impl Fn(&T) -> Hit) {
        let rank = |item: &T| (found(item).distance.to_bits(), found(item).position);
        items.retain(|item| found(item).distance <= self.max_distance.min(f32::MAX));
        if items.len() > self.count {
            items.select_nth_unstable_by_key(self.count, rank);
            items.truncate(self.count);
        }
        items.sort_unstable_by_key(rank);
    }
}

impl Collection {
    pub fn new(segments: Vec<Arc<Segment>>) -> Self {
        let mut starts = vec![0];
        for segment in &segments {
            starts.push(starts[starts.len() - 1] + segment.len());
        }
        Self { segments, starts }
    }

    pub fn len(&self) -> usize {
        self.starts[self.segments.len()]
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The segment that holds a position, and the shape's number in it.
    pub(crate) fn locate(&self, position: usize) -> (&Segment, usize) {
        let segment = self.starts.partition_point(|&start| start <= position) - 1;
        (&self.segments[segment], position - self.starts[segment])
    }
}
