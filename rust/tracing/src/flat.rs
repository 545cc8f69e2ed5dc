//! The contrast of a picture with a background of one flat colour.

use crate::raster::Raster;

/// Writes to `out`, for each pixel, its greatest difference from `colour` in any channel.
///
/// `pixels` interleaves as many channels as `colour` has, which is one or three.
pub fn flat_contrast(pixels: Raster<u8>, colour: &[u8], out: &mut [u8]) {
    let width = pixels.width / colour.len();
    let background = colour.repeat(width);
    let mut differences = vec![0u8; pixels.width];
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        if colour.len() == 1 {
            subtract(pixels.row(y), &background, out);
        } else {
            subtract(pixels.row(y), &background, &mut differences);
            greatest_of_three(&mut differences, out);
        }
    }
}

fn subtract(a: &[u8], b: &[u8], out: &mut [u8]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.abs_diff(*b);
    }
}

/// The greatest channel of each pixel. Taking the maximum at every byte and then picking each third
/// byte is faster than taking it once a pixel, because the first loop vectorises.
fn greatest_of_three(values: &mut [u8], out: &mut [u8]) {
    for i in 0..values.len() - 2 {
        values[i] = values[i].max(values[i + 1]).max(values[i + 2]);
    }
    for (out, [first, _, _]) in out.iter_mut().zip(values.as_chunks().0) {
        *out = *first;
    }
}
