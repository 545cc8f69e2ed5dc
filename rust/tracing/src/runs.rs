//! Run-length encoding: a region as the intervals of each row that it covers.

use crate::raster::Raster;
use shapekin_geometry::ShapeError;
use std::collections::BTreeMap;

/// Only noise or texture has more runs, and tracing them would take gigabytes.
const MAX_RUNS: usize = 10_000_000;

/// Columns `start..stop` of row `y`. A region lists its runs in reading order.
#[derive(Clone, Copy)]
pub struct PixelRun {
    pub y: u32,
    pub start: u32,
    pub stop: u32,
}

impl PixelRun {
    fn new(y: usize, start: usize, stop: usize) -> Self {
        Self {
            y: y as u32,
            start: start as u32,
            stop: stop as u32,
        }
    }
}

/// The runs of the pixels whose value is above `level`.
pub fn above(raster: Raster<u8>, level: u8) -> Result<Vec<PixelRun>, ShapeError> {
    let mut runs = Vec::new();
    for y in 0..raster.height() {
        let row = raster.row(y);
        let mut start = skip(row, 0, |value| value <= level);
        while start < row.len() {
            let stop = skip(row, start, |value| value > level);
            runs.push(PixelRun::new(y, start, stop));
            start = skip(row, stop, |value| value <= level);
        }
        check_count(runs.len())?;
    }
    Ok(runs)
}

/// The runs of each label other than 0.
pub fn by_label(raster: Raster<u32>) -> Result<BTreeMap<u32, Vec<PixelRun>>, ShapeError> {
    let mut regions = BTreeMap::<u32, Vec<PixelRun>>::new();
    let mut count = 0;
    for y in 0..raster.height() {
        let row = raster.row(y);
        let mut start = 0;
        while let Some(&label) = row.get(start) {
            let stop = skip(row, start, |value| value == label);
            if label != 0 {
                let run = PixelRun::new(y, start, stop);
                regions.entry(label).or_default().push(run);
                count += 1;
            }
            start = stop;
        }
        check_count(count)?;
    }
    Ok(regions)
}

/// The first column from `x` on whose value fails `test`.
#[inline]
fn skip<T: Copy>(row: &[T], mut x: usize, test: impl Fn(T) -> bool) -> usize {
    // Without an early exit, the test of a whole chunk becomes a few vector instructions.
    while let Some(chunk) = row[x..].first_chunk::<32>()
        && chunk.iter().fold(true, |all, &value| all & test(value))
    {
        x += 32;
    }
    x + row[x..].iter().take_while(|&&value| test(value)).count()
}

fn check_count(runs: usize) -> Result<(), ShapeError> {
    if runs > MAX_RUNS {
        return Err(ShapeError(
            "the picture is noise or texture throughout, not objects on a plain background".into(),
        ));
    }
    Ok(())
}
