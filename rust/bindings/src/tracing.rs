//! `shapekin._core.tracing`: the loops over pixels. Python passes only arrays that are C-contiguous
//! and not empty.

use crate::convert::{point_array, shape_error};
use crate::work;
use numpy::ndarray::Dimension;
use numpy::{
    Element, PyArray2, PyArrayMethods, PyReadonlyArray, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use shapekin_tracing::{self as tracing, MinimumAreas, Object, Raster};

/// For each object, its rings and its area.
type Traced<'py> = Vec<(Vec<Bound<'py, PyArray2<f64>>>, f64)>;

fn raster<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<T, D>,
) -> PyResult<Raster<'a, T>> {
    Ok(Raster {
        values: array.as_slice()?,
        width: array.shape()[1..].iter().product(),
    })
}

fn minimum_areas((pixels, piece_share, hole_share): (f64, f64, f64)) -> MinimumAreas {
    MinimumAreas {
        pixels,
        piece_share,
        hole_share,
    }
}

fn traced(py: Python<'_>, objects: Vec<Object>) -> Traced<'_> {
    let convert = |Object { rings, area }| {
        let rings = rings.into_iter().map(|ring| point_array(py, ring));
        (rings.collect(), area)
    };
    objects.into_iter().map(convert).collect()
}

#[pyfunction]
fn contrast<'py>(
    py: Python<'py>,
    pixels: PyReadonlyArray3<u8>,
    ground: PyReadonlyArray3<f32>,
) -> PyResult<Bound<'py, PyArray2<u8>>> {
    let (height, width, channels) = pixels.as_array().dim();
    let (pixels, ground) = (raster(&pixels)?, raster(&ground)?);
    let result = PyArray2::zeros(py, (height, width), false);
    let mut writable = result.readwrite();
    let out = writable.as_slice_mut()?;
    work::serial(py, || tracing::contrast(pixels, ground, channels, out))?;
    Ok(result)
}

#[pyfunction]
fn choose_level(py: Python, contrast: PyReadonlyArray2<u8>) -> PyResult<f64> {
    let contrast = raster(&contrast)?;
    work::serial(py, || tracing::choose_level(contrast))
}

#[pyfunction]
fn trace<'py>(
    py: Python<'py>,
    contrast: PyReadonlyArray2<u8>,
    level: f64,
    dust: (f64, f64, f64),
) -> PyResult<Traced<'py>> {
    let contrast = raster(&contrast)?;
    let objects = work::serial(py, || tracing::trace(contrast, level, minimum_areas(dust)))?;
    Ok(traced(py, objects.map_err(shape_error)?))
}

#[pyfunction]
fn trace_labels<'py>(
    py: Python<'py>,
    labels: PyReadonlyArray2<u32>,
    dust: (f64, f64, f64),
) -> PyResult<Vec<(u32, Traced<'py>)>> {
    let labels = raster(&labels)?;
    let regions = work::serial(py, || tracing::trace_labels(labels, minimum_areas(dust)))?;
    let regions = regions.map_err(shape_error)?.into_iter();
    Ok(regions.map(|(id, found)| (id, traced(py, found))).collect())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(contrast, module)?)?;
    module.add_function(wrap_pyfunction!(choose_level, module)?)?;
    module.add_function(wrap_pyfunction!(trace, module)?)?;
    module.add_function(wrap_pyfunction!(trace_labels, module)?)
}
