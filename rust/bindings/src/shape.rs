//! `shapekin._core.shape`: checking and packing the points of a `Shape`.

use crate::convert::{points, shape_error};
use crate::work::serial;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use shapekin_geometry::simd::supported_levels;
use shapekin_geometry::{PackedLayout, Point, Shape};

#[pyfunction]
fn pack<'py>(
    py: Python<'py>,
    contours: Vec<Bound<PyArray2<f64>>>,
    closed: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    // Each array is borrowed in turn. Every borrow is checked against all others of the same base
    // array, so holding them together takes quadratic time.
    let copy = |array: &Bound<PyArray2<f64>>| {
        py.check_signals()?;
        Ok(points(&array.try_readonly()?))
    };
    let contours: Vec<Vec<Point>> = contours.iter().map(copy).collect::<PyResult<_>>()?;
    let contours: Vec<&[Point]> = contours.iter().map(Vec::as_slice).collect();
    py.check_signals()?;
    let packed = serial(py, || Shape::pack(&contours, closed))?.map_err(shape_error)?;
    py.check_signals()?;
    Ok(PyBytes::new(py, &packed))
}

#[pyfunction]
fn layout(packed: &[u8]) -> PyResult<(bool, Vec<(usize, usize)>)> {
    let PackedLayout { closed, contours } = PackedLayout::of(packed).map_err(shape_error)?;
    Ok((
        closed,
        contours
            .iter()
            .map(|bytes| (bytes.start, bytes.end))
            .collect(),
    ))
}

#[pyfunction]
fn vector_levels() -> Vec<&'static str> {
    supported_levels()
        .into_iter()
        .map(|(name, _)| name)
        .collect()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(pack, module)?)?;
    module.add_function(wrap_pyfunction!(layout, module)?)?;
    module.add_function(wrap_pyfunction!(vector_levels, module)?)
}
