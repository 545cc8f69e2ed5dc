//! The stored parts whose codes are nearest to one query part's, across all segments.

use super::code::{Distances, FAR, LANES, for_nearest};
use super::codebook::CODEBOOK;
use super::postings::Owner;
use super::query::{Variant, gain};
use crate::collection::Collection;
use crate::container::Damaged;
use crate::tune;
use fearless_simd::Simd;

/// A stored part that is like one of the query's.
#[derive(Clone, Copy)]
pub struct Vote {
    pub segment: u32,
    pub record: u32,
    pub stored_part: u8,
    pub query_part: u16,
    pub gain: f32,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Probe {
    cells: Vec<(usize, u16)>,
    /// Blocks that could be read: how far each seems, its segment, its number, and its share of
    /// the budget.
    offers: Vec<(u16, u32, u32, u16)>,
    offer_distances: Vec<Distances>,
    chosen: Vec<(u32, u32)>,
    distances: Vec<Distances>,
    nearest: Vec<(usize, u16)>,
}

impl Probe {
    /// Adds the votes of one query part. About `budget` parts are read, and where there is a filter
    /// only those that it admits may vote.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        collection: &Collection,
        (variant, query_part): (&Variant, usize),
        budget: usize,
        filter: Option<&impl Fn(usize, &Owner) -> Result<bool, Damaged>>,
        votes: &mut Vec<Vote>,
    ) -> Result<(), Damaged> {
        let code = &variant.parts[query_part].code;
        CODEBOOK.nearest_cells(simd, code, tune!("CELLS", 12) as usize, &mut self.cells);
        self.choose_blocks(simd, collection, code, budget)?;

        self.distances.clear();
        for &(number, block) in &self.chosen {
            let (container, postings) = collection.segments[number as usize].postings();
            let mut distances = container
                .one(&postings.blocks, block as usize)?
                .distances(simd, code);
            if let Some(admits) = filter {
                for (distance, owner) in distances
                    .iter_mut()
                    .zip(container.one(&postings.owners, block as usize)?)
                {
                    if !admits(number as usize, owner)? {
                        *distance = FAR;
                    }
                }
            }
            self.distances.push(distances);
        }

        self.nearest.clear();
        let seen = for_nearest(
            simd,
            &self.distances,
            tune!("VOTES", 32) as usize,
            |index, distance| {
                self.nearest.push((index, distance));
            },
        );
        // Where stored parts crowd closer than reference parts do, they are alike for a reason.
        let cell_radius = variant.radii[query_part];
        let seen = if seen == FAR {
            2.0 * cell_radius
        } else {
            f32::from(seen)
        };
        let radius = seen
            .max(seen.powf(1.0 - tune!("MIXR", 0.5)) * cell_radius.powf(tune!("MIXR", 0.5)))
            + 1.0;
        for &(index, distance) in &self.nearest {
            let (segment, block) = self.chosen[index / LANES];
            let (container, postings) = collection.segments[segment as usize].postings();
            let owner = container.one(&postings.owners, block as usize)?[index % LANES];
            votes.push(Vote {
                segment,
                record: owner.record,
                stored_part: owner.part,
                query_part: query_part as u16,
                gain: gain(distance, radius).max(0.0),
            });
        }
        Ok(())
    }

    /// Among the blocks of the nearest cells, those with the nearest means.
    #[inline(always)]
    fn choose_blocks<S: Simd>(
        &mut self,
        simd: S,
        collection: &Collection,
        code: &super::code::Code,
        budget: usize,
    ) -> Result<(), Damaged> {
        self.offers.clear();
        self.chosen.clear();
        self.offer_distances.clear();
        let mut spent = 0;
        for (number, segment) in collection.segments.iter().enumerate() {
            let (container, postings) = segment.postings();
            for &(cell, _) in &self.cells {
                let span = container.get(&postings.first_parts, cell..cell + 2)?;
                let (start, end) = (span[0] as usize, span[1] as usize);
                let blocks = start / LANES..end.div_ceil(LANES);
                if end - start < LANES {
                    // The mean of a block that several cells share says little.
                    self.chosen.extend(
                        blocks
                            .filter(|_| start < end)
                            .map(|block| (number as u32, block as u32)),
                    );
                    spent += end - start;
                    continue;
                }
                for row in blocks.start / LANES..blocks.end.div_ceil(LANES) {
                    let mut distances = container.one(&postings.means, row)?.distances(simd, code);
                    let lanes = blocks.start.saturating_sub(row * LANES) as u16
                        ..(blocks.end - row * LANES).min(LANES) as u16;
                    for (lane, distance) in (0..).zip(&mut distances) {
                        *distance = if lanes.contains(&lane) {
                            *distance
                        } else {
                            FAR
                        };
                    }
                    self.offer_distances.push(distances);
                    self.offers.push((0, number as u32, row as u32, 0));
                }
            }
        }
        let count = budget.saturating_sub(spent).max(budget / 2).div_ceil(LANES);
        for_nearest(simd, &self.offer_distances, count, |index, _| {
            let (_, segment, row, _) = self.offers[index / LANES];
            self.chosen
                .push((segment, row * LANES as u32 + (index % LANES) as u32));
        });
        self.chosen.sort_unstable();
        self.chosen.dedup();
        Ok(())
    }
}
