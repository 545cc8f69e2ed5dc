//! Searching many shapes.

pub mod correspond;

mod collection;
mod container;
mod frame;
mod medians;
mod partial;
mod segment;
mod shortlist;
mod whole;

pub use collection::{Collection, Found, Request};
pub use container::Damaged;
pub use frame::{Frame, Framed};
pub use partial::{PartialQuery, Placement, part_codes, place};
pub use segment::{DESCRIPTOR_VERSION, Segment, SegmentBuilder};
pub use whole::WholeQuery;
