//! Values round a ring, in a form whose loops the compiler turns into vector code.

use shapekin_geometry::Point;

/// Like `std::array::from_fn`, but always inlined, so that it is compiled for the caller's vector
/// level.
#[inline(always)]
pub fn each<const N: usize>(value: impl Fn(usize) -> f32) -> [f32; N] {
    let mut values = [0.0; N];
    for (i, slot) in values.iter_mut().enumerate() {
        *slot = value(i);
    }
    values
}

/// `N` values round a ring. They are held twice over, so that every cyclic shift is a slice.
#[repr(align(64))]
pub struct Signal<const N: usize>([[f32; N]; 2]);

impl<const N: usize> Signal<N> {
    #[inline(always)]
    pub fn new(value: impl Fn(usize) -> f32) -> Self {
        Self([each(value); 2])
    }

    /// For each point, the value that lies `offset` points ahead.
    #[inline(always)]
    pub fn ahead(&self, offset: usize) -> &[f32; N] {
        self.0.as_flattened()[offset % N..]
            .first_chunk()
            .expect("the values are held twice")
    }

    #[inline(always)]
    pub fn behind(&self, offset: usize) -> &[f32; N] {
        self.ahead(N - offset)
    }

    #[inline(always)]
    pub fn here(&self) -> &[f32; N] {
        &self.0[0]
    }
}

/// `N` points round a ring.
pub struct Ring<const N: usize> {
    pub x: Signal<N>,
    pub y: Signal<N>,
}

impl<const N: usize> Ring<N> {
    #[inline(always)]
    pub fn new(point: impl Fn(usize) -> Point) -> Self {
        Self {
            x: Signal::new(|i| point(i).re as f32),
            y: Signal::new(|i| point(i).im as f32),
        }
    }
}
