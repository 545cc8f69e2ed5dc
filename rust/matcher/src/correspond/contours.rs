//! The contours of a shape, standardised, and which of them are holes.

use shapekin_geometry::{Contour, Point, Shape, Standard, cross, magnitude};

/// The contours that stretches refer to. Those around a symmetric one settle where it starts.
pub fn standardise(shape: &Shape) -> Vec<Standard> {
    let (main, others) = (shape.main(), &shape.contours[1..]);
    let measures: Vec<(Point, f64)> = others.iter().map(Contour::centre_and_radius).collect();
    let centres: Vec<Point> = measures.iter().map(|&(centre, _)| centre).collect();
    let main = Standard::with_landmarks(main, &centres);
    let start = main.restore.apply(main.contour.points()[0]);
    let others = others
        .iter()
        .zip(&measures)
        .map(|(contour, &(centre, radius))| {
            // From afar, all the starts of a small round hole would look alike.
            let toward_start = (start - centre) * (radius / magnitude(start - centre).max(radius));
            Standard::with_landmarks(contour, &[centre + toward_start])
        });
    std::iter::once(main).chain(others).collect()
}

/// The same contours in the shape's own coordinates.
pub fn restored(shape: &Shape) -> Vec<Contour> {
    standardise(shape)
        .iter()
        .map(|standard| standard.contour.transformed(&standard.restore))
        .collect()
}

/// For each contour, whether it lies inside an odd number of the others.
pub fn holes(shape: &Shape) -> Vec<bool> {
    /// A hole may touch its outline, so several of its points vote. No symmetry divides the shares.
    const PROBES: [f64; 3] = [0.137, 0.461, 0.793];
    let count = shape.contours.len();
    if count == 1 || !shape.is_closed() {
        return vec![false; count];
    }
    let mut probes: Vec<(Point, usize, bool)> = (shape.contours.iter().enumerate())
        .flat_map(|(owner, contour)| PROBES.map(|share| (contour.at(share), owner, false)))
        .collect();
    // Sorted by height, so that an edge meets only the probes level with it.
    probes.sort_by(|x, y| x.0.im.total_cmp(&y.0.im));
    for (index, contour) in shape.contours.iter().enumerate() {
        for (from, to) in contour.edges() {
            let (low, high) = if from.im < to.im {
                (from, to)
            } else {
                (to, from)
            };
            let first = probes.partition_point(|probe| probe.0.im < low.im);
            for (point, owner, inside) in probes[first..]
                .iter_mut()
                .take_while(|probe| probe.0.im < high.im)
            {
                *inside ^= *owner != index && cross(high - low, *point - low) > 0.0;
            }
        }
    }
    let mut votes = vec![0; count];
    for (_, owner, inside) in probes {
        votes[owner] += usize::from(inside);
    }
    votes
        .into_iter()
        .map(|votes| 2 * votes > PROBES.len())
        .collect()
}
