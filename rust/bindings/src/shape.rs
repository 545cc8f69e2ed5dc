//! `shapekin._core.shape`: checking and packing the points of a `Shape`.

use crate::convert::{points, shape_error};
use crate::work::serial;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rustc_hash::{FxBuildHasher, FxHashSet};
use shapekin_geometry::interrupt::checkpoint_after;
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
fn contour_spans(packed: &[u8]) -> PyResult<Vec<(usize, usize)>> {
    let contours = PackedLayout::of(packed).map_err(shape_error)?.contours;
    Ok(contours
        .iter()
        .map(|bytes| (bytes.start, bytes.end))
        .collect())
}

#[pyfunction]
fn repeated_points(py: Python, packed: &[u8]) -> PyResult<usize> {
    let bytes = &packed[PackedLayout::of(packed).map_err(shape_error)?.contours[0].clone()];
    serial(py, || {
        let points = bytes.as_chunks::<{ size_of::<Point>() }>().0;
        let mut seen = FxHashSet::with_capacity_and_hasher(points.len(), FxBuildHasher);
        for &bytes in points {
            checkpoint_after(1);
            // Adding zero turns -0.0 into 0.0.
            let point = bytemuck::cast::<_, Point>(bytes) + Point::ZERO;
            seen.insert([point.re.to_bits(), point.im.to_bits()]);
        }
        points.len() - seen.len()
    })
}

#[pyfunction]
fn crc32(text: &str, points: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(text.as_bytes());
    hasher.update(points);
    hasher.finalize()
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
    module.add_function(wrap_pyfunction!(contour_spans, module)?)?;
    module.add_function(wrap_pyfunction!(crc32, module)?)?;
    module.add_function(wrap_pyfunction!(repeated_points, module)?)?;
    module.add_function(wrap_pyfunction!(vector_levels, module)?)
}
