//! Telling holes from pieces by the even-odd rule.
//!
//! A horizontal ray from a point crosses the other contours an odd number of times exactly when the
//! point is in a hole. The rays of all contours are tested in one pass over the edges.

use crate::interrupt::checkpoint_after;
use crate::{Point, Shape, cross};

/// For each contour, whether it lies inside an odd number of the others. Open curves are never
/// holes.
pub fn holes(shape: &Shape) -> Vec<bool> {
    /// The shares at which each contour is tested. A hole may touch its outline, so the majority of
    /// several points decides. The shares are not simple fractions, so that on a symmetric contour
    /// they do not all fall on corners.
    const PROBES: [f64; 3] = [0.137, 0.461, 0.793];
    let count = shape.contours.len();
    if count == 1 || !shape.is_closed() {
        return vec![false; count];
    }
    let mut probes: Vec<(Point, usize, bool)> = (shape.contours.iter().enumerate())
        .flat_map(|(owner, contour)| PROBES.map(|share| (contour.at(share), owner, false)))
        .collect();
    // The probes are sorted by height, so that each edge visits only those that are level with it.
    probes.sort_by(|x, y| x.0.im.total_cmp(&y.0.im));
    for (index, contour) in shape.contours.iter().enumerate() {
        for (from, to) in contour.edges() {
            let (low, high) = if from.im < to.im {
                (from, to)
            } else {
                (to, from)
            };
            let first = probes.partition_point(|probe| probe.0.im < low.im);
            let level = probes[first..].partition_point(|probe| probe.0.im < high.im);
            checkpoint_after(1 + level);
            for (point, owner, inside) in &mut probes[first..first + level] {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Contour;

    fn square(left: f64, bottom: f64, side: f64) -> Contour {
        let corners = [(0.0, 0.0), (side, 0.0), (side, side), (0.0, side)];
        Contour::new(
            corners
                .map(|(x, y)| Point::new(left + x, bottom + y))
                .to_vec(),
            true,
        )
    }

    #[test]
    fn an_island_in_a_hole_and_a_separate_piece_are_not_holes() {
        let (plate, hole) = (square(0.0, 0.0, 9.0), square(1.0, 1.0, 6.0));
        let (island, piece) = (square(2.0, 2.0, 2.0), square(12.0, 1.0, 3.0));
        let shape = Shape {
            contours: vec![plate, hole, island, piece],
        };
        assert_eq!(holes(&shape), [false, true, false, false]);
    }
}
