//! The statistical filter (section 2.3): every reference pair tries a short opening, and the good
//! openings vote on the rotation.

use super::problem::{EditProblem, ReferencePair};
use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use num_complex::Complex32;
use shapekin_geometry::simd::{load, vector_level};

/// Substitutions in an opening. Fewer agree by chance; more fall out of step without merges.
const OPENING: usize = 10;
/// Segments merged into each chord of an opening. Two forgive a vertex that is out of place.
const SPAN: usize = 2;
/// What is left of a shift's support next to a survivor, where it would mostly find the same edit.
const NEIGHBOUR: f32 = 0.3;

/// The votes of the reference pairs (i, i + shift) for one shift.
#[derive(Clone, Copy, Default)]
struct ShiftVotes {
    /// Their rotations, each weighted by the strength of its opening.
    tendency: Complex32,
    /// The `i` of the strongest opening.
    strongest: usize,
}

/// The cuts and rotations with the most support, best first.
pub fn survivors(problem: &EditProblem, count: usize) -> Vec<ReferencePair> {
    let tallies = dispatch!(vector_level(), simd => tallies(simd, problem));
    let unit = |z: Complex32| {
        if z.norm_sqr() > 1e-20 {
            z / z.norm_sqr().sqrt()
        } else {
            Complex32::ONE
        }
    };
    let support =
        |tally: &ShiftVotes| (tally.tendency.conj() * problem.allowed(unit(tally.tendency))).re;
    let mut supports: Vec<f32> = tallies.iter().map(support).collect();
    let mut survivors = Vec::with_capacity(count);
    for _ in 0..count.min(tallies.len()) {
        let shift = (0..supports.len()).fold(0, |best, k| {
            if supports[k] > supports[best] + 1e-4 * supports[best].abs() {
                k
            } else {
                best
            }
        });
        let ShiftVotes {
            tendency,
            strongest,
        } = tallies[shift];
        survivors.push(problem.guess(
            strongest,
            (strongest + shift) % tallies.len(),
            unit(tendency),
        ));
        for beside in [shift + 1, shift + tallies.len() - 1] {
            supports[beside % tallies.len()] *= NEIGHBOUR;
        }
        supports[shift] = f32::MIN;
    }
    survivors
}

#[inline(always)]
fn tallies<S: Simd>(simd: S, problem: &EditProblem) -> Vec<ShiftVotes> {
    let (rows, shifts) = (problem.a.count, problem.b.count);
    let opening = OPENING.min(rows);
    let span = SPAN.min(problem.a.merged.len());
    let ([ax, ay, _], [bx, by, _]) = (
        problem.a.merged[span - 1].parts(),
        problem.b.merged[span - 1].parts(),
    );
    let mut tallies = Vec::with_capacity(shifts + 8);
    let zero = f32x8::splat(simd, 0.0);
    let mut turns = vec![(zero, zero); rows + opening];
    for first in (0..shifts).step_by(8) {
        let (mut x, mut y, mut tendency_x, mut tendency_y, mut peak, mut strongest) =
            (zero, zero, zero, zero, zero, zero);
        let mut column = first;
        for end in 0..rows + opening {
            let (u, v) = (load(simd, bx, column), load(simd, by, column));
            column = if column + 1 == shifts { 0 } else { column + 1 };
            turns[end] = (u * ax[end] + v * ay[end], v * ax[end] - u * ay[end]);
            (x, y) = (x + turns[end].0, y + turns[end].1);
            if let Some(start) = end.checked_sub(opening) {
                (x, y) = (x - turns[start].0, y - turns[start].1);
                let strength = x * x + y * y;
                (tendency_x, tendency_y) = (tendency_x + x * strength, tendency_y + y * strength);
                let middle = f32x8::splat(simd, (start + opening / 2) as f32);
                strongest = strength.simd_gt(peak * 1.0001).select(middle, strongest);
                peak = peak.max(strength);
            }
        }
        tallies.extend((0..8).map(|lane| ShiftVotes {
            tendency: Complex32::new(tendency_x[lane], tendency_y[lane]),
            strongest: strongest[lane] as usize,
        }));
    }
    tallies.truncate(shifts);
    tallies
}
