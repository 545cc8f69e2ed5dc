mod builder;
mod bundles;
mod median_split;
mod postings;
mod reader;

pub use builder::SegmentBuilder;
pub use reader::{DESCRIPTOR_VERSION, Segment};

pub(crate) use bundles::BUNDLE;
pub(crate) use postings::{PartOwner, heading_byte};
