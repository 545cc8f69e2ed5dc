//! How far each pixel's colour is from the ground's.

use super::Raster;

/// One channel of the ground: the weights of 1, u, v, u², uv and v², where u and v run from 0 to 1
/// across and down the picture.
pub type Surface = [f32; 6];

/// The greatest difference from the ground in any channel. `pixels` interleaves the channels, one
/// or three, and `out` has one value per pixel.
pub fn contrast(pixels: Raster<u8>, ground: &[Surface], out: &mut [u8]) {
    let (channels, height) = (ground.len(), pixels.height());
    let width = pixels.width / channels;
    let even = ground.iter().all(|surface| surface[1..] == [0.0; 5]);
    // Light changes slowly, so neighbouring rows share one row of ground.
    let band = if even { height } else { height.div_ceil(256) };
    let mut expected = vec![0u8; pixels.width];
    let mut differences = vec![0u8; pixels.width];
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        if y % band == 0 {
            let v = (y as f32 + band as f32 / 2.0) / height as f32;
            for (x, pixel) in expected.chunks_exact_mut(channels).enumerate() {
                let u = (x as f32 + 0.5) / width as f32;
                for (value, [c, cu, cv, cuu, cuv, cvv]) in pixel.iter_mut().zip(ground) {
                    *value = (c + u * (cu + u * cuu + v * cuv) + v * (cv + v * cvv) + 0.5) as u8;
                }
            }
        }
        if channels == 1 {
            subtract(pixels.row(y), &expected, out);
        } else {
            subtract(pixels.row(y), &expected, &mut differences);
            for (out, [red, green, blue]) in out.iter_mut().zip(differences.as_chunks().0) {
                *out = *red.max(green).max(blue);
            }
        }
    }
}

fn subtract(a: &[u8], b: &[u8], out: &mut [u8]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.abs_diff(*b);
    }
}
