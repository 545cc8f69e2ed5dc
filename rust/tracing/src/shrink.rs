//! Making a picture smaller by averaging squares of pixels.

use crate::raster::Raster;
use fearless_simd::dispatch;
use shapekin_geometry::simd::vector_level;

/// Writes to `out` the mean of each square of `block` pixels a side, with its channels interleaved
/// as in `pixels`. The last square of a row or a column averages as many pixels as are left.
pub fn shrink<T: Copy + Into<f32>>(
    pixels: Raster<T>,
    channels: usize,
    block: usize,
    out: &mut [f32],
) {
    let out_width = (pixels.width / channels).div_ceil(block) * channels;
    let bands = pixels.values.chunks(block * pixels.width);
    let mut column_sums = vec![0.0f32; pixels.width];
    for (band, out_row) in bands.zip(out.chunks_exact_mut(out_width)) {
        column_sums.fill(0.0);
        dispatch!(vector_level(), _simd => add_rows(band, &mut column_sums));
        let rows = band.len() / pixels.width;
        let squares = column_sums.chunks(block * channels);
        for (square, means) in squares.zip(out_row.chunks_exact_mut(channels)) {
            let count = (rows * square.len() / channels) as f32;
            for (channel, mean) in means.iter_mut().enumerate() {
                *mean = square[channel..].iter().step_by(channels).sum::<f32>() / count;
            }
        }
    }
}

#[inline(always)]
fn add_rows<T: Copy + Into<f32>>(band: &[T], sums: &mut [f32]) {
    for row in band.chunks_exact(sums.len()) {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum += value.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_squares_average_what_is_left() {
        let pixels = Raster {
            values: &[1u8, 3, 10, 5, 7, 20, 2, 4, 9],
            width: 3,
        };
        let mut out = [0.0; 4];
        shrink(pixels, 1, 2, &mut out);
        assert_eq!(out, [4.0, 15.0, 3.0, 9.0]);
    }
}
