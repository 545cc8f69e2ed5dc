//! A list of points stored as a structure of arrays.

use num_complex::Complex32;

/// Points whose x and y coordinates lie in separate arrays, so that one vector load reads the same
/// coordinate of several points.
#[derive(Clone, Default)]
pub struct SplitPoints {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
}

impl SplitPoints {
    pub fn zeros(count: usize) -> Self {
        Self {
            x: vec![0.0; count],
            y: vec![0.0; count],
        }
    }

    #[inline(always)]
    pub fn get(&self, i: usize) -> Complex32 {
        Complex32::new(self.x[i], self.y[i])
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, z: Complex32) {
        (self.x[i], self.y[i]) = (z.re, z.im);
    }

    /// The unit vector along the chord from each point to the point `span` places later.
    #[inline(always)]
    pub fn directions(&self, span: usize) -> Self {
        let count = self.x.len() - span;
        let mut chords = Self::zeros(count);
        let (x, y) = (&self.x[..count + span], &self.y[..count + span]);
        let ends = x.iter().zip(&x[span..]).zip(y.iter().zip(&y[span..]));
        for ((dx, dy), ((x0, x1), (y0, y1))) in chords.x.iter_mut().zip(&mut chords.y).zip(ends) {
            let (x, y) = (x1 - x0, y1 - y0);
            let shrink = 1.0 / (x * x + y * y + 1e-12).sqrt();
            (*dx, *dy) = (x * shrink, y * shrink);
        }
        chords
    }
}
