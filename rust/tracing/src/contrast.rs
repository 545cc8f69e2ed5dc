//! The contrast of a picture: how far each pixel's colour is from the background's.

use crate::raster::Raster;

/// Writes to `out`, for each pixel, its greatest difference from the background in any channel.
///
/// `background` is a coarse grid whose corners lie on the picture's corners. It and `pixels` both
/// interleave their channels, of which there are one or three.
pub fn contrast(pixels: Raster<u8>, background: Raster<f32>, channels: usize, out: &mut [u8]) {
    let (width, height) = (pixels.width / channels, pixels.height());
    // Light changes slowly, so neighbouring rows share one row of the background.
    let band = match background.height() {
        1 => height,
        rows => height.div_ceil(2 * rows),
    };
    let mut expected = vec![0u8; pixels.width];
    let mut differences = vec![0u8; pixels.width];
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        if y % band == 0 {
            let middle = (y + band / 2).min(height - 1);
            stretch_row(background, channels, (middle, height), &mut expected);
        }
        if channels == 1 {
            subtract(pixels.row(y), &expected, out);
        } else {
            subtract(pixels.row(y), &expected, &mut differences);
            greatest_of_three(&mut differences, out);
        }
    }
}

/// Interpolates the background grid bilinearly along row `y` of a picture of this `height`.
fn stretch_row(grid: Raster<f32>, channels: usize, (y, height): (usize, usize), out: &mut [u8]) {
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let (above, below, share) = between(y, height, grid.height());
    let pairs = grid.row(above).iter().zip(grid.row(below));
    let row: Vec<f32> = pairs.map(|(&a, &b)| mix(a, b, share)).collect();
    let (width, columns) = (out.len() / channels, row.len() / channels);
    for (x, pixel) in out.chunks_exact_mut(channels).enumerate() {
        let (left, right, share) = between(x, width, columns);
        for (c, value) in pixel.iter_mut().enumerate() {
            *value = (mix(row[left * channels + c], row[right * channels + c], share) + 0.5) as u8;
        }
    }
}

/// The grid lines on either side of a pixel, and how near it is to the second.
fn between(pixel: usize, pixels: usize, lines: usize) -> (usize, usize, f32) {
    let at = (pixel * (lines - 1)) as f32 / (pixels - 1).max(1) as f32;
    let before = at as usize;
    (before, (before + 1).min(lines - 1), at - before as f32)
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
