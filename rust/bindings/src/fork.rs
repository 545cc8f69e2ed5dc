//! Keeping a fork from copying a value that another thread is still making.
//!
//! The matchers' tables, and the types that PyO3 and NumPy's bindings look up, are each made on
//! first use, under a lock and without the GIL. A child that was forked meanwhile would wait for
//! that lock for ever. Making them on import would slow every start, so they are made just before
//! a fork, by using each once. If another thread is making one, that waits for it.

use crate::convert::{ShapeError, point_array};
use numpy::{PyReadonlyArray2, dtype};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};
use shapekin_geometry::Point;
use std::path::PathBuf;

#[pyfunction]
fn before_fork(py: Python) -> PyResult<()> {
    shapekin_matcher::make_tables();
    py.get_type::<ShapeError>();
    PyString::new(py, "").extract::<PathBuf>()?;
    // No thread can be converting an array unless NumPy is loaded, and loading it is slow.
    if py.import("sys")?.getattr("modules")?.contains("numpy")? {
        point_array(py, vec![Point::ZERO]).extract::<PyReadonlyArray2<f64>>()?;
        dtype::<bool>(py);
        dtype::<u8>(py);
        dtype::<u32>(py);
        dtype::<i32>(py);
        dtype::<i64>(py);
        dtype::<f32>(py);
    }
    Ok(())
}

pub fn register(core: &Bound<PyModule>) -> PyResult<()> {
    let py = core.py();
    // Windows has no fork.
    if let Some(register_at_fork) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [("before", wrap_pyfunction!(before_fork, core)?)].into_py_dict(py)?;
        register_at_fork.call((), Some(&hooks))?;
    }
    Ok(())
}
