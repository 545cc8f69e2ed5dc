//! The dense warp: dynamic programming in a band around a coarse matching.

use super::Matching;
use super::samples::bends;
use shapekin_geometry::Contour;

const SAMPLES: f64 = 256.0;
const REACH: isize = 20;
const BAND: usize = 2 * REACH as usize + 1;
const STRETCH: f32 = 0.6;
const JUMP: f32 = 6.0;

pub fn refine(coarse: &Matching, a: &Contour, b: &Contour) -> Matching {
    let (covered_a, covered_b) = coarse.coverage();
    if covered_a <= 0.0 || covered_b <= 0.0 {
        return coarse.clone();
    }
    let balance = (covered_b / covered_a).sqrt().clamp(0.25, 4.0);
    let (steps_a, steps_b) = ((SAMPLES * balance).round(), (SAMPLES / balance).round());
    let bends_a = bends(
        a,
        steps_a as usize + usize::from(!a.is_closed()),
        false,
        false,
    );
    let bends_b = bends(
        b,
        steps_b as usize + usize::from(!b.is_closed()),
        coarse.reversed,
        coarse.reflected,
    );
    let direction = if coarse.reversed { -1 } else { 1 };
    let guide = |row: usize| {
        let share = coarse.partner(row as f64 / steps_a, a.is_closed())?;
        Some((share * steps_b).round() as isize * direction)
    };
    let guides: Vec<Option<isize>> = (0..=steps_a as usize).map(guide).collect();
    let period = steps_b as isize;
    let mut runs = Vec::new();
    let mut first = 0;
    for stretch in guides.chunk_by(|x, y| x.is_some() == y.is_some()) {
        let mut centres: Vec<isize> = stretch.iter().flatten().copied().collect();
        for i in 1..centres.len() {
            if b.is_closed() {
                centres[i] -=
                    (centres[i] - centres[i - 1] + period / 2).div_euclid(period) * period;
            }
        }
        let mut totals: Vec<[(f32, usize); BAND]> = Vec::new();
        for (i, &centre) in centres.iter().enumerate() {
            let own = &bends_a[(first + i) % bends_a.len()];
            let cheapest = totals.last().map(cheapest);
            let row = std::array::from_fn(|k| {
                let column = (centre + k as isize - REACH) * direction;
                let column = if b.is_closed() {
                    column.rem_euclid(period)
                } else {
                    column
                };
                let cost = bends_b.get(column as usize).map_or(1e3, |other| {
                    own.iter().zip(other).map(|(x, y)| (x - y).abs()).sum()
                });
                let Some(cheapest) = cheapest else {
                    return (cost, 0);
                };
                let mut best = (totals[i - 1][cheapest].0 + JUMP, cheapest);
                for advance in 0..4isize {
                    let from = (k as isize + centre - centres[i - 1] - advance) as usize;
                    if from < BAND {
                        let total = totals[i - 1][from].0 + STRETCH * (advance - 1).abs() as f32;
                        if total < best.0 {
                            best = (total, from);
                        }
                    }
                }
                (best.0 + cost, best.1)
            });
            totals.push(row);
        }
        if centres.len() > 1 {
            let mut k = cheapest(&totals[centres.len() - 1]);
            let mut run = vec![(0.0, 0.0); centres.len()];
            for i in (0..centres.len()).rev() {
                let column = (centres[i] + k as isize - REACH) * direction;
                run[i] = ((first + i) as f64 / steps_a, column as f64 / steps_b);
                k = totals[i][k].1;
            }
            runs.push(run);
        }
        first += stretch.len();
    }
    Matching { runs, ..*coarse }
}

fn cheapest(row: &[(f32, usize); BAND]) -> usize {
    (0..BAND)
        .min_by(|&x, &y| row[x].0.total_cmp(&row[y].0))
        .unwrap_or(0)
}
