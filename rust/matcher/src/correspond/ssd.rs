//! The sum of squared differences between codes (the paper's equation 3), for many codes at once.
//!
//! Codes are small whole numbers, so every result is exact, with or without fused multiply-add.

use super::code::{DIMENSIONS, HARMONICS, SineCode};
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::simd::vector_level;

const LANES: usize = 16;
const LANE_NUMBERS: [f32; LANES] = [
    0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.,
];

/// A distance greater than that between any two codes.
pub const FAR: f32 = 1e9;

/// Sixteen codes, transposed so that each takes one vector lane.
#[derive(Clone)]
#[repr(align(64))]
struct SsdBlock {
    /// The coordinates times −2, which is how they enter |p − q|² = |p|² + |q|² − 2 p·q.
    values: [[f32; LANES]; DIMENSIONS],
    /// The squared length of each code. An unused lane holds more than `FAR`, so that it is never
    /// the nearest.
    squares: [f32; LANES],
}

/// A list of codes, laid out for measuring the distance from one code to all of them.
#[derive(Clone)]
pub struct CodeSet {
    blocks: Vec<SsdBlock>,
    count: usize,
}

/// For each code of one set, its distance to the nearest code of another set, and to the nearest
/// mirror image of one.
pub type NearestDistances = Vec<[f32; 2]>;

impl CodeSet {
    pub fn new(codes: &[SineCode]) -> Self {
        let block = |codes: &[SineCode]| {
            let mut block = SsdBlock {
                values: [[0.0; LANES]; DIMENSIONS],
                squares: [2.0 * FAR; LANES],
            };
            for (lane, code) in codes.iter().enumerate() {
                block.squares[lane] = code.iter().map(|value| value * value).sum();
                for (lanes, value) in block.values.iter_mut().zip(code) {
                    lanes[lane] = -2.0 * value;
                }
            }
            block
        };
        Self {
            blocks: codes.chunks(LANES).map(block).collect(),
            count: codes.len(),
        }
    }

    /// Calls `visit`, in order, with the index and the distance of each code that is nearer than
    /// `limit`. `visit` returns the limit for the remaining codes, so that a search can tighten it.
    /// No limit may exceed `FAR`.
    #[inline(always)]
    pub fn scan(&self, code: &SineCode, mut limit: f32, mut visit: impl FnMut(usize, f32) -> f32) {
        checkpoint_after(self.blocks.len());
        dispatch!(vector_level(), simd => {
            let own = square(simd, code);
            for (number, block) in self.blocks.iter().enumerate() {
                let distances = distances(simd, block, code, own);
                let mut near = distances.simd_lt(limit).to_bitmask();
                while near != 0 {
                    let lane = near.trailing_zeros() as usize;
                    near &= near - 1;
                    if distances[lane] < limit {
                        limit = visit(number * LANES + lane, distances[lane]);
                    }
                }
            }
        })
    }

    /// The index and distance of the nearest code, the first among equals.
    pub fn nearest(&self, code: &SineCode) -> (usize, f32) {
        checkpoint_after(self.blocks.len());
        dispatch!(vector_level(), simd => {
            let mut least = f32x16::splat(simd, FAR);
            let mut indices = f32x16::load_array_ref(simd, &LANE_NUMBERS);
            let mut best = indices;
            for block in &self.blocks {
                let distances = distances(simd, block, code, 0.0);
                best = distances.simd_lt(least).select(indices, best);
                least = least.min(distances);
                indices += LANES as f32;
            }
            let distance = least.reduce_min();
            let index = least.simd_eq(distance).select(best, indices).reduce_min();
            (index as usize, distance + square(simd, code))
        })
    }

    /// The distances from each of `rows` to its nearest code in this set, and from each code in
    /// this set to its nearest row, in one pass over all pairs.
    pub fn nearest_both_ways(&self, rows: &[SineCode]) -> (NearestDistances, NearestDistances) {
        dispatch!(vector_level(), simd => self.nearest_both_ways_on(simd, rows))
    }

