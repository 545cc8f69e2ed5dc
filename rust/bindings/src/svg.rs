//! `shapekin._core.svg`: the paths that an SVG document paints.

use crate::convert::ShapeError;
use crate::work;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use shapekin_svg::{self as svg, Error, Flattening};

#[pyclass(frozen, get_all, module = "shapekin._core.svg")]
struct Subpath {
    points: Py<PyArray2<f64>>,
    closed: bool,
}

#[pyclass(frozen, get_all, module = "shapekin._core.svg")]
struct Fill {
    colour: Option<(u8, u8, u8)>,
    opacity: f32,
    is_even_odd: bool,
}

#[pyclass(frozen, get_all, module = "shapekin._core.svg")]
struct PaintedPath {
    id: String,
    subpaths: Vec<Py<Subpath>>,
    fill: Option<Py<Fill>>,
    stroke_width: f64,
    clip: Option<usize>,
}

#[pyclass(frozen, get_all, module = "shapekin._core.svg")]
struct Clip {
    paths: Vec<Py<PaintedPath>>,
    uses_luminance: bool,
    within: Option<usize>,
}

#[pyclass(frozen, get_all, module = "shapekin._core.svg")]
struct Painting {
    paths: Vec<Py<PaintedPath>>,
    clips: Vec<Py<Clip>>,
    size: (f64, f64),
    malformed: Vec<String>,
}

fn python_paths(py: Python, paths: Vec<svg::PaintedPath>) -> PyResult<Vec<Py<PaintedPath>>> {
    let subpath = |svg::Subpath { points, closed }| {
        let points = Array2::from(points).into_pyarray(py).unbind();
        Py::new(py, Subpath { points, closed })
    };
    let fill = |fill: svg::Fill| {
        let converted = Fill {
            colour: fill.colour.map(Into::into),
            opacity: fill.opacity,
            is_even_odd: fill.is_even_odd,
        };
        Py::new(py, converted)
    };
    let path = |path: svg::PaintedPath| {
        let subpaths = path.subpaths.into_iter().map(subpath);
        let converted = PaintedPath {
            id: path.id,
            subpaths: subpaths.collect::<PyResult<_>>()?,
            fill: path.fill.map(fill).transpose()?,
            stroke_width: path.stroke_width,
            clip: path.clip,
        };
        Py::new(py, converted)
    };
    paths.into_iter().map(path).collect()
}

#[pyfunction]
fn paint(py: Python, text: &str, flatness: f64, max_points: usize) -> PyResult<Painting> {
    let flattening = Flattening {
        flatness,
        max_points,
    };
    let painting = work::serial(py, || svg::Painting::of(text, flattening))?;
    let painting = painting.map_err(|error| match error {
        Error::Invalid(cause) => ShapeError::new_err(format!("it is not valid SVG ({cause})")),
        Error::TooManyPoints => PyOverflowError::new_err("too many points"),
    })?;
    let clip = |clip: svg::Clip| {
        let converted = Clip {
            paths: python_paths(py, clip.paths)?,
            uses_luminance: clip.uses_luminance,
            within: clip.within,
        };
        Py::new(py, converted)
    };
    let clips = painting.clips.into_iter().map(clip);
    Ok(Painting {
        paths: python_paths(py, painting.paths)?,
        clips: clips.collect::<PyResult<_>>()?,
        size: painting.size.into(),
        malformed: painting.malformed,
    })
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Clip>()?;
    module.add_class::<Fill>()?;
    module.add_class::<PaintedPath>()?;
    module.add_class::<Painting>()?;
    module.add_class::<Subpath>()?;
    module.add_function(wrap_pyfunction!(paint, module)?)
}
