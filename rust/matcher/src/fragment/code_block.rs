//! Blocks of part codes, and the vector kernels that compare one code with a block and select the
//! nearest.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u8x64, u16x32};
use std::hint::select_unpredictable;

pub const CODE_BYTES: usize = 16;
/// The code of a part: eight complex cosine coefficients, each as two bytes offset by 128.
pub type CosineCode = [u8; CODE_BYTES];

/// The number of codes in a block.
pub const LANES: usize = 64;
pub type Distances = [u16; LANES];

/// Codes transposed for vector code, with a row for each byte and a lane for each code.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CodeBlock([[u8; LANES]; CODE_BYTES]);

impl CodeBlock {
    /// Makes a block of up to `LANES` codes. Any lanes left over hold zeros, which are far from
    /// every real code.
    pub fn new<'a>(codes: impl IntoIterator<Item = &'a CosineCode>) -> Self {
        let mut block = Self::zeroed();
        for (lane, code) in codes.into_iter().enumerate() {
            // `distances` widens the even bytes into its first half and the odd bytes into its
            // second, so the codes are interleaved to come out in order.
            let byte = 2 * (lane % (LANES / 2)) + lane / (LANES / 2);
            for (row, &value) in block.0.iter_mut().zip(code) {
                row[byte] = value;
            }
        }
        block
    }

    pub fn all(codes: &[CosineCode]) -> Vec<Self> {
        codes.chunks(LANES).map(Self::new).collect()
    }

    /// The L1 distance from `code` to each code of the block. Each group of four bytes counts for
    /// at most 255.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, code: &CosineCode) -> Distances {
        let (mut low, mut high) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
        for (rows, values) in self.0.chunks_exact(4).zip(code.chunks_exact(4)) {
            let mut sum = u8x64::splat(simd, 0);
            for (row, &value) in rows.iter().zip(values) {
                let (ours, theirs) = (u8x64::splat(simd, value), u8x64::from_slice(simd, row));
                sum = sum.saturating_add(ours.max(theirs) - ours.min(theirs));
            }
            let pairs: u16x32<S> = sum.bitcast();
            low += pairs & 0xff;
            high += pairs >> 8;
        }
        let mut distances = [0; LANES];
        low.store_slice(&mut distances[..LANES / 2]);
        high.store_slice(&mut distances[LANES / 2..]);
        distances
    }
}

/// No distance reaches this, so it marks a lane to be passed over.
pub const FAR: u16 = 1023;

/// Calls `visit` with the index and the value of each of the `count` least distances, in order of
/// index. Returns the greatest of those distances, or `FAR` if there were too few.
#[inline(always)]
pub fn for_nearest<S: Simd>(
    simd: S,
    rows: &[Distances],
    count: usize,
    mut visit: impl FnMut(usize, u16),
) -> u16 {
    let vectors = rows.as_flattened().chunks_exact(32);
    // The bound is found by bisection, because counting is cheap in vector code, and sorting is
    // not.
    let (mut bound, mut nearer) = (0, 0);
    for bit in (0..=FAR.ilog2()).rev() {
        let trial = u16x32::splat(simd, bound | 1 << bit);
        let mut tally = u16x32::splat(simd, 0);
        for vector in vectors.clone() {
            tally += (u16x32::from_slice(simd, vector) - trial) >> 15;
        }
        let below = tally.pairwise_dot_product(1).reduce_sum() as usize;
        bound = select_unpredictable(below < count, bound | 1 << bit, bound);
        nearer = select_unpredictable(below < count, below, nearer);
    }
    let mut ties = count - nearer;
    for (number, vector) in vectors.enumerate() {
        let mut lanes = u16x32::from_slice(simd, vector)
            .simd_le(bound.min(FAR - 1))
            .to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            if vector[lane] < bound || ties > 0 {
                ties -= usize::from(vector[lane] == bound);
                visit(32 * number + lane, vector[lane]);
            }
        }
    }
    bound
}

/// The index and the value of the least distance; the first among equals. There are at most 32
/// rows.
#[inline(always)]
pub fn nearest<S: Simd>(simd: S, rows: &[Distances]) -> (usize, u16) {
    // A distance has ten bits, so the number of its vector can ride in the other six.
    let mut least = u16x32::splat(simd, u16::MAX);
    for (number, vector) in (0..).zip(rows.as_flattened().chunks_exact(32)) {
        least = least.min(u16x32::from_slice(simd, vector) << 6 | number);
    }
    let packed = least.reduce_min();
    let lane = least.simd_eq(packed).to_bitmask().trailing_zeros() as usize;
    (32 * usize::from(packed & 63) + lane, packed >> 6)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;
    use shapekin_geometry::simd::supported_levels;
    use std::array::from_fn;

    #[test]
    fn every_vector_level_finds_the_nearest_codes_that_sorting_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in 1..40 {
            let mut code = || -> CosineCode { from_fn(|_| random.u8(100..100 + 3 * count as u8)) };
            let (query, codes) = (code(), (0..3 * LANES).map(|_| code()).collect::<Vec<_>>());
            let plain = |code: &CosineCode| -> u16 {
                let gaps: [u16; CODE_BYTES] = from_fn(|i| code[i].abs_diff(query[i]).into());
                gaps.chunks(4)
                    .map(|four| four.iter().sum::<u16>().min(255))
                    .sum()
            };
            let mut expected: Vec<_> = codes.iter().map(plain).zip(0usize..).collect();
            expected.sort_unstable();
            for (name, level) in supported_levels() {
                let blocks = CodeBlock::all(&codes);
                let rows: Vec<_> = blocks
                    .iter()
                    .map(|block| dispatch!(level, simd => block.distances(simd, &query)))
                    .collect();
                let mut found = Vec::new();
                dispatch!(level, simd => {
                    for_nearest(simd, &rows, count, |i, gap| found.push((gap, i)))
                });
                found.sort_unstable();
                assert_eq!(found, expected[..count], "{name}");
                assert_eq!(
                    dispatch!(level, simd => nearest(simd, &rows)),
                    (expected[0].1, expected[0].0)
                );
            }
        }
    }
}
