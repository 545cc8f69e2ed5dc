//! The contrast of a photo with an unevenly lit background.
//!
//! Each value becomes a *tone*, the square root of the value plus an offset. The tones are blurred
//! by [1, 2, 1] / 4 along both axes, and the contrast is their distance from the background's. The
//! work goes a row at a time, in plain loops that the compiler vectorises.

use crate::raster::Raster;
use fearless_simd::dispatch;
use shapekin_geometry::simd::{rounded_byte, vector_level};

/// A photo's background, and how pixels are compared with it.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    /// A grid of at least two by two tones, whose corners lie on the picture's corners.
    pub tones: Raster<'a, f32>,
    /// The number of channels that the grid and the picture interleave, which is one or three.
    pub channels: usize,
    /// What is added to a value before its root is taken.
    pub offset: f32,
    /// How much a difference of brightness counts beside a difference of colour.
    pub brightness_weight: f32,
}

/// A type in which contrast can be stored.
pub trait ContrastValue: Copy {
    fn from_contrast(contrast: f32) -> Self;
}

impl ContrastValue for f32 {
    #[inline(always)]
    fn from_contrast(contrast: f32) -> Self {
        contrast
    }
}

impl ContrastValue for u8 {
    #[inline(always)]
    fn from_contrast(contrast: f32) -> Self {
        rounded_byte(contrast)
    }
}

/// Writes to `out` each pixel's contrast with the background, times `scale`.
pub fn photo_contrast<T: Copy + Into<f32>, C: ContrastValue>(
    pixels: Raster<T>,
    background: Background,
    scale: f32,
    out: &mut [C],
) {
    dispatch!(vector_level(), _simd => contrast_rows(pixels, background, scale, out));
}

#[inline(always)]
fn contrast_rows<T: Copy + Into<f32>, C: ContrastValue>(
    pixels: Raster<T>,
    background: Background,
    scale: f32,
    out: &mut [C],
) {
    let channels = background.channels;
    let length = pixels.width;
    let height = pixels.height();
    let mut tones = vec![0.0; length + 2 * channels];
    let mut here = vec![0.0; length];
    blurred_tones(pixels.row(0), background, &mut tones, &mut here);
    let mut above = here.clone();
    let mut below = here.clone();

    let mut differences = vec![0.0; length];
    let mut upper_grid_row = vec![0.0; length];
    let mut lower_grid_row = vec![0.0; length];
    let mut stretched_cell = None;
    for (y, out_row) in out.chunks_exact_mut(length / channels).enumerate() {
        let next_row = pixels.row((y + 1).min(height - 1));
        blurred_tones(next_row, background, &mut tones, &mut below);
        let (cell, share) = grid_cell(y, height, background.tones.height());
        if stretched_cell != Some(cell) {
            std::mem::swap(&mut upper_grid_row, &mut lower_grid_row);
            if stretched_cell.is_none_or(|previous| previous + 1 != cell) {
                stretch(background.tones.row(cell), channels, &mut upper_grid_row);
            }
            stretch(
                background.tones.row(cell + 1),
                channels,
                &mut lower_grid_row,
            );
            stretched_cell = Some(cell);
        }
        let rows = above.iter().zip(&here).zip(&below);
        let grid_rows = upper_grid_row.iter().zip(&lower_grid_row);
        for ((difference, ((above, here), below)), (upper, lower)) in
            differences.iter_mut().zip(rows).zip(grid_rows)
        {
            let blurred = (above + below + 2.0 * here) / 16.0;
            *difference = blurred - (upper + (lower - upper) * share);
        }
        write_lengths(&differences, background, scale, out_row);
        std::mem::swap(&mut above, &mut here);
        std::mem::swap(&mut here, &mut below);
    }
}

/// Writes a row's tones to `out`, summed with the weights [1, 2, 1]. `tones` is room to work in,
/// with one more pixel at each end, where the row's own ends are repeated.
#[inline(always)]
fn blurred_tones<T: Copy + Into<f32>>(
    row: &[T],
    background: Background,
    tones: &mut [f32],
    out: &mut [f32],
) {
    let channels = background.channels;
    for (tone, &value) in tones[channels..].iter_mut().zip(row) {
        *tone = (value.into() + background.offset).sqrt();
    }
    tones.copy_within(channels..2 * channels, 0);
    tones.copy_within(row.len()..row.len() + channels, row.len() + channels);
    let neighbours = tones.iter().zip(&tones[2 * channels..]);
    for ((sum, here), (left, right)) in out.iter_mut().zip(&tones[channels..]).zip(neighbours) {
        *sum = left + right + 2.0 * here;
    }
}

/// Writes the length of each pixel's difference, with its brightness weighted down.
#[inline(always)]
fn write_lengths<C: ContrastValue>(
    differences: &[f32],
    background: Background,
    scale: f32,
    out: &mut [C],
) {
    if background.channels == 1 {
        for (out, difference) in out.iter_mut().zip(differences) {
            *out = C::from_contrast(difference.abs() * scale);
        }
        return;
    }
    let discount = (1.0 - background.brightness_weight.powi(2)) / 3.0;
    for (out, [red, green, blue]) in out.iter_mut().zip(differences.as_chunks().0) {
        let sum = red + green + blue;
        let square = red * red + green * green + blue * blue - discount * sum * sum;
        *out = C::from_contrast(square.sqrt() * scale);
    }
}

/// Interpolates one row of the grid linearly to the picture's width.
fn stretch(grid_row: &[f32], channels: usize, out: &mut [f32]) {
    let width = out.len() / channels;
    let nodes = grid_row.len() / channels;
    for (x, pixel) in out.chunks_exact_mut(channels).enumerate() {
        let (cell, share) = grid_cell(x, width, nodes);
        let (left, right) = grid_row[cell * channels..].split_at(channels);
        for ((value, left), right) in pixel.iter_mut().zip(left).zip(right) {
            *value = left + (right - left) * share;
        }
    }
}

/// The grid's node before a pixel's centre, and the share of the way to the next node.
#[inline(always)]
fn grid_cell(pixel: usize, pixels: usize, nodes: usize) -> (usize, f32) {
    let position = (pixel as f32 + 0.5) * ((nodes - 1) as f32 / pixels as f32);
    let cell = (position as usize).min(nodes - 2);
    (cell, position - cell as f32)
}
