mod alignment;
mod candidate;
mod heading_correlation;
mod model_selection;
mod options;
mod outline;

pub use alignment::{Alignment, align, align_from, distance};
pub use options::Options;
pub use outline::Outline;
