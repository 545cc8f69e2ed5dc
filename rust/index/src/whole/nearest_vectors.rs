//! Finding the shapes whose vectors are nearest to a query's.
//!
//! The search ranks every bundle by its mean and reads only the nearest bundles, which are a small
//! part of a large collection.

use crate::collection::Collection;
use crate::container::Damaged;
use crate::segment::{BUNDLE, VectorKind};
use fearless_simd::dispatch;
use shapekin_geometry::Frame;
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::simd::vector_level;
use shapekin_matcher::context::Vector;
use std::cmp::Reverse;

/// A bundle is ranked by the distance to its mean, less this share of its radius. With none, an odd
/// shape hides in a wide bundle; with all of it, wide bundles crowd out near ones.
const RADIUS_SHARE: f32 = 0.4;
/// A bundle's rank is a whole number, with this many steps for a distance of 1. It counts from
/// −1, since the query may lie deep inside a bundle.
const RANK_STEPS: f32 = 4096.0;

/// A distance and a number packed into one integer, so that sorting orders by distance and then by
/// number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked(u64);

impl Ranked {
    const NUMBER_BITS: u32 = 40;

    pub fn new(distance: u32, number: usize) -> Self {
        Self(
            u64::from(distance.min(u32::MAX >> (Self::NUMBER_BITS - 32))) << Self::NUMBER_BITS
                | number as u64,
        )
    }

    pub fn distance(self) -> u32 {
        (self.0 >> Self::NUMBER_BITS) as u32
    }

    pub fn number(self) -> usize {
        (self.0 & ((1 << Self::NUMBER_BITS) - 1)) as usize
    }
}

pub fn keep_least(items: &mut Vec<Ranked>, count: usize) {
    if items.len() > count {
        items.select_nth_unstable(count);
        items.truncate(count);
    }
}

/// A bundle that a search may read.
struct Bundle {
    rank: Ranked,
    /// The position at which it would start if shapes were stored in the order of their vectors.
    start: usize,
}

impl Collection {
    /// The positions of about the `length` nearest shapes that `admits` accepts, found by reading
    /// about `reads` vectors. Their distances are squared, and in bytes. `admits` is given a
    /// position, and a function that reads that shape's frame if it is needed.
    pub(super) fn nearest_vectors(
        &self,
        kind: VectorKind,
        query: &Vector,
        length: usize,
        reads: usize,
        admits: impl Fn(usize, &dyn Fn() -> Result<Frame, Damaged>) -> Result<bool, Damaged>,
    ) -> Result<Vec<Ranked>, Damaged> {
        let mut kept = Vec::new();
        // Bundles of copies tie, and there may be any number of them. So they are read on a budget
        // of their own, and cannot crowd out the rest.
        for mut unread in self.rank_bundles(kind, query)? {
            let (mut quota, mut admitted) = (reads.div_ceil(BUNDLE), 0);
            // Under a filter the nearest bundles have less to offer, so more are read.
            while admitted < reads / 2 && !unread.is_empty() {
                let first = unread.len().saturating_sub(quota);
                unread.select_nth_unstable_by_key(first, |bundle| Reverse(bundle.rank));
                let mut bundles = unread.split_off(first);
                bundles.sort_unstable_by_key(|bundle| bundle.rank);
                let (nearest, count) = self.read_bundles(kind, query, &bundles, length, &admits)?;
                kept.extend(nearest);
                admitted += count;
                quota *= 2;
            }
        }
        keep_least(&mut kept, length);
        Ok(kept)
    }

    /// Ranks the bundles that hold copies of one vector, and all the others.
    fn rank_bundles(&self, kind: VectorKind, query: &Vector) -> Result<[Vec<Bundle>; 2], Damaged> {
        let mut copies = Vec::new();
        let mut others = Vec::with_capacity(self.len() / BUNDLE + self.segments.len());
        for (segment, first) in self.segments.iter().zip(&self.starts) {
            let (container, vectors) = segment.vectors(kind);
            let means = container
                .all(&vectors.means)?
                .iter()
                .zip(container.all(&vectors.radii)?);
            dispatch!(vector_level(), simd => {
                for (i, (mean, &radius)) in means.enumerate() {
                    let distance = RANK_STEPS * (1.0 + query.distance(simd, mean) - RADIUS_SHARE * radius);
                    let start = first + i * BUNDLE;
                    if radius > 0.0 {
                        others.push(Bundle { rank: Ranked::new(distance as u32, start), start });
                    } else {
                        // Ties go by order of insertion, so that the earliest copies are found.
                        let earliest = first + *container.one(&vectors.shapes, i * BUNDLE)? as usize;
                        copies.push(Bundle { rank: Ranked::new(distance as u32, earliest), start });
                    }
                }
                Ok(())
            })?;
        }
        Ok([copies, others])
    }

    /// Returns at least the `length` nearest of the admitted shapes in these bundles, and the
    /// number of shapes that were admitted.
    fn read_bundles(
        &self,
        kind: VectorKind,
        query: &Vector,
        bundles: &[Bundle],
        length: usize,
        admits: impl Fn(usize, &dyn Fn() -> Result<Frame, Damaged>) -> Result<bool, Damaged>,
    ) -> Result<(Vec<Ranked>, usize), Damaged> {
        let (mut kept, mut to_beat, mut admitted) = (Vec::with_capacity(2 * length), u32::MAX, 0);
        for bundle in bundles {
            checkpoint_after(BUNDLE);
            let (segment, first) = self.locate(bundle.start);
            let ((container, sections), start) = (segment.vectors(kind), bundle.start - first);
            let members = first..segment.len().min(first + BUNDLE);
            let (vectors, mut distances) = (
                container.get(&sections.vectors, members.clone())?,
                [0; BUNDLE],
            );
            dispatch!(vector_level(), simd => {
                for (distance, vector) in distances.iter_mut().zip(vectors) {
                    *distance = query.squared_byte_distance(simd, vector);
                }
            });
            for (&distance, &shape) in distances
                .iter()
                .zip(container.get(&sections.shapes, members)?)
            {
                let shape = shape as usize;
                if admits(start + shape, &|| segment.frame(shape))? {
                    admitted += 1;
                    kept.extend(
                        (distance <= to_beat).then(|| Ranked::new(distance, start + shape)),
                    );
                }
            }
            if kept.len() >= 2 * length {
                keep_least(&mut kept, length);
                to_beat = kept.iter().map(|shape| shape.distance()).max().unwrap_or(0);
            }
        }
        Ok((kept, admitted))
    }
}
