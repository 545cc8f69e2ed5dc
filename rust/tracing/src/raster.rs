//! A borrowed two-dimensional array of pixel values.

/// Pixel values, row by row. `width` counts the values in a row, so it includes any interleaved
/// channels.
#[derive(Clone, Copy)]
pub struct Raster<'a, T> {
    pub values: &'a [T],
    pub width: usize,
}

impl<'a, T> Raster<'a, T> {
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether a raster of one channel has a pixel in column `x` and row `y`.
    pub fn contains(&self, x: i64, y: i64) -> bool {
        (0..self.width as i64).contains(&x) && y >= 0 && y as usize * self.width < self.values.len()
    }

    pub fn row(&self, y: usize) -> &'a [T] {
        &self.values[y * self.width..][..self.width]
    }
}
