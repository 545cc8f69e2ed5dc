//! The network that turns the features of both views into the learned entries of the vector.
//!
//! Each view has its own weights, and goes through these steps:
//!
//! 1. A layer turns each point's features into *activations*.
//! 2. A second layer adds what it finds in the points nearby and in the mean of all points.
//! 3. A wider layer is averaged over the points, which tells what the outline is made of.
//! 4. The sizes of the activations' Fourier harmonics tell how those things are arranged.
//!
//! One linear layer then mixes the results of both views, and they are scaled to a length of 1.
//!
//! Averages and the sizes of harmonics do not depend on the starting point. Nor does the result
//! depend on mirroring: the second half of each layer is the mirror image of its first half, so a
//! mirror only swaps the halves, and steps 3 and 4 treat the two alike.

use super::features::{FEATURES, Features};
use super::signal::each;
use crate::context::views::SAMPLES;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

// These sizes and floors must be those in `tools/vector_network.py`.

/// The entries of the vector that the network gives.
pub const LEARNED: usize = 120;
/// The activations at each point.
const WIDTH: usize = 64;
/// The second layer sees the points this far ahead and behind.
const NEIGHBOUR_OFFSET: usize = 2;
/// The outputs of the layer that is averaged.
const POOLED: usize = 128;
const HARMONICS: usize = 8;
/// The mixtures of activations whose size is taken at each harmonic.
const MIXTURES: usize = 16;
/// These are added under the two square roots, whose slope at 0 would otherwise magnify noise.
const POOLED_FLOOR: f32 = 0.01;
const HARMONIC_FLOOR: f32 = 1e-3;

/// The numbers that one view gives to the last layer.
const SUMMARY: usize = POOLED + HARMONICS * MIXTURES;
const LANES: usize = 16;
const PADDED_LEARNED: usize = LEARNED.next_multiple_of(LANES);

type Row = [f32; SAMPLES];

/// The weights of one view. A matrix that is applied at every point has a row for each output, and
/// one that is applied once has a row for each input.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewWeights {
    first: [[f32; FEATURES]; WIDTH],
    first_bias: [f32; WIDTH],
    /// The inputs are the activations behind, here and ahead.
    nearby: [[f32; 3 * WIDTH]; WIDTH],
    overall: [[f32; WIDTH]; WIDTH],
    second_bias: [f32; WIDTH],
    pooled: [[f32; WIDTH]; POOLED],
    pooled_bias: [f32; POOLED],
    /// For each harmonic, the real parts of its complex weights and then their imaginary parts.
    mixtures: [[[f32; 2 * MIXTURES]; WIDTH]; HARMONICS],
}

#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Weights {
    /// At each point, the cosines of the harmonics and then their sines. They are stored because
    /// platforms round them differently.
    waves: [[f32; 2 * HARMONICS]; SAMPLES],
    views: [ViewWeights; 2],
    last: [[f32; PADDED_LEARNED]; 2 * SUMMARY],
    last_bias: [f32; PADDED_LEARNED],
}

static WEIGHTS: Weights = bytemuck::must_cast(*include_bytes!("../../../tables/vector.bin"));

/// The learned entries, and then zeros.
#[inline(always)]
pub fn infer<S: Simd>(simd: S, features: &[Features; 2]) -> [f32; PADDED_LEARNED] {
    let mut summaries = [0.0; 2 * SUMMARY];
    for (view, summary) in summaries.chunks_exact_mut(SUMMARY).enumerate() {
        let weights = &WEIGHTS.views[view];
        let activations = weights.activations(simd, &features[view]);
        weights.pool(simd, &activations, &mut summary[..POOLED]);
        weights.measure_harmonics(simd, &activations, &mut summary[POOLED..]);
    }
    let [mixed] = product(simd, &[summaries], &WEIGHTS.last);
    let entries: [f32; PADDED_LEARNED] = each(|i| mixed[i] + WEIGHTS.last_bias[i]);
    let length = entries
        .iter()
        .map(|entry| entry * entry)
        .sum::<f32>()
        .sqrt();
    each(|i| entries[i] / length)
}

/// The amplitude of each harmonic of some values at the described points, from the first on.
#[inline(always)]
pub fn harmonic_sizes<S: Simd>(simd: S, values: &Row) -> [f32; HARMONICS] {
    let [parts] = product(simd, &[*values], &WEIGHTS.waves);
    each(|i| (parts[i] * parts[i] + parts[HARMONICS + i] * parts[HARMONICS + i]).sqrt())
}

