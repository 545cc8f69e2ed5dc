//! Searching many shapes.

mod collection;
mod container;
mod partial;
mod segment;
mod whole;

pub use collection::{Collection, Hit, Request};
pub use container::Damaged;
pub use segment::{DESCRIPTOR_VERSION, Segment, SegmentBuilder};
pub use whole::WholeQuery;
