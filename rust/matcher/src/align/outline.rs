//! One contour of a shape, prepared once for any number of alignments.

use shapekin_geometry::polygon::Polygon;
use shapekin_geometry::{
    Contour, EvenPoints, Point, Shape, Similarity, StandardContour, magnitude,
};

/// Shares of the length at which a ring's two directions are told apart. No symmetry divides them.
const PROBES: [f64; 3] = [0.113, 0.271, 0.419];
/// Squared radii closer than this are a tie; rounding of float32 input stays below it.
const TIE: f64 = 1e-5;

/// Copies of a contour in any pose, mirror images included, give the same outline up to rounding.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The contour to match, standardised, and then the shape's others in the same coordinates.
    pub contours: Vec<Contour>,
    /// From those coordinates back to the caller's.
    pub restore: Similarity,
    pub(super) polygon: Polygon,
    pub(super) even: EvenPoints,
    /// Sums over the other contours that do not depend on the pose.
    pub(super) others: [f64; 5],
}

impl Outline {
    /// Prepares contour number `matched` of the shape, with a polygon of `segments` segments.
    pub fn new(shape: &Shape, matched: usize, segments: usize) -> Self {
        let others = || {
            (0..shape.contours.len())
                .filter(|&i| i != matched)
                .map(|i| &shape.contours[i])
        };
        let landmarks: Vec<Point> = others().map(|other| other.centre_and_radius().0).collect();
        let StandardContour { contour, restore } =
            StandardContour::with_landmarks(&shape.contours[matched], &landmarks);

        let reflected = contour.is_closed() && is_left_handed(&contour);
        let start = contour.points()[0];
        let heading = if start.norm_sqr() > TIE {
            start / magnitude(start)
        } else {
            Point::ONE
        };
        let turn = Similarity {
            factor: heading,
            offset: Point::ZERO,
            reflected,
        };
        let upright = turn.inverse();
        let mut points: Vec<Point> = Vec::with_capacity(contour.points().len() + 1);
        points.extend(contour.points().iter().map(|&z| upright.apply(z)));
        if reflected {
            points[1..].reverse();
        }
        let (contour, restore) = (
            Contour::new(points, contour.is_closed()),
            turn.then(&restore),
        );

        let (polygon, even) = (Polygon::new(&contour, segments), EvenPoints::new(&contour));
        let mut contours = vec![contour];
        contours.extend(others().map(|other| other.transformed(&restore.inverse())));
        Self {
            others: summarise(&contours, &polygon),
            contours,
            restore,
            polygon,
            even,
        }
    }

    pub fn contour(&self) -> &Contour {
        &self.contours[0]
    }

    pub(super) fn is_closed(&self) -> bool {
        self.polygon.closed
    }

    /// An order that depends on the shapes alone, in which open curves come first.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        fn key(outline: &Outline) -> impl Iterator<Item = f64> {
            let vertices = outline.polygon.vertices.iter().flat_map(|z| [z.re, z.im]);
            [f64::from(outline.is_closed()), -outline.contour().length()]
                .into_iter()
                .chain(vertices)
        }
        key(self).le(key(other))
    }
}

fn is_left_handed(ring: &Contour) -> bool {
    let leans = PROBES.map(|share| ring.at(share).norm_sqr() - ring.at(-share).norm_sqr());
    leans
        .into_iter()
        .find(|lean| lean.abs() > TIE)
        .is_some_and(|lean| lean < 0.0)
}

/// The size of the holes and further pieces, and by size: how elongated they are, and how far from
/// the centre, from the outline and from one another.
fn summarise(contours: &[Contour], polygon: &Polygon) -> [f64; 5] {
    let mut sums = [0.0; 5];
    if contours.len() == 1 {
        return sums;
    }
    let size = |contour: &Contour| {
        if polygon.closed {
            contour.area().abs()
        } else {
            contour.length()
        }
    };
    let total: f64 = contours.iter().map(size).sum::<f64>() + f64::MIN_POSITIVE;
    let others: Vec<_> = contours[1..]
        .iter()
        .map(|other| (size(other) / total, other.centre_and_radius()))
        .collect();
    let weight: f64 = others.iter().map(|other| other.0).sum::<f64>() + f64::MIN_POSITIVE;
    let middle = others
        .iter()
        .map(|(share, (centre, _))| centre * share)
        .sum::<Point>()
        / weight;
    let rim = contours[0].resample(256);
    let bounded = |length: f64| length / (1.0 + length);
    for (share, (centre, radius)) in others {
        let closeness = rim
            .iter()
            .map(|z| 1.0 / (1.0 + 4.0 * (z - centre).norm_sqr()))
            .sum::<f64>()
            / rim.len() as f64;
        let terms = [
            1.0,
            bounded(radius),
            bounded(magnitude(centre)),
            closeness,
            bounded(magnitude(centre - middle)),
        ];
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum += share * term;
        }
    }
    sums
}
