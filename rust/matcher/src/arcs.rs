//! The cosine coefficients of any arc of a contour.
//!
//! An arc's points, as complex numbers, are averaged in a few bins and given a discrete cosine
//! transform (DCT-II). Turning or scaling the arc multiplies every coefficient by one complex
//! number, so a few coefficients describe its shape in any pose. Running sums make the cost of an
//! arc independent of its length.
//!
//! ```
//! use num_complex::Complex32;
//! use shapekin_matcher::arcs::Arcs;
//!
//! let line: Vec<_> = (0..=100).map(|x| Complex32::new(x as f32, 0.0)).collect();
//! let series = Arcs::new(&line).series(20.0, 32.0);
//! assert_eq!(series.centre, Complex32::new(36.0, 0.0));
//! // The first coefficient points from the arc's end to its start, and a line has no second.
//! assert!(series.terms[0].re < -10.0 && series.terms[1].norm() < 1e-4);
//! ```

use num_complex::Complex32;
use shapekin_geometry::{Point, narrow, widen};
use std::array::from_fn;
use std::f32::consts::PI;
use std::sync::LazyLock;

/// An arc is averaged in this many bins before its cosine transform.
const BINS: usize = 16;
/// The number of coefficients, not counting the centre. Higher ones hold mostly noise.
pub const TERMS: usize = 9;

/// For each bin, its weight in the first coefficient and its weights in the eight others, which
/// fill one vector.
pub(crate) static COSINES: LazyLock<[(f32, [f32; TERMS - 1]); BINS]> = LazyLock::new(|| {
    let weight = |bin: usize, order: usize| {
        2.0 * (PI * order as f32 * (bin as f32 + 0.5) / BINS as f32).cos()
    };
    from_fn(|bin| (weight(bin, 1), from_fn(|k| weight(bin, k + 2))))
});

/// An arc as `centre + Σ terms[k] · cos(π (k + 1) t)`, where t runs from 0 to 1 along it.
#[derive(Clone, Copy, Debug)]
pub struct CosineSeries {
    pub centre: Complex32,
    pub terms: [Complex32; TERMS],
}

impl CosineSeries {
    /// The series of the same arc when it is run backwards: the odd orders change sign.
    pub fn reversed(&self) -> Self {
        let sign = |k: usize| if k.is_multiple_of(2) { -1.0 } else { 1.0 };
        Self {
            centre: self.centre,
            terms: from_fn(|k| self.terms[k] * sign(k)),
        }
    }

    /// The series of the arc's mirror image in the x axis.
    pub fn reflected(&self) -> Self {
        Self {
            centre: self.centre.conj(),
            terms: self.terms.map(|term| term.conj()),
        }
    }
}

/// A contour prepared to give the series of any of its arcs.
pub struct Arcs {
    /// The integral of the position up to each point. It goes twice around, so that a ring's arcs
    /// need not wrap, and is in double precision, so that a short arc far along stays exact.
    sums: Vec<Point>,
}

impl Arcs {
    /// Takes two or more evenly spaced points. A ring must end with its first point again.
    pub fn new(points: &[Complex32]) -> Self {
        let mut sums = Vec::with_capacity(2 * points.len());
        let mut sum = Point::ZERO;
        sums.push(sum);
        sums.extend(points.windows(2).map(|step| {
            sum += widen(step[0] + step[1]) * 0.5;
            sum
        }));
        sums.extend_from_within(1..);
        sums[points.len()..]
            .iter_mut()
            .for_each(|second_lap| *second_lap += sum);
        Self { sums }
    }

    /// The series of the arc that begins at `start` and has this `length`, both counted in steps
    /// between points. The start is not negative, and only a ring's arc may pass the last point.
    #[inline(always)]
    pub fn series(&self, start: f32, length: f32) -> CosineSeries {
        let sum_to = |bin: usize| {
            let place = f64::from(start) + f64::from(length) * (bin as f64 / BINS as f64);
            let step = (place as i32 as usize).min(self.sums.len() - 2);
            let (from, to) = (self.sums[step], self.sums[step + 1]);
            from + (to - from) * (place - step as i32 as f64)
        };
        let (mut first, mut xs, mut ys) = (Complex32::ZERO, [0.0; TERMS - 1], [0.0; TERMS - 1]);
        let (at_start, per_length) = (sum_to(0), length.recip());
        let mut before = at_start;
        for (bin, (first_weight, weights)) in COSINES.iter().enumerate() {
            let after = sum_to(bin + 1);
            let z = narrow(after - before) * per_length;
            before = after;
            first += z * first_weight;
            for k in 0..TERMS - 1 {
                xs[k] += z.re * weights[k];
                ys[k] += z.im * weights[k];
            }
        }
        let mut terms = [first; TERMS];
        for k in 0..TERMS - 1 {
            terms[k + 1] = Complex32::new(xs[k], ys[k]);
        }
        CosineSeries {
            centre: narrow(before - at_start) * per_length,
            terms,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ring of 100 steps. The transform does not care that they are uneven.
    fn ring() -> Vec<Complex32> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut points: Vec<_> = (0..100)
            .map(|_| Complex32::new(random.f32(), random.f32()))
            .collect();
        points.push(points[0]);
        points
    }

    fn assert_close(found: &CosineSeries, expected: &CosineSeries) {
        assert!((found.centre - expected.centre).norm() < 1e-5);
        for (found, expected) in found.terms.iter().zip(expected.terms) {
            assert!((found - expected).norm() < 1e-5, "{found} {expected}");
        }
    }

    #[test]
    fn an_arc_past_the_start_of_a_ring_has_the_plain_cosine_transform() {
        let points = ring();
        let middle = |step: usize| (points[step % 100] + points[step % 100 + 1]) / 2.0;
        let bin = |bin: usize| (middle(90 + 2 * bin) + middle(91 + 2 * bin)) / 2.0;
        let transform = |order: usize| {
            let cosine = |i: usize| (PI * order as f32 * (i as f32 + 0.5) / 16.0).cos();
            (0..16).map(|i| bin(i) * cosine(i)).sum::<Complex32>() / 16.0
        };
        let expected = CosineSeries {
            centre: transform(0),
            terms: from_fn(|k| 2.0 * transform(k + 1)),
        };
        assert_close(&Arcs::new(&points).series(90.0, 32.0), &expected);
    }

    #[test]
    fn reversing_and_reflecting_a_series_is_the_same_as_doing_so_to_the_points() {
        let points = ring();
        let series = Arcs::new(&points).series(10.25, 40.5);
        let reversed: Vec<_> = points.iter().rev().copied().collect();
        let reflected: Vec<_> = points.iter().map(|z| z.conj()).collect();
        assert_close(
            &Arcs::new(&reversed).series(49.25, 40.5),
            &series.reversed(),
        );
        assert_close(
            &Arcs::new(&reflected).series(10.25, 40.5),
            &series.reflected(),
        );
    }
}
