//! The choice of instruction set, and small helpers for the vector kernels.
//!
//! Each kernel is written once over `fearless_simd`, and dispatched at run time to a *level* such
//! as AVX2.

use fearless_simd::{Level, Simd, f32x8, prelude::*};
use std::sync::LazyLock;

/// The name and the value of each level that this processor can run, with the best first.
pub fn supported_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        ("avx512", best.as_avx512().map(Simd::level)),
        ("avx2", best.as_avx2().map(Simd::level)),
        ("sse4.2", best.as_sse4_2().map(Simd::level)),
        ("baseline", Some(Level::baseline())),
    ];
    #[cfg(target_arch = "aarch64")]
    let levels = [("neon", best.as_neon().map(Simd::level))];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let levels = [(
        "baseline",
        Some(fearless_simd::dispatch!(best, simd => Simd::level(simd))),
    )];
    levels
        .into_iter()
        .filter_map(|(name, level)| Some((name, level?)))
        .collect()
}

/// The level that `SHAPEKIN_SIMD` names if the processor has it, else the best one.
pub fn vector_level() -> Level {
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("SHAPEKIN_SIMD").unwrap_or_default();
        let levels = supported_levels();
        let named = levels.iter().find(|(name, _)| *name == wanted);
        named.unwrap_or(&levels[0]).1
    });
    *CHOSEN
}

/// Fills the rest of `values` with copies of its first `period` entries, so that a kernel can read
/// past the end of a ring without wrapping its index.
#[inline(always)]
pub fn repeat(values: &mut [f32], period: usize) {
    let mut start = period;
    while start < values.len() {
        values.copy_within(..period.min(values.len() - start), start);
        start += period;
    }
}

/// The nearest byte. Adding 2²³ leaves the rounded value in a float's low bits, which vectorises
/// where a cast does not.
#[inline(always)]
pub fn rounded_byte(value: f32) -> u8 {
    (value.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}

/// Starts loading some values into the cache. Doing this for several slices before using any of
/// them overlaps the waits for memory.
#[inline(always)]
pub fn fetch<T: bytemuck::Pod>(values: &[T]) {
    let lines = bytemuck::cast_slice::<T, u8>(values).iter().step_by(64);
    std::hint::black_box(lines.fold(0, |bits, byte| bits | byte));
}

/// Loads the eight values from `at` on as one vector.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[at..at + 8])
}
