//! A short vector that ranks shapes roughly as the context distance does, for the shortlist.

use super::contour_field;
use super::descriptor::{CHANNELS, Descriptor, SINES, View};
use super::views::SAMPLES;
use bytemuck::{Pod, Zeroable};
use num_complex::Complex32;
use std::array::from_fn;
use std::f32::consts::TAU;
use std::sync::LazyLock;

/// For each view, how many harmonics of each channel are kept. Together they must fill the sketch.
const HARMONICS_KEPT: [usize; 2] = [9, 6];
/// The weight of each view's harmonics.
const VIEW_WEIGHTS: [f32; 2] = [2.0, 1.25];
/// The weight of each harmonic. The mean would overflow a byte, and high ones shift with any bend.
const EMPHASIS: [f32; 9] = [0.7, 1.0, 1.0, 1.0, 1.0, 0.6, 0.6, 0.6, 0.6];
const ROUGHNESS_WEIGHT: f32 = 2.2;
/// The sketch's units for one of elongation or reach, and for one of the field of holes and pieces.
const PROPORTIONS_WEIGHT: f32 = 120.0;
const CONTOUR_FIELD_WEIGHT: f32 = 250.0;

/// The magnitudes of the Fourier harmonics of a descriptor's channels, which change with neither
/// the starting point nor mirroring. Sketches are compared by L1 distance.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Sketch(pub [u8; 128]);

impl Sketch {
    pub fn new(descriptor: &Descriptor) -> Self {
        let mut values = Vec::with_capacity(size_of::<Self>());
        for (view, (count, weight)) in descriptor
            .views
            .iter()
            .zip(HARMONICS_KEPT.into_iter().zip(VIEW_WEIGHTS))
        {
            for signal in symmetric_signals(view) {
                let sizes = magnitudes(&signal).into_iter().zip(EMPHASIS).take(count);
                values.extend(sizes.map(|(size, emphasis)| size * emphasis * weight));
            }
        }
        let field = descriptor
            .contour_field
            .map(|value| f32::from(value) / contour_field::UNIT as f32);
        // A difference of places counts as much as one of sizes, though its harmonics are smaller.
        let weights = [1.0, 4.0, 4.0, 4.0, 4.0, 4.0].map(|weight| weight * CONTOUR_FIELD_WEIGHT);
        values.extend(
            magnitudes(&field)
                .iter()
                .zip(weights)
                .map(|(size, weight)| size * weight),
        );
        values.extend(
            [descriptor.elongation, descriptor.reach].map(|value| value * PROPORTIONS_WEIGHT),
        );
        Self(from_fn(|i| (values[i] + 0.5) as u8))
    }

    #[inline(always)]
    pub fn distance(&self, other: &Self) -> u32 {
        // The compiler turns this form into sum-of-absolute-differences instructions.
        self.0
            .iter()
            .zip(&other.0)
            .map(|(&a, &b)| (i32::from(a) - i32::from(b)).unsigned_abs())
            .sum()
    }
}

/// Mirroring swaps the sine ahead with the one behind, but not their sum with their difference.
fn symmetric_signals(view: &View) -> [[f32; SAMPLES]; CHANNELS] {
    from_fn(|channel| {
        from_fn(|i| {
            let value = |channel: usize| f32::from(view.channels[channel][i]);
            match channel {
                SINES.. => ROUGHNESS_WEIGHT * value(channel),
                _ if channel % 2 == 0 => value(channel) + value(channel + 1) - 256.0,
                _ => value(channel) - value(channel - 1),
            }
        })
    })
}

const MOST_HARMONICS: usize = 12;

/// For each sample, the value there of each harmonic.
pub(super) static WAVES: LazyLock<[[Complex32; MOST_HARMONICS]; SAMPLES]> = LazyLock::new(|| {
    from_fn(|i| from_fn(|harmonic| Complex32::cis(TAU * (i * harmonic) as f32 / SAMPLES as f32)))
});

fn magnitudes(signal: &[f32; SAMPLES]) -> [f32; MOST_HARMONICS] {
    let mut sums = [Complex32::ZERO; MOST_HARMONICS];
    for (&value, waves) in signal.iter().zip(WAVES.iter()) {
        for (sum, wave) in sums.iter_mut().zip(waves) {
            *sum += wave * value;
        }
    }
    sums.map(|sum| sum.norm_sqr().sqrt() / SAMPLES as f32)
}
