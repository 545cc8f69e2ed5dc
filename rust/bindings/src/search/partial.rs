use super::{Packed, unpack_all};
use crate::convert::{Limits, unpack};
use crate::work::{parallel, serial};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use shapekin_index::{self as index, PartialQuery};

/// The distance, the stored shape's contour, and the transform.
type Placement = (f32, usize, [[f64; 3]; 3], (f32, f32));

#[pyfunction]
pub fn place(
    py: Python,
    query: Packed,
    stored: Packed,
    limits: Limits,
) -> PyResult<Option<Placement>> {
    parallel(py, || {
        let shapes = unpack_all(&[query, stored])?;
        let placement = index::place(&PartialQuery::new(&shapes[0]), &shapes[1], &limits.into());
        Ok(placement.map(|found| {
            (
                found.distance,
                found.contour,
                found.transform.matrix(),
                found.debug,
            )
        }))
    })?
}

#[pyfunction]
pub fn part_codes<'py>(py: Python<'py>, packed: &[u8]) -> PyResult<Bound<'py, PyArray2<u8>>> {
    let shape = unpack(packed)?;
    Ok(Array2::from(serial(py, || index::part_codes(&shape))?).into_pyarray(py))
}
