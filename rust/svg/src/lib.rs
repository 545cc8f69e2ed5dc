//! The paths that an SVG document paints, as polylines in the page's coordinates.
//!
//! `usvg` resolves styles, `use`, `switch`, symbols and units as a browser does. This crate walks
//! the result and flattens its curves. Text and pictures are left out, and no file is opened.
//!
//! ```
//! use shapekin_svg::{Flattening, Painting};
//!
//! let text = r#"<svg><rect id="lid" width="4" height="3" transform="scale(2)"/></svg>"#;
//! let flattening = Flattening { flatness: 1e-4, max_points: 1000 };
//! let lid = &Painting::of(text, flattening)?.paths[0];
//! assert_eq!(lid.id, "lid");
//! assert_eq!(lid.subpaths[0].points, [[0.0, 0.0], [8.0, 0.0], [8.0, 6.0], [0.0, 6.0]]);
//! # Ok::<(), shapekin_svg::Error>(())
//! ```

mod flatten;
mod painting;

pub use flatten::{Flattening, Subpath};
pub use painting::{Clip, Fill, PaintedPath, Painting};

/// Why a document gives no painting.
#[derive(Debug)]
pub enum Error {
    /// `usvg` refused the document.
    Invalid(usvg::Error),
    /// The polylines would have more than [`Flattening::max_points`] points.
    TooManyPoints,
}
