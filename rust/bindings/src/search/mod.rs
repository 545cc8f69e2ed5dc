//! Segments, and searches over them.

mod collection;
mod partial;
mod segment;

use crate::convert::shape_error;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;
use shapekin_geometry::Shape;
use shapekin_index::{DESCRIPTOR_VERSION, Damaged, Framed};

pyo3::create_exception!(shapekin._core.search, DamagedSegment, PyException);

fn damaged(_: Damaged) -> PyErr {
    DamagedSegment::new_err("an index segment is damaged")
}

/// `shapekin._pose.framed`: the packed points, the y axis and the unit.
#[derive(FromPyObject)]
struct Packed(PyBackedBytes, i16, f32);

fn unpack_all(shapes: &[Packed]) -> PyResult<Vec<Framed>> {
    let unpack = |Packed(points, y_axis, unit): &Packed| {
        Ok(Framed {
            shape: Shape::unpack(points).map_err(shape_error)?,
            y_axis: *y_axis,
            unit: *unit,
        })
    };
    shapes.par_iter().map(unpack).collect()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("DamagedSegment", module.py().get_type::<DamagedSegment>())?;
    module.add("DESCRIPTOR_VERSION", DESCRIPTOR_VERSION)?;
    module.add_function(wrap_pyfunction!(partial::place, module)?)?;
    module.add_function(wrap_pyfunction!(partial::part_codes, module)?)?;
    module.add_class::<segment::Segment>()?;
    module.add_class::<segment::SegmentBuilder>()?;
    module.add_class::<collection::Collection>()
}