impl ViewWeights {
    #[inline(always)]
    fn activations<S: Simd>(&self, simd: S, features: &Features) -> [Row; WIDTH] {
        let mut activations = product(simd, &self.first, features.rows());
        let mut neighbourhood = [[0.0; SAMPLES]; 3 * WIDTH];
        let mut means = [0.0; WIDTH];
        for (i, row) in activations.iter_mut().enumerate() {
            *row = rectified(row, self.first_bias[i]);
            means[i] = mean(row);
            let twice = [*row; 2];
            for (tap, offset) in [SAMPLES - NEIGHBOUR_OFFSET, 0, NEIGHBOUR_OFFSET]
                .into_iter()
                .enumerate()
            {
                neighbourhood[tap * WIDTH + i]
                    .copy_from_slice(&twice.as_flattened()[offset..][..SAMPLES]);
            }
        }
        let [overall] = product(simd, &[means], &self.overall);
        let nearby = product(simd, &self.nearby, &neighbourhood);
        for (i, row) in activations.iter_mut().enumerate() {
            let found = rectified(&nearby[i], overall[i] + self.second_bias[i]);
            *row = each(|point| row[point] + found[point]);
        }
        activations
    }

    #[inline(always)]
    fn pool<S: Simd>(&self, simd: S, activations: &[Row; WIDTH], summary: &mut [f32]) {
        let outputs = product(simd, &self.pooled, activations);
        let mut roots = [0.0; POOLED];
        for (i, root) in roots.iter_mut().enumerate() {
            *root = (mean(&rectified(&outputs[i], self.pooled_bias[i])) + POOLED_FLOOR).sqrt();
        }
        let (direct, mirrored) = roots.split_at(POOLED / 2);
        for (i, (a, b)) in direct.iter().zip(mirrored).enumerate() {
            summary[i] = a + b;
            summary[POOLED / 2 + i] = (a - b).abs();
        }
    }

    #[inline(always)]
    fn measure_harmonics<S: Simd>(&self, simd: S, activations: &[Row; WIDTH], summary: &mut [f32]) {
        let spectra = product(simd, activations, &WEIGHTS.waves);
        for (harmonic, sizes) in summary.chunks_exact_mut(MIXTURES).enumerate() {
            let parts = [
                each(|i| spectra[i][harmonic]),
                each(|i| spectra[i][HARMONICS + harmonic]),
            ];
            let [of_cosine, of_sine] = product(simd, &parts, &self.mixtures[harmonic]);
            for (i, size) in sizes.iter_mut().enumerate() {
                let real = of_cosine[i] - of_sine[MIXTURES + i];
                let imaginary = of_sine[i] + of_cosine[MIXTURES + i];
                *size = (real * real + imaginary * imaginary + HARMONIC_FLOOR).sqrt();
            }
        }
    }
}

#[inline(always)]
fn rectified(row: &Row, bias: f32) -> Row {
    each(|point| (row[point] + bias).max(0.0))
}

/// The mean of a row. It is summed by halves, which vector code can do in the same order.
#[inline(always)]
fn mean(row: &Row) -> f32 {
    let half: [f32; SAMPLES / 2] = each(|i| row[i] + row[SAMPLES / 2 + i]);
    let quarter: [f32; SAMPLES / 4] = each(|i| half[i] + half[SAMPLES / 4 + i]);
    let eighth: [f32; SAMPLES / 8] = each(|i| quarter[i] + quarter[SAMPLES / 8 + i]);
    eighth.iter().sum::<f32>() / SAMPLES as f32
}

/// The product of two matrices. `COLUMNS` must be a multiple of [`LANES`].
#[inline(always)]
fn product<S: Simd, const ROWS: usize, const INNER: usize, const COLUMNS: usize>(
    simd: S,
    left: &[[f32; INNER]; ROWS],
    right: &[[f32; COLUMNS]; INNER],
) -> [[f32; COLUMNS]; ROWS] {
    // The sums of this many rows fill half of AVX2's registers. With fewer, each addition waits for
    // the one before.
    const BLOCK: usize = 4;
    let mut result = [[0.0; COLUMNS]; ROWS];
    let (blocks, rest) = left.as_chunks::<BLOCK>();
    let (block_results, rest_results) = result.as_chunks_mut::<BLOCK>();
    for (block, results) in blocks.iter().zip(block_results) {
        multiply_block(simd, block, right, results);
    }
    for (row, results) in rest.iter().zip(rest_results) {
        multiply_block(
            simd,
            std::array::from_ref(row),
            right,
            std::array::from_mut(results),
        );
    }
    result
}

#[inline(always)]
fn multiply_block<S: Simd, const ROWS: usize, const INNER: usize, const COLUMNS: usize>(
    simd: S,
    left: &[[f32; INNER]; ROWS],
    right: &[[f32; COLUMNS]; INNER],
    results: &mut [[f32; COLUMNS]; ROWS],
) {
    for group in 0..COLUMNS / LANES {
        let first = group * LANES;
        let mut sums = [f32x16::splat(simd, 0.0); ROWS];
        for (inner, values) in right.iter().enumerate() {
            let values = f32x16::from_slice(simd, &values[first..first + LANES]);
            for row in 0..ROWS {
                sums[row] += values * left[row][inner];
            }
        }
        for row in 0..ROWS {
            sums[row].store_slice(&mut results[row][first..first + LANES]);
        }
    }
}
