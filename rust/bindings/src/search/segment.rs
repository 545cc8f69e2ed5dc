//! Building, saving and opening index segments.

use super::convert::{Packed, damaged, unpack_all};
use crate::work::{parallel, serial};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use shapekin_index as index;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "shapekin._core.search")]
pub struct Segment(pub Arc<index::Segment>);

type Flags<'py> = Bound<'py, PyArray1<bool>>;

#[pymethods]
impl Segment {
    #[new]
    fn open(path: PathBuf, stamp: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(
            index::Segment::open(&path, stamp)?.map_err(damaged)?,
        )))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn is_damaged(&self) -> bool {
        self.0.is_damaged()
    }

    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(PyArray1::from_slice(py, self.0.rows().map_err(damaged)?))
    }

    fn kinds<'py>(&self, py: Python<'py>) -> PyResult<(Flags<'py>, Bound<'py, PyArray1<f32>>)> {
        let frames = self.0.frames().map_err(damaged)?;
        Ok((
            PyArray1::from_iter(py, frames.iter().map(|frame| frame.closed != 0)),
            PyArray1::from_iter(py, frames.iter().map(|frame| frame.unit)),
        ))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        Ok(serial(py, || self.0.save(&path))??)
    }
}

#[pyclass(module = "shapekin._core.search")]
pub struct SegmentBuilder(index::SegmentBuilder);

#[pymethods]
impl SegmentBuilder {
    #[new]
    fn new() -> Self {
        Self(Default::default())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn add_shapes(&mut self, py: Python, rows: Vec<i64>, shapes: Vec<Packed>) -> PyResult<()> {
        parallel(py, || {
            unpack_all(&shapes).map(|shapes| self.0.add_shapes(&rows, &shapes))
        })?
    }

    fn add_segment(
        &mut self,
        py: Python,
        segment: &Segment,
        keep: PyReadonlyArray1<bool>,
    ) -> PyResult<()> {
        /// The shapes that are copied before their parts are filed. More take more memory; fewer
        /// leave threads idle.
        const BATCH: usize = 2048;
        let kept: Vec<usize> = (0..)
            .zip(keep.as_array())
            .filter_map(|(shape, &keep)| keep.then_some(shape))
            .collect();
        kept.chunks(BATCH).try_for_each(|shapes| {
            parallel(py, || self.0.add_segment(&segment.0, shapes))?.map_err(damaged)?;
            py.check_signals()
        })
    }

    fn finish(&mut self, py: Python, stamp: &[u8]) -> PyResult<Segment> {
        let builder = std::mem::take(&mut self.0);
        Ok(Segment(Arc::new(parallel(py, || builder.finish(stamp))?)))
    }
}