    /// Rows are taken two at a time so that they share their loads. Mirroring only negates half of
    /// a code, so the sum and the difference of two half dot products give both images.
    #[inline(always)]
    fn nearest_both_ways_on<S: Simd>(
        &self,
        simd: S,
        rows: &[SineCode],
    ) -> (NearestDistances, NearestDistances) {
        let far = [f32x16::splat(simd, FAR); 2];
        let mut to_rows = Vec::with_capacity(rows.len());
        let mut to_columns = vec![far; self.blocks.len()];
        for chunk in rows.chunks(2) {
            checkpoint_after(self.blocks.len());
            let pair = [&chunk[0], &chunk[chunk.len() - 1]];
            let own = [square(simd, pair[0]), square(simd, pair[1])];
            let mut least = [far; 2];
            for (block, column) in self.blocks.iter().zip(&mut to_columns) {
                let squares = f32x16::load_array_ref(simd, &block.squares);
                let mut kept = [squares + own[0], squares + own[1]];
                let mut negated = [f32x16::splat(simd, 0.0); 2];
                for i in 0..HARMONICS {
                    let first = f32x16::load_array_ref(simd, &block.values[i]);
                    let second = f32x16::load_array_ref(simd, &block.values[HARMONICS + i]);
                    for row in 0..2 {
                        kept[row] = first.mul_add(pair[row][i], kept[row]);
                        negated[row] = second.mul_add(pair[row][HARMONICS + i], negated[row]);
                    }
                }
                for row in 0..2 {
                    let images = [kept[row] + negated[row], kept[row] - negated[row]];
                    for image in 0..2 {
                        least[row][image] = least[row][image].min(images[image]);
                        column[image] = column[image].min(images[image]);
                    }
                }
            }
            for [plain, mirrored] in &least[..chunk.len()] {
                to_rows.push([plain.reduce_min(), mirrored.reduce_min()]);
            }
        }
        let column = |i: usize| {
            let [plain, mirrored] = &to_columns[i / LANES];
            [plain[i % LANES], mirrored[i % LANES]]
        };
        (to_rows, (0..self.count).map(column).collect())
    }
}

#[inline(always)]
fn square<S: Simd>(simd: S, code: &SineCode) -> f32 {
    let code = f32x16::load_array_ref(simd, code);
    (code * code).reduce_sum()
}

#[inline(always)]
fn distances<S: Simd>(simd: S, block: &SsdBlock, code: &SineCode, own: f32) -> f32x16<S> {
    let mut sums = [
        f32x16::load_array_ref(simd, &block.squares),
        f32x16::splat(simd, own),
    ];
    for i in 0..DIMENSIONS {
        sums[i % 2] = f32x16::load_array_ref(simd, &block.values[i]).mul_add(code[i], sums[i % 2]);
    }
    sums[0] + sums[1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::correspond::code::mirrored;
    use shapekin_geometry::simd::supported_levels;

    fn random_codes(count: usize, seed: u64) -> Vec<SineCode> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..count)
            .map(|_| std::array::from_fn(|_| f32::from(random.i16(-510..=510))))
            .collect()
    }

    fn plain(p: &SineCode, q: &SineCode) -> f32 {
        p.iter().zip(q).map(|(x, y)| (x - y) * (x - y)).sum()
    }

    fn plain_nearest(codes: &[SineCode], others: &[SineCode]) -> NearestDistances {
        let least = |p: SineCode| others.iter().map(|q| plain(&p, q)).fold(FAR, f32::min);
        codes.iter().map(|p| [*p, mirrored(p)].map(least)).collect()
    }

    #[test]
    fn every_vector_level_gives_exactly_the_plain_distances() {
        let (rows, columns) = (random_codes(21, 1), random_codes(37, 2));
        let codes = CodeSet::new(&columns);
        let expected = (
            plain_nearest(&rows, &columns),
            plain_nearest(&columns, &rows),
        );
        for (_, level) in supported_levels() {
            assert_eq!(
                dispatch!(level, simd => codes.nearest_both_ways_on(simd, &rows)),
                expected
            );
        }
        for (row, [least, _]) in rows.iter().zip(expected.0) {
            let (index, distance) = codes.nearest(row);
            assert_eq!((distance, plain(row, &columns[index])), (least, least));
            let mut seen = Vec::new();
            codes.scan(row, FAR, |_, distance| {
                seen.push(distance);
                FAR
            });
            assert!(seen.into_iter().eq(columns.iter().map(|q| plain(row, q))));
        }
    }
}
