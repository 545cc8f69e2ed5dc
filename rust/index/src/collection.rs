//! Segments end to end. A shape's *position* counts through them, removed shapes included.

use crate::segment::Segment;
use shapekin_geometry::PoseLimits;
use std::sync::Arc;

const TYPICAL_SIZE: f64 = 1e5;

/// How many more candidates to compare in a small collection. The nearest shapes are farther off
/// there, and a quick first look ranks distant shapes less surely than close ones.
pub(crate) fn thoroughness(shapes: usize) -> f64 {
    (TYPICAL_SIZE / shapes as f64).powf(0.25).clamp(1.0, 2.7)
}

/// How much harder to search among this many shapes than in a collection of typical size. In a
/// larger one, more shapes look alike at first sight.
pub(crate) fn growth(shapes: usize) -> f64 {
    (shapes as f64 / TYPICAL_SIZE).max(1.0).powf(0.4)
}

pub struct Collection {
    pub(crate) segments: Vec<Arc<Segment>>,
    /// The position of each segment's first shape, and then the total.
    pub(crate) starts: Vec<usize>,
}

/// What a search is to return.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub count: usize,
    pub max_distance: f32,
    /// Compare with every shape, not with a shortlist.
    pub exact: bool,
    pub limits: PoseLimits,
    /// For each position, whether it may be returned. None allows all.
    pub allowed: Option<&'a [bool]>,
}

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

    /// Keeps what was asked for: the nearest first, and ties in order of insertion.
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
