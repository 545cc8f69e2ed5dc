//! The instruction set that every vector kernel runs on.

use fearless_simd::{Level, Simd, f32x8, prelude::*};
use std::sync::LazyLock;

/// The levels this processor can run, by name, best first.
pub fn supported_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        ("avx512", best.as_avx512().map(Simd::level)),
        ("avx2", best.as_avx2().map(Simd::level)),
        ("sse4.2", best.as_sse4_2().map(Simd::level)),
        ("baseline", Some(Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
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

/// Fills the rest of `values` with its first `period`, again and again.
#[inline(always)]
pub fn repeat(values: &mut [f32], period: usize) {
    let mut start = period;
    while start < values.len() {
        values.copy_within(..period.min(values.len() - start), start);
        start += period;
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[at..at + 8])
}
