//! The product of two small matrices, which is nearly all of the network's work.
//!
//! Each sum runs in the same order whatever the width of a vector, so every level gives the same
//! bits.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// The rows of the result that are summed together, and so share their loads.
const BLOCK_ROWS: usize = 4;

/// A matrix whose rows begin on cache lines, so that no load of a vector spans two.
#[repr(C, align(64))]
#[derive(Zeroable)]
pub struct Matrix<const ROWS: usize, const COLUMNS: usize>(pub [[f32; COLUMNS]; ROWS]);

/// The product of two matrices. `COLUMNS` must be a power of two, and at least 16.
#[inline(always)]
pub fn product<S: Simd, const ROWS: usize, const INNER: usize, const COLUMNS: usize>(
    simd: S,
    left: &[[f32; INNER]; ROWS],
    right: &[[f32; COLUMNS]; INNER],
) -> Matrix<ROWS, COLUMNS> {
    let mut result = Matrix::zeroed();
    multiply(simd, left, right, &mut result);
    result
}

/// The same product, written in place, which saves moving a large one.
#[inline(always)]
pub fn multiply<S: Simd, const ROWS: usize, const INNER: usize, const COLUMNS: usize>(
    simd: S,
    left: &[[f32; INNER]; ROWS],
    right: &[[f32; COLUMNS]; INNER],
    result: &mut Matrix<ROWS, COLUMNS>,
) {
    // Eight sums are kept at once, which fill half of AVX2's registers. With fewer, each addition
    // waits for the one before.
    let (blocks, rest) = left.as_chunks::<BLOCK_ROWS>();
    let (block_results, rest_results) = result.0.as_chunks_mut::<BLOCK_ROWS>();
    for (block, results) in blocks.iter().zip(block_results) {
        multiply_block::<S, 2, _, _, _>(simd, block, right, results);
    }
    for (row, results) in rest.iter().zip(rest_results) {
        let (row, results) = (std::array::from_ref(row), std::array::from_mut(results));
        multiply_block::<S, 8, _, _, _>(simd, row, right, results);
    }
}

/// Multiplies a few rows, for up to `VECTORS` vectors of columns at a time.
#[inline(always)]
fn multiply_block<
    S: Simd,
    const VECTORS: usize,
    const ROWS: usize,
    const INNER: usize,
    const COLUMNS: usize,
>(
    simd: S,
    left: &[[f32; INNER]; ROWS],
    right: &[[f32; COLUMNS]; INNER],
    results: &mut [[f32; COLUMNS]; ROWS],
) {
    let lanes = S::f32s::LEN;
    let vectors = VECTORS.min(COLUMNS / lanes);
    for group in 0..COLUMNS / (vectors * lanes) {
        let start = |vector: usize| (group * vectors + vector) * lanes;
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
        for (inner, values) in right.iter().enumerate() {
            for vector in 0..vectors {
                let values = S::f32s::from_slice(simd, &values[start(vector)..][..lanes]);
                for row in 0..ROWS {
                    sums[row][vector] += values * left[row][inner];
                }
            }
        }
        for (results, sums) in results.iter_mut().zip(&sums) {
            for (vector, sum) in sums[..vectors].iter().enumerate() {
                sum.store_slice(&mut results[start(vector)..][..lanes]);
            }
        }
    }
}

#[test]
fn every_vector_level_gives_the_plain_product() {
    use std::array::from_fn;
    let mut random = fastrand::Rng::with_seed(1);
    let left: [[f32; 7]; 6] = from_fn(|_| from_fn(|_| random.f32()));
    let right: [[f32; 64]; 7] = from_fn(|_| from_fn(|_| random.f32()));
    let entry = |row: usize, column: usize| (0..7).map(|i| left[row][i] * right[i][column]).sum();
    let plain: [[f32; 64]; 6] = from_fn(|row| from_fn(|column| entry(row, column)));
    for (name, level) in shapekin_geometry::simd::supported_levels() {
        let found = fearless_simd::dispatch!(level, simd => product(simd, &left, &right));
        assert_eq!(found.0, plain, "{name}");
    }
}
