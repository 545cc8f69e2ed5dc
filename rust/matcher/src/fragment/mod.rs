mod code_block;
mod codebook;
mod compact_outline;

mod distance;
mod elastic;
mod fast_log;
mod parts;
mod poses;
mod query;
mod rigid;
mod screen;

pub use distance::{Placement, place};
pub use parts::part_codes;
pub use query::PartialQuery;

// What the part index needs in order to file parts, to find them again and to rank their outlines.
pub use code_block::{ArcCode, CODE_BYTES, CodeBlock, Distances, FAR, LANES, for_nearest};
pub use codebook::{CELLS, CODEBOOK};
pub use compact_outline::{StoredOutline, Vertex, decode, stored_outlines};

pub use distance::best_fit;
pub use parts::{PartSpan, stored_arcs, stored_parts};
pub use query::{QueryVariant, surprise};
pub use screen::Screen;
