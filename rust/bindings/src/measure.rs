//! `shapekin._core.measure`: the measurements of shapes, and which contours are holes.

use crate::convert::{points, shape_error};
use crate::work::{parallel, serial};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use shapekin_geometry::{Contour, Measurements, Shape, ShapeError};

fn row(packed: &PyBackedBytes) -> Result<[f64; 7], ShapeError> {
    let measured = Measurements::of(&Shape::unpack(packed)?);
    Ok([
        measured.area,
        measured.perimeter,
        measured.rectangle.length,
        measured.rectangle.width,
        measured.hull_area,
        measured.pieces as f64,
        measured.holes as f64,
    ])
}

#[pyfunction]
fn measurements(py: Python<'_>, shapes: Vec<PyBackedBytes>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    // Waking the thread pool takes longer than measuring one shape.
    let rows: Result<Vec<_>, _> = if shapes.len() == 1 {
        serial(py, || shapes.iter().map(row).collect())?
    } else {
        parallel(py, || shapes.par_iter().panic_fuse().map(row).collect())?
    };
    Ok(Array2::from(rows.map_err(shape_error)?).into_pyarray(py))
}

#[pyfunction]
fn holes(py: Python<'_>, rings: Vec<PyReadonlyArray2<f64>>) -> PyResult<Vec<bool>> {
    let rings: Vec<_> = rings.iter().map(points).collect();
    serial(py, || {
        let contours = rings.into_iter().map(|ring| Contour::new(ring, true));
        shapekin_geometry::holes(&Shape {
            contours: contours.collect(),
        })
    })
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(measurements, module)?)?;
    module.add_function(wrap_pyfunction!(holes, module)?)
}
