//! Part correspondence by chance probability functions, after Boaz J. Super, "Shape Part
//! Correspondence Using Chance Probability Functions". docs/part-correspondence.md is the guide.

mod arrangement;
mod cell_cpf;
mod code;
mod contours;
mod correspondence;
mod coverage;
mod cpf;
mod cpf_tables;
mod greedy_selection;
mod k_means;
mod null_matches;
mod pair_scores;
mod parts;
mod ssd;
mod stretch;
mod transfer;

pub use code::PartCode;
pub use contours::restored_contours;
pub use correspondence::{Correspondence, PartPair, correspond};
pub use cpf_tables::{CpfTables, PreparedParts};
pub use pair_scores::Measure;
pub use parts::Parts;
pub use stretch::Stretch;
pub use transfer::Transfer;
