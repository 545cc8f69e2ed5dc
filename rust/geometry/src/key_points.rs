//! Key points: the significant positive maxima and negative minima of curvature.
//!
//! They are the places at which a part may begin and end, in section 2.2 of Boaz J. Super, "Shape
//! Part Correspondence Using Chance Probability Functions". Curvature is measured as the turning
//! angle between evenly spaced samples, under a Gaussian blur.

use crate::{Point, cross, dot};

/// The standard deviation of the blur on curvature, as a share of the length. With more, small
/// features merge and a key point drifts as the outline bends; with less, noise outranks round
/// corners.
const BLUR: f64 = 0.005;

/// How far an extremum must stand out from its surroundings, in radians over one `BLUR`. With less,
/// rounding errors on a circle give key points; with more, gentle bends have none.
const MIN_PROMINENCE: f64 = 0.01;

/// The least share of the length between key points. With less, one blunt tip takes several.
const MIN_SPACING: f64 = 0.012;

/// If fewer extrema than this are allowed, `BLUR` and `MIN_SPACING` grow in proportion. Otherwise
/// the few key points would go to the vertices of a finely drawn circle, or to its noise.
const EXTREMA_AT_FULL_DETAIL: f64 = 15.0;

/// The key points of evenly spaced `samples`, as rising shares of their length.
///
/// The `max_extrema` sharpest extrema are taken first. Evenly spaced points then fill each gap
/// longer than the share `max_gap`, so that a circle has key points too. The ends of an open curve
/// are always key points.
pub fn key_points(samples: &[Point], closed: bool, max_extrema: usize, max_gap: f64) -> Vec<f64> {
    let steps = (samples.len() - usize::from(!closed)) as f64;
    let mut shares = if closed { vec![] } else { vec![0.0, 1.0] };
    let ends = shares.len();
    let coarseness = (EXTREMA_AT_FULL_DETAIL / max_extrema as f64).max(1.0);
    for position in extrema(samples, closed, BLUR * coarseness) {
        let share = (position / steps).rem_euclid(1.0);
        let apart =
            |other: &f64| 0.5 - ((share - other).abs() - 0.5).abs() >= MIN_SPACING * coarseness;
        if shares.len() < max_extrema + ends && shares.iter().all(apart) {
            shares.push(share);
        }
    }
    shares.sort_by(f64::total_cmp);
    if closed {
        let first = shares.first().copied().unwrap_or_default();
        shares.resize(shares.len().max(1), first);
        shares.push(first + 1.0);
    }
    let filled = shares.windows(2).flat_map(|gap| {
        let pieces = ((gap[1] - gap[0]) / max_gap - 1e-3).ceil().max(1.0);
        (0..pieces as usize).map(move |i| gap[0] + (gap[1] - gap[0]) * i as f64 / pieces)
    });
    let mut shares: Vec<f64> = filled
        .map(f64::fract)
        .chain((!closed).then_some(1.0))
        .collect();
    shares.sort_by(f64::total_cmp);
    shares
}

/// The positions of the curvature extrema, counted in samples, with the sharpest first.
fn extrema(samples: &[Point], closed: bool, blur: f64) -> Vec<f64> {
    let count = samples.len();
    let blur = blur * count as f64;
    let mut turns: Vec<f64> = (0..count)
        .map(|i| {
            let before = samples[i] - samples[(i + count - 1) % count];
            let after = samples[(i + 1) % count] - samples[i];
            cross(before, after).atan2(dot(before, after))
        })
        .collect();
    if !closed {
        (turns[0], turns[count - 1]) = (turns[1], turns[count - 2]);
    }
    let (curvature, background) = (
        blurred(&turns, blur, closed),
        blurred(&turns, 3.0 * blur, closed),
    );
    let margin = usize::from(!closed);
    let mut found = Vec::new();
    for i in margin..count - margin {
        let sign = curvature[i].signum();
        let [before, here, after] =
            [count - 1, 0, 1].map(|step| sign * curvature[(i + step) % count]);
        // Prominence is measured against a wider blur, so that the constant curvature of an arc
        // does not count.
        let prominence = (here - (sign * background[i]).max(0.0)) * blur;
        if here > before && here >= after && prominence > MIN_PROMINENCE {
            let peak = i as f64 + 0.5 * (after - before) / (2.0 * here - before - after);
            // The height is rounded, so that equal corners keep their order in every pose.
            found.push(((here * blur * 1e4).round() as i64, peak));
        }
    }
    found.sort_by_key(|&(height, _)| -height);
    found.into_iter().map(|(_, peak)| peak).collect()
}

/// A Gaussian blur, which wraps around a ring and reflects at the ends of an open curve.
fn blurred(values: &[f64], sigma: f64, closed: bool) -> Vec<f64> {
    let (count, reach) = (values.len(), (3.0 * sigma).ceil() as usize);
    let (head, tail) = (&values[..reach], &values[count - reach..]);
    let mut padded = if closed {
        [tail, values, head]
    } else {
        [head, values, tail]
    }
    .concat();
    if !closed {
        padded[..reach].reverse();
        padded[reach + count..].reverse();
    }
    let bell = |i: usize| (-0.5 * ((i as f64 - reach as f64) / sigma).powi(2)).exp();
    let weights: Vec<f64> = (0..=2 * reach).map(bell).collect();
    let total: f64 = weights.iter().sum();
    let mut sums = vec![0.0; count];
    for (shifted, weight) in padded.windows(count).zip(weights) {
        let weight = weight / total;
        sums.iter_mut()
            .zip(shifted)
            .for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Contour;

    fn keys(corners: &[(f64, f64)], closed: bool, max_gap: f64) -> Vec<f64> {
        let contour = Contour::new(
            corners.iter().map(|&(x, y)| Point::new(x, y)).collect(),
            closed,
        );
        key_points(&contour.resample(256), closed, 20, max_gap)
    }

    fn assert_near(found: &[f64], expected: &[f64]) {
        let near = |x: &f64| found.iter().any(|y| (x - y - (x - y).round()).abs() < 1e-3);
        assert!(
            found.len() == expected.len() && expected.iter().all(near),
            "{found:?}"
        );
    }

    #[test]
    fn the_key_points_of_a_polygon_are_its_corners_convex_and_concave() {
        let ell = [
            (0.0, 0.0),
            (6.0, 0.0),
            (6.0, 1.0),
            (2.0, 1.0),
            (2.0, 4.0),
            (0.0, 4.0),
        ];
        assert_near(&keys(&ell, true, 1.0), &[0.0, 0.3, 0.35, 0.55, 0.7, 0.8]);
        assert_near(&keys(&ell[..3], false, 1.0), &[0.0, 6.0 / 7.0, 1.0]);
    }

    #[test]
    fn the_straight_sides_of_a_needle_have_no_extrema() {
        let needle = [(0.0, 0.0), (600.0, 800.0), (599.9, 800.1)];
        assert_near(&keys(&needle, true, 1.0), &[0.0, 0.5]);
    }

    #[test]
    fn a_circle_gets_even_key_points() {
        let circle: Vec<_> = (0..300)
            .map(|i| (f64::from(i) / 300.0 * std::f64::consts::TAU).sin_cos())
            .collect();
        assert_near(&keys(&circle, true, 0.25), &[0.0, 0.25, 0.5, 0.75]);
    }
}
