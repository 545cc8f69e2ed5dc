//! The standardised contours of a shape, on which its parts and stretches are measured.

use shapekin_geometry::{Contour, Shape, StandardContour, magnitude};

/// Standardises every contour. A symmetric contour has no start of its own, so the contours around
/// it settle where it starts.
pub fn standardise(shape: &Shape) -> Vec<StandardContour> {
    let main = StandardContour::of_main(shape);
    let start = main.restore.apply(main.contour.points()[0]);
    let others = shape.contours[1..].iter().map(|contour| {
        let (centre, radius) = contour.centre_and_radius();
        // The landmark is the main contour's start, brought close. Seen from afar, all the starts
        // of a small round hole would tie.
        let toward_start = (start - centre) * (radius / magnitude(start - centre).max(radius));
        StandardContour::with_landmarks(contour, &[centre + toward_start])
    });
    std::iter::once(main).chain(others).collect()
}

/// The standardised contours, with their new starts and windings, in the shape's own coordinates.
pub fn restored_contours(shape: &Shape) -> Vec<Contour> {
    standardise(shape)
        .iter()
        .map(|standard| standard.contour.transformed(&standard.restore))
        .collect()
}
