//! What the selection leaves unmatched: slivers join their neighbours, and the rest are null matches.

use super::stretch::Stretch;
use shapekin_geometry::t;

/// Widens the `matched` stretches of one shape over the slivers between them, and returns the
/// stretches that are still unmatched.
pub fn close_slivers(
    mut matched: Vec<&mut Stretch>,
    contours: usize,
    closed: bool,
) -> Vec<Stretch> {
    let sliver = t!("CLOSE", 0.04);
    for stretch in &mut matched {
        **stretch = stretch.in_first_lap();
    }
    matched.sort_by(|x, y| x.contour.cmp(&y.contour).then(x.low().total_cmp(&y.low())));
    let mut rest = matched.as_mut_slice();
    let mut unmatched = Vec::new();
    for contour in 0..contours {
        let here: &mut [&mut Stretch];
        (here, rest) =
            rest.split_at_mut(rest.partition_point(|stretch| stretch.contour == contour));
        let count: usize = here.len();
        if count == 0 {
            unmatched.push(Stretch {
                contour,
                start: 0.0,
                end: 1.0,
            });
            continue;
        }
        // Gap i ends where stretch i begins. A ring's first gap starts in the lap before.
        for i in 0..count + usize::from(!closed) {
            let before = if closed {
                Some((i + count - 1) % count)
            } else {
                i.checked_sub(1)
            };
            let lap = f64::from(closed && i == 0);
            let start = before.map_or(0.0, |before| here[before].high() - lap);
            let end = here.get(i).map_or(1.0, |after| after.low());
            if end - start >= sliver {
                unmatched.push(Stretch {
                    contour,
                    start,
                    end,
                });
                continue;
            }
            let meeting = match (before, i < count) {
                (None, _) => start,
                (_, false) => end,
                _ => (start + end) / 2.0,
            };
            if let Some(before) = before {
                *here[before].ends_mut()[1] = meeting + lap;
            }
            if let Some(after) = here.get_mut(i) {
                *after.ends_mut()[0] = meeting;
            }
        }
    }
    unmatched
}
