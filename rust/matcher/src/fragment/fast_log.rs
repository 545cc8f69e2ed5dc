//! An approximate logarithm that is fast, and gives the same bits on every machine.

/// The natural logarithm, to within 0.006. A float's bits are a piecewise linear logarithm, and a
/// parabola corrects most of the error between powers of two.
#[inline(always)]
pub fn fast_ln(value: f32) -> f32 {
    const OCTAVE: i32 = 1 << 23;
    let bits = value.to_bits() as i32 - 1.0f32.to_bits() as i32;
    let fraction = (bits & (OCTAVE - 1)) as f32 / OCTAVE as f32;
    (bits as f32 / OCTAVE as f32 + 0.3466 * fraction * (1.0 - fraction)) * std::f32::consts::LN_2
}

#[test]
fn the_fast_logarithm_is_within_its_stated_error() {
    for value in (1..2000).map(|i| 1.01f32.powi(i - 1000)) {
        assert!((fast_ln(value) - value.ln()).abs() < 0.006, "{value}");
    }
}
