//! The contours of a shape, standardised, and which of them are holes.

use shapekin_geometry::{Contour, Shape, StandardContour, magnitude};

/// The contours that stretches refer to. Those around a symmetric one settle where it starts.
pub fn standardise(shape: &Shape) -> Vec<StandardContour> {
    let main = StandardContour::of_main(shape);
    let start = main.restore.apply(main.contour.points()[0]);
    let others = shape.contours[1..].iter().map(|contour| {
        let (centre, radius) = contour.centre_and_radius();
        // From afar, all the starts of a small round hole would look alike.
        let toward_start = (start - centre) * (radius / magnitude(start - centre).max(radius));
        StandardContour::with_landmarks(contour, &[centre + toward_start])
    });
    std::iter::once(main).chain(others).collect()
}

/// The same contours in the shape's own coordinates.
pub fn restored_contours(shape: &Shape) -> Vec<Contour> {
    standardise(shape)
        .iter()
        .map(|standard| standard.contour.transformed(&standard.restore))
        .collect()
}
