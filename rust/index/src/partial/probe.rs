//! The stored parts whose codes are nearest to one query part's, across all segments.

use crate::collection::Collection;
use crate::container::Damaged;
use crate::segment::PartOwner;
use fearless_simd::Simd;
use shapekin_matcher::fragment::{
    ArcCode, CODEBOOK, CodeBlock, Distances, FAR, LANES, QueryVariant, for_nearest, surprise,
};

/// Cells in which blocks are sought. Fewer miss a part that noise has moved across a border.
const CELLS: usize = 6;
/// The radius is set a little beyond the last vote, so that it too counts for something.
const RADIUS_MARGIN: f32 = 1.1;

/// How hard a search tries.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Stored parts read for each query part, and how many of them vote.
    pub read: usize,
    pub votes: usize,
    /// Outlines that are screened for each variant of the query, and that are compared in full.
    pub screened: usize,
    pub compared: usize,
}

/// A stored part that is like one of the query's.
#[derive(Clone, Copy)]
pub struct Vote {
    pub segment: u32,
    pub record: u32,
    pub stored_part: u8,
    pub query_part: u16,
    pub surprise: f32,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Probe<'a> {
    cells: Vec<(usize, u16)>,
    /// Blocks of means: the segment, the first block that they stand for, and which lanes count.
    offers: Vec<(usize, usize, std::ops::Range<u16>, &'a CodeBlock)>,
    /// A segment and a block in it.
    chosen: Vec<(usize, usize)>,
    blocks: Vec<(&'a CodeBlock, &'a [PartOwner; LANES])>,
    distances: Vec<Distances>,
    nearest: Vec<(usize, u16)>,
}

impl<'a> Probe<'a> {
    /// Adds the votes of one query part. Where there is a filter, only parts that it admits vote.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        collection: &'a Collection,
        (variant, query_part): (&QueryVariant, usize),
        effort: &Effort,
        filter: Option<&impl Fn(usize, &PartOwner) -> Result<bool, Damaged>>,
        votes: &mut Vec<Vote>,
    ) -> Result<(), Damaged> {
        let code = &variant.parts[query_part].code;
        CODEBOOK.nearest_cells(simd, code, CELLS, &mut self.cells);
        self.choose_blocks(simd, collection, code, effort.read)?;
        self.blocks.clear();
        for &(segment, block) in &self.chosen {
            let (container, postings) = collection.segments[segment].postings();
            self.blocks.push((
                container.one(&postings.blocks, block)?,
                container.one(&postings.owners, block)?,
            ));
        }
        self.blocks.iter().for_each(|(block, _)| block.fetch());

        self.distances.clear();
        for (&(segment, _), (block, owners)) in self.chosen.iter().zip(&self.blocks) {
            let mut distances = block.distances(simd, code);
            if let Some(admits) = filter {
                for (distance, owner) in distances.iter_mut().zip(*owners) {
                    if !admits(segment, owner)? {
                        *distance = FAR;
                    }
                }
            }
            self.distances.push(distances);
        }

        self.nearest.clear();
        let seen = for_nearest(simd, &self.distances, effort.votes, |index, distance| {
            self.nearest.push((index, distance));
        });
        // Where stored parts crowd closer than reference parts do, they are alike for a reason.
        let expected = variant.radii[query_part];
        let seen = if seen == FAR {
            2.0 * expected
        } else {
            f32::from(seen)
        };
        let radius = seen.max((seen * expected).sqrt()) * RADIUS_MARGIN;
        let owner = |index: usize| &self.blocks[index / LANES].1[index % LANES];
        std::hint::black_box(
            self.nearest
                .iter()
                .fold(0, |bits, &(index, _)| bits | owner(index).part),
        );
        votes.extend(self.nearest.iter().map(|&(index, distance)| Vote {
            segment: self.chosen[index / LANES].0 as u32,
            record: owner(index).record,
            stored_part: owner(index).part,
            query_part: query_part as u16,
            surprise: surprise(distance, radius).max(0.0),
        }));
        Ok(())
    }

    /// Among the blocks of the nearest cells, those with the nearest means.
    #[inline(always)]
    fn choose_blocks<S: Simd>(
        &mut self,
        simd: S,
        collection: &'a Collection,
        code: &ArcCode,
        budget: usize,
    ) -> Result<(), Damaged> {
        self.offers.clear();
        self.chosen.clear();
        let mut spent = 0;
        for (number, segment) in collection.segments.iter().enumerate() {
            let (container, postings) = segment.postings();
            for &(cell, _) in &self.cells {
                let span = container.get(&postings.first_parts, cell..cell + 2)?;
                let (start, end) = (span[0] as usize, span[1] as usize);
                let blocks = start / LANES..end.div_ceil(LANES);
                if end - start < LANES {
                    // The mean of a block that several cells share says little.
                    self.chosen
                        .extend(blocks.filter(|_| start < end).map(|block| (number, block)));
                    spent += end - start;
                    continue;
                }
                for row in blocks.start / LANES..blocks.end.div_ceil(LANES) {
                    let first = row * LANES;
                    let lanes = blocks.start.saturating_sub(first) as u16
                        ..(blocks.end - first).min(LANES) as u16;
                    self.offers
                        .push((number, first, lanes, container.one(&postings.means, row)?));
                }
            }
        }
        self.offers.iter().for_each(|offer| offer.3.fetch());
        self.distances.clear();
        for (_, _, lanes, means) in &self.offers {
            let mut distances = means.distances(simd, code);
            for (lane, distance) in distances.iter_mut().enumerate() {
                *distance = if lanes.contains(&(lane as u16)) {
                    *distance
                } else {
                    FAR
                };
            }
            self.distances.push(distances);
        }
        let count = budget.saturating_sub(spent).max(budget / 2).div_ceil(LANES);
        for_nearest(simd, &self.distances, count, |index, _| {
            let &(segment, first, ..) = &self.offers[index / LANES];
            self.chosen.push((segment, first + index % LANES));
        });
        self.chosen.sort_unstable();
        self.chosen.dedup();
        Ok(())
    }
}
