//! `shapekin._core.tracing`: the loops over pixels. Python passes only arrays that are C-contiguous
//! and not empty.

use crate::convert::{point_array, shape_error};
use crate::work;
use numpy::ndarray::{Dimension, IntoDimension};
use numpy::{
    Element, PyArray, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray, PyReadonlyArray2,
    PyReadonlyArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use shapekin_tracing::{
    self as tracing, AreaLimit, Background, ContrastValue, DustLimits, Raster, Trace,
};

/// For each object its rings, its area and whether it touches the border; and then the numbers of
/// specks and of pinholes.
type PyTrace<'py> = (
    Vec<(Vec<Bound<'py, PyArray2<f64>>>, f64, bool)>,
    usize,
    usize,
);

/// The fields of an `AreaLimit`, in their order.
type PyAreaLimit = (f64, f64, f64);

/// A picture of (height, width, channels).
#[derive(FromPyObject)]
enum Pixels<'py> {
    Bytes(PyReadonlyArray3<'py, u8>),
    Floats(PyReadonlyArray3<'py, f32>),
}

fn raster<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<T, D>,
) -> PyResult<Raster<'a, T>> {
    Ok(Raster {
        values: array.as_slice()?,
        width: array.shape()[1..].iter().product(),
    })
}

fn dust_limits((piece, hole): (PyAreaLimit, PyAreaLimit)) -> DustLimits {
    let limit = |(share, least, most)| AreaLimit { share, least, most };
    DustLimits {
        piece: limit(piece),
        hole: limit(hole),
    }
}

fn py_trace(py: Python<'_>, trace: Trace) -> PyTrace<'_> {
    let objects = trace.objects.into_iter().map(|object| {
        let rings = object.rings.into_iter().map(|ring| point_array(py, ring));
        (rings.collect(), object.area, object.touches_border)
    });
    (objects.collect(), trace.specks, trace.pinholes)
}

/// A new array of this shape, which `fill` fills without the GIL.
fn filled<'py, T: Element, D: Dimension>(
    py: Python<'py>,
    shape: impl IntoDimension<Dim = D>,
    fill: impl FnOnce(&mut [T]) + Send,
) -> PyResult<Bound<'py, PyArray<T, D>>> {
    let result = PyArray::zeros(py, shape, false);
    let mut writable = result.readwrite();
    let out = writable.as_slice_mut()?;
    work::serial(py, || fill(out))?;
    Ok(result)
}

#[pyfunction]
fn flat_contrast<'py>(
    py: Python<'py>,
    pixels: PyReadonlyArray3<u8>,
    colour: &[u8],
) -> PyResult<Bound<'py, PyArray2<u8>>> {
    let (height, width, _) = pixels.as_array().dim();
    let pixels = raster(&pixels)?;
    filled(py, (height, width), |out| {
        tracing::flat_contrast(pixels, colour, out);
    })
}

#[pyfunction]
fn shrink<'py>(pixels: Pixels<'py>, block: usize) -> PyResult<Bound<'py, PyArray3<f32>>> {
    match pixels {
        Pixels::Bytes(pixels) => shrink_array(&pixels, block),
        Pixels::Floats(pixels) => shrink_array(&pixels, block),
    }
}

fn shrink_array<'py, T: Element + Copy + Into<f32>>(
    array: &PyReadonlyArray3<'py, T>,
    block: usize,
) -> PyResult<Bound<'py, PyArray3<f32>>> {
    let (height, width, channels) = array.as_array().dim();
    let pixels = raster(array)?;
    let shape = (height.div_ceil(block), width.div_ceil(block), channels);
    filled(array.py(), shape, |out| {
        tracing::shrink(pixels, channels, block, out);
    })
}

#[pyfunction]
fn photo_contrast<'py>(
    pixels: Pixels<'py>,
    background: PyReadonlyArray3<f32>,
    offset: f32,
    brightness_weight: f32,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    scaled_contrast(pixels, &background, offset, brightness_weight, 1.0)
}

#[pyfunction]
fn photo_contrast_bytes<'py>(
    pixels: Pixels<'py>,
    background: PyReadonlyArray3<f32>,
    offset: f32,
    brightness_weight: f32,
    scale: f32,
) -> PyResult<Bound<'py, PyArray2<u8>>> {
    scaled_contrast(pixels, &background, offset, brightness_weight, scale)
}

fn scaled_contrast<'py, C: Element + ContrastValue>(
    pixels: Pixels<'py>,
    tones: &PyReadonlyArray3<f32>,
    offset: f32,
    brightness_weight: f32,
    scale: f32,
) -> PyResult<Bound<'py, PyArray2<C>>> {
    let background = Background {
        tones: raster(tones)?,
        channels: tones.shape()[2],
        offset,
        brightness_weight,
    };
    match pixels {
        Pixels::Bytes(pixels) => contrast_of_array(&pixels, background, scale),
        Pixels::Floats(pixels) => contrast_of_array(&pixels, background, scale),
    }
}

fn contrast_of_array<'py, T: Element + Copy + Into<f32>, C: Element + ContrastValue>(
    array: &PyReadonlyArray3<'py, T>,
    background: Background,
    scale: f32,
) -> PyResult<Bound<'py, PyArray2<C>>> {
    let (height, width, _) = array.as_array().dim();
    let pixels = raster(array)?;
    filled(array.py(), (height, width), |out| {
        tracing::photo_contrast(pixels, background, scale, out);
    })
}

#[pyfunction]
fn trace<'py>(
    py: Python<'py>,
    contrast: PyReadonlyArray2<u8>,
    level: f64,
    clear_level: f64,
    dust: (PyAreaLimit, PyAreaLimit),
) -> PyResult<PyTrace<'py>> {
    let contrast = raster(&contrast)?;
    let dust = dust_limits(dust);
    let trace = work::serial(py, || tracing::trace(contrast, level, clear_level, dust))?;
    Ok(py_trace(py, trace.map_err(shape_error)?))
}

#[pyfunction]
fn trace_labels<'py>(
    py: Python<'py>,
    labels: PyReadonlyArray2<u32>,
    dust: (PyAreaLimit, PyAreaLimit),
) -> PyResult<Vec<(u32, PyTrace<'py>)>> {
    let labels = raster(&labels)?;
    let regions = work::serial(py, || tracing::trace_labels(labels, dust_limits(dust)))?;
    let regions = regions.map_err(shape_error)?.into_iter();
    Ok(regions
        .map(|(id, trace)| (id, py_trace(py, trace)))
        .collect())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(flat_contrast, module)?)?;
    module.add_function(wrap_pyfunction!(shrink, module)?)?;
    module.add_function(wrap_pyfunction!(photo_contrast, module)?)?;
    module.add_function(wrap_pyfunction!(photo_contrast_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(trace, module)?)?;
    module.add_function(wrap_pyfunction!(trace_labels, module)?)
}
