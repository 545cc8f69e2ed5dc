//! Null matches: the stretches that the greedy selection leaves unmatched (the paper's section 3).
//!
//! Parts end only at key points, so even a good correspondence leaves short *slivers* between its
//! pairs. Slivers are absorbed into the pairs beside them, and only what is longer is a null match.

use super::code::RADIUS;
use super::parts::{MAX_KEY_POINT_GAP, Parts};
use super::stretch::Stretch;
use shapekin_geometry::interrupt::checkpoint_after;

/// The longest sliver, as a share of the contour, beside a pair at this distance. It grows with the
/// distance because a loose pair places its ends loosely. Longer slivers swallow real extra
/// features, and shorter ones leave null matches at the seams.
fn max_sliver(distance: f32) -> f64 {
    const BESIDE_AN_EXACT_PAIR: f64 = 0.03;
    const PER_DISTANCE: f64 = 0.3;
    (BESIDE_AN_EXACT_PAIR + PER_DISTANCE * f64::from(distance.sqrt() / RADIUS))
        .min(MAX_KEY_POINT_GAP)
}

/// Extends the outermost pairs of an open curve to its ends. The partner of a broken end is seldom
/// a key point, so a pair stops short by up to the gap between two key points.
///
/// Each of `pairs` is a stretch of `curve` and a stretch of `other`.
pub fn extend_to_curve_ends(mut pairs: Vec<[&mut Stretch; 2]>, curve: &Parts, other: &Parts) {
    if curve.is_closed() {
        return;
    }
    for (i, at_start) in (0..pairs.len()).flat_map(|i| [(i, true), (i, false)]) {
        checkpoint_after(pairs.len());
        let outward = |stretch: Stretch| {
            if at_start {
                stretch.reversed()
            } else {
                stretch
            }
        };
        let (own, partner) = (outward(*pairs[i][0]), outward(*pairs[i][1]));
        let rest = Stretch {
            start: own.end,
            end: f64::from(!own.is_backwards()),
            ..own
        };
        let beyond = Stretch {
            start: partner.end,
            end: partner.at(1.0 + rest.share() / own.share()),
            ..partner
        };
        let fits = other.is_closed() || (beyond.low() >= 0.0 && beyond.high() <= 1.0);
        if fits
            && rest.share() < own.share()
            && beyond.share() < MAX_KEY_POINT_GAP
            && !pairs
                .iter()
                .any(|pair| pair[0].overlaps(&rest) || pair[1].overlaps(&beyond))
        {
            *pairs[i][0] = outward(Stretch {
                end: rest.end,
                ..own
            });
            *pairs[i][1] = outward(Stretch {
                end: beyond.end,
                ..partner
            });
        }
    }
}

/// Widens the `matched` stretches of one shape over the slivers between them, and returns the
/// stretches that are still unmatched. Each matched stretch comes with its pair's distance.
pub fn absorb_slivers<'a>(
    matched: impl Iterator<Item = (&'a mut Stretch, f32)>,
    parts: &Parts,
) -> Vec<Stretch> {
    let mut by_contour: Vec<Vec<_>> = parts.contours.iter().map(|_| Vec::new()).collect();
    for (stretch, distance) in matched {
        *stretch = stretch.in_first_lap();
        by_contour[stretch.contour].push((stretch, max_sliver(distance)));
    }
    let mut unmatched = Vec::new();
    for (contour, matched) in by_contour.into_iter().enumerate() {
        let gaps = absorb_on_contour(matched, parts.is_closed());
        unmatched.extend(gaps.into_iter().map(|(start, end)| Stretch {
            contour,
            start,
            end,
        }));
    }
    unmatched
}

/// Does the work of `absorb_slivers` on one contour, where each stretch comes with its longest
/// sliver.
fn absorb_on_contour(mut matched: Vec<(&mut Stretch, f64)>, closed: bool) -> Vec<(f64, f64)> {
    let count = matched.len();
    if count == 0 {
        return vec![(0.0, 1.0)];
    }
    matched.sort_by(|x, y| x.0.low().total_cmp(&y.0.low()));
    let mut gaps = Vec::new();
    // Gap i ends where stretch i begins. A ring's first gap starts in the lap before.
    for i in 0..count + usize::from(!closed) {
        let before = (closed || i > 0).then(|| (i + count - 1) % count);
        let after = (i < count).then_some(i);
        let lap = f64::from(closed && i == 0);
        let start = before.map_or(0.0, |before| matched[before].0.high() - lap);
        let end = after.map_or(1.0, |after| matched[after].0.low());
        if before
            .iter()
            .chain(&after)
            .all(|&beside| end - start >= matched[beside].1)
        {
            gaps.push((start, end));
            continue;
        }
        let meeting = match (before, after) {
            (None, _) => start,
            (_, None) => end,
            _ => (start + end) / 2.0,
        };
        if let Some(before) = before {
            *matched[before].0.ends_mut()[1] = meeting + lap;
        }
        if let Some(after) = after {
            *matched[after].0.ends_mut()[0] = meeting;
        }
    }
    gaps
}
