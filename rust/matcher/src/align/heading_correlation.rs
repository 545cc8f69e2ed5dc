//! Guessing at a stretch that two contours share, when one is cut, occluded or a piece of the
//! other.
//!
//! Polygons with equal numbers of segments are then unequally fine, by more than merges can absorb.
//! So the ratio of the contours' lengths is found first, by cross-correlating their *headings*
//! (unit tangents) at many ratios. The magnitude of the correlation does not depend on the
//! rotation, and its angle is the rotation. Headings are summed in *blocks*, so that every window
//! of consecutive blocks can be scored from the same sums.

use crate::warp::Matching;
use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use num_complex::Complex32;
use shapekin_geometry::simd::{load, repeat, vector_level};
use shapekin_geometry::{
    EvenPoints, LocalLimits, Orientation, Point, Similarity, SplitPoints, widen,
};

/// The number of headings in a block.
const BLOCK_LENGTH: usize = 8;
/// The number of blocks along the first contour.
const BLOCKS: usize = 8;
/// The number of headings along the first contour.
const HEADINGS: usize = BLOCK_LENGTH * BLOCKS;

/// A window's score is the variance of its headings plus this, over the variance that the match
/// leaves unexplained. Lower overlooks smooth stretches; higher favours straight ones.
const SMOOTH_CREDIT: f32 = 0.3;
/// This is added to the unexplained variance, so that a perfect match has a finite score.
const NOISE_FLOOR: f32 = 0.02;
/// The cosine above which headings agree. Lower runs on into an occluder; higher stops at a bend.
const MIN_COSINE: f32 = 0.8;
/// Two guesses are duplicates if their partners differ by less than this share of their length.
const DUPLICATE_TOLERANCE: f64 = 0.08;
/// A guess may be this many radians past the limit on rotation, since its rotation is only rough.
const ROTATION_SLACK: f64 = 0.3;

/// Which ratios and windows to try, and how many guesses to keep.
pub struct OverlapScan {
    /// The ratios of the second contour's length to the first's, as powers of `step`.
    ratios: std::ops::RangeInclusive<i32>,
    /// The factor between ratios. If it is coarser, the ends of a stretch fall out of step; finer
    /// only costs time.
    step: f64,
    /// How many of the first contour's eight blocks must agree.
    blocks: usize,
    /// The least score of a guess. Each guess costs a warp to check, so higher is faster and misses
    /// more.
    min_score: f32,
    /// The most guesses to return. Fewer are faster and miss more.
    max_guesses: usize,
}

impl OverlapScan {
    /// Two rings that share half of the first, and differ in length by up to a half.
    pub const OCCLUDED: Self = Self {
        ratios: -3..=3,
        step: 1.14,
        blocks: 4,
        min_score: 8.0,
        max_guesses: 2,
    };
    /// An open curve that is all there, as a twelfth or more of the other contour.
    pub const PIECE: Self = Self {
        ratios: -1..=24,
        step: 1.11,
        blocks: BLOCKS,
        min_score: 0.0,
        max_guesses: 8,
    };
    /// An open curve of which half is there.
    pub const OVERHANGING: Self = Self {
        ratios: -3..=12,
        step: 1.11,
        blocks: 4,
        min_score: 7.0,
        max_guesses: 3,
    };
}

/// The best window and shift for one ratio and orientation.
#[derive(Clone, Copy)]
struct Overlap {
    score: f32,
    orientation: Orientation,
    /// The number of headings along the second contour at this ratio.
    steps: usize,
    /// Heading i of the first contour goes with entry i + `shift` of the second contour's padded
    /// headings.
    shift: usize,
    /// The first block of the window.
    block: usize,
}

/// The best guesses at a stretch of `a` that lies on `b`, best first, each as a matching with one
/// run.
pub fn find_overlaps(
    a: &EvenPoints,
    b: &EvenPoints,
    orientations: &[Orientation],
    scan: &OverlapScan,
    local_limits: &LocalLimits,
) -> Vec<Matching> {
    let headings =
        |even: &EvenPoints, steps: usize| even.sample(steps, 1, 1, Orientation::default());
    let (mut other, mut sums) = (SplitPoints::default(), SplitPoints::default());
    let mut guesses = Vec::new();
    let own = headings(a, HEADINGS).directions(2);
    for power in scan.ratios.clone() {
        let ratio = scan.step.powi(power);
        if local_limits.allows_scale_within(f64::from(b.length / a.length) / ratio, scan.step) {
            let steps = (HEADINGS as f64 * ratio + 0.5) as usize;
            dispatch!(vector_level(), simd => {
                let forwards = headings(b, steps).directions(2);
                for &orientation in orientations {
                    orient_headings(&forwards, orientation, b.closed, &mut other);
                    let guess = best_guess(
                        simd, &own, &other, &mut sums, orientation, a.closed, scan.blocks,
                    );
                    guesses.push(Overlap { steps, ..guess });
                }
            });
        }
    }
    guesses.retain(|guess| guess.score >= scan.min_score);
    guesses.sort_by(|x, y| y.score.total_cmp(&x.score));
    let mut found: Vec<Matching> = Vec::new();
    for guess in guesses {
        orient_headings(
            &headings(b, guess.steps).directions(2),
            guess.orientation,
            b.closed,
            &mut other,
        );
        let matching = guess.extended(
            &own,
            &other,
            (a.closed, b.closed),
            scan.blocks,
            local_limits,
        );
        found.extend(matching.filter(|guess| {
            !found
                .iter()
                .any(|better| is_duplicate(better, guess, a.closed))
        }));
        if found.len() == scan.max_guesses {
            break;
        }
    }
    found
}

/// The padding after the second contour's headings, for the first contour to overhang.
const BEYOND: usize = HEADINGS + 16;

/// The padding before the second contour's headings, for the first contour to overhang the start of
/// an open curve.
fn lead(closed: bool) -> usize {
    if closed { 0 } else { HEADINGS / 2 }
}

/// Fills `headings` with the second contour's headings in an orientation, padded at both ends. A
/// ring is padded by going round again, and an open curve with zeros.
#[inline(always)]
fn orient_headings(
    forwards: &SplitPoints,
    orientation: Orientation,
    closed: bool,
    headings: &mut SplitPoints,
) {
    let steps = forwards.x.len() - 1;
    let parts = [
        (&forwards.x, &mut headings.x, orientation.reversed),
        (
            &forwards.y,
            &mut headings.y,
            orientation.reversed != orientation.reflected,
        ),
    ];
    for (forwards, values, negated) in parts {
        let sign = if negated { -1.0 } else { 1.0 };
        values.clear();
        values.resize(lead(closed), 0.0);
        if orientation.reversed {
            values.extend(forwards[1..].iter().rev().map(|value| value * sign));
        } else {
            values.extend(forwards[..steps].iter().map(|value| value * sign));
        }
        values.resize(values.len() + BEYOND, 0.0);
        if closed {
            repeat(values, steps);
        }
    }
}

/// Correlates the first contour's headings, `own`, with `other` at every shift, and returns the
/// best window. `sums` is working memory.
#[inline(always)]
fn best_guess<S: Simd>(
    simd: S,
    own: &SplitPoints,
    other: &SplitPoints,
    sums: &mut SplitPoints,
    orientation: Orientation,
    closed: bool,
    blocks: usize,
) -> Overlap {
    let (steps, size) = (other.x.len() - BEYOND, (blocks * BLOCK_LENGTH) as f32);
    let windows = if closed { BLOCKS } else { BLOCKS + 1 - blocks };
    // First correlate each block at each shift. A ring's window may wrap round to its first blocks,
    // which then lie one turn farther along the second contour.
    let shifts = steps.next_multiple_of(8);
    let stride = shifts + if closed { HEADINGS } else { 0 };
    sums.x.resize(BLOCKS * stride, 0.0);
    sums.y.resize(BLOCKS * stride, 0.0);
    let mut straightness = [Complex32::ZERO; BLOCKS];
    for (block, straight) in straightness.iter_mut().enumerate() {
        let (ax, ay) = (
            &own.x[block * BLOCK_LENGTH..][..BLOCK_LENGTH],
            &own.y[block * BLOCK_LENGTH..][..BLOCK_LENGTH],
        );
        *straight = Complex32::new(ax.iter().sum(), ay.iter().sum());
        let (sums_x, sums_y) = (
            &mut sums.x[block * stride..][..stride],
            &mut sums.y[block * stride..][..stride],
        );
        for shift in (0..shifts).step_by(8) {
            let (bx, by) = (
                &other.x[shift + block * BLOCK_LENGTH..][..BLOCK_LENGTH + 7],
                &other.y[shift + block * BLOCK_LENGTH..][..BLOCK_LENGTH + 7],
            );
            let (mut x, mut y) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
            for i in 0..BLOCK_LENGTH {
                let (u, v) = (load(simd, bx, i), load(simd, by, i));
                x += u * ax[i] + v * ay[i];
                y += v * ax[i] - u * ay[i];
            }
            x.store_slice(&mut sums_x[shift..][..8]);
            y.store_slice(&mut sums_y[shift..][..8]);
        }
        if closed && block + 1 < blocks {
            repeat(sums_x, steps);
            repeat(sums_y, steps);
        }
    }

    let mut best = Overlap {
        score: 0.0,
        orientation,
        steps,
        shift: 0,
        block: 0,
    };
    for block in 0..windows {
        // A straight stretch agrees with any other, so agreement counts by how much there was to
        // explain.
        let straight: Complex32 = (block..block + blocks)
            .map(|k| straightness[k % BLOCKS])
            .sum();
        let to_explain = 1.0 + SMOOTH_CREDIT - straight.norm_sqr() / (size * size);
        let (mut peak, mut peak_shift) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        let starts: [usize; BLOCKS] = std::array::from_fn(|k| {
            (block + k) % BLOCKS * stride + (block + k) / BLOCKS * HEADINGS
        });
        for shift in (0..shifts).step_by(8) {
            let (mut x, mut y) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
            for start in &starts[..blocks] {
                (x, y) = (
                    x + load(simd, &sums.x, start + shift),
                    y + load(simd, &sums.y, start + shift),
                );
            }
            let strength = x * x + y * y;
            peak_shift = strength
                .simd_gt(peak)
                .select(f32x8::splat(simd, shift as f32), peak_shift);
            peak = peak.max(strength);
        }
        let strength = peak.reduce_max();
        let score = to_explain / (1.0 + NOISE_FLOOR - strength / (size * size));
        if score > best.score {
            let lane = peak.simd_eq(strength).to_bitmask().trailing_zeros() as usize;
            best = Overlap {
                score,
                shift: (peak_shift[lane] as usize + lane) % steps,
                block,
                ..best
            };
        }
    }
    best
}

impl Overlap {
    /// The guess as a matching, extended both ways for as long as the headings agree. Returns None
    /// if its rotation is outside the limit.
    fn extended(
        &self,
        own: &SplitPoints,
        other: &SplitPoints,
        (a_is_closed, b_is_closed): (bool, bool),
        blocks: usize,
        local_limits: &LocalLimits,
    ) -> Option<Matching> {
        let lead = lead(b_is_closed);
        let (count, steps, shift) = (
            HEADINGS as i32,
            self.steps as i32,
            self.shift as i32 - lead as i32,
        );
        let turn = |i: i32| {
            let inside = (a_is_closed || (0..count).contains(&i))
                && (b_is_closed || (0..steps).contains(&(i + shift)));
            inside.then(|| {
                own.get(i.rem_euclid(count) as usize).conj()
                    * other.get(lead + (i + shift).rem_euclid(steps) as usize)
            })
        };
        let (first, end) = (
            (self.block * BLOCK_LENGTH) as i32,
            ((self.block + blocks) * BLOCK_LENGTH) as i32,
        );
        let first = (first..end).find(|&i| turn(i).is_some())?;
        let end = (first..=end).take_while(|&i| turn(i).is_some()).last()?;
        let rotation: Complex32 = (first..end).filter_map(turn).sum();
        let rotation = rotation / (rotation.norm_sqr() + 1e-12).sqrt();
        let map = Similarity {
            factor: widen(rotation),
            ..Similarity::IDENTITY
        }
        .then(&self.orientation.mirror());
        if (local_limits.clamp_rotation(&map, Point::ZERO).factor - map.factor).norm_sqr()
            > ROTATION_SLACK * ROTATION_SLACK
        {
            return None;
        }

        let reach = |from: i32, direction: i32, room: i32| {
            let (mut total, mut best) = (0.0, (0.0, 0));
            for (step, turn) in
                (1..=room).map_while(|step| Some((step, turn(from + direction * step)?)))
            {
                total += (turn * rotation.conj()).re - MIN_COSINE;
                best = if total > best.0 { (total, step) } else { best };
            }
            best.1
        };
        let room = count.min(steps) - (end - first);
        let ahead = reach(end, 1, room);
        let ends = [first - reach(first, -1, room - ahead), end + ahead];
        let pair = |i: i32| {
            (
                f64::from(i) / f64::from(count),
                self.orientation
                    .share(f64::from(i + shift) / f64::from(steps)),
            )
        };
        (end > first).then(|| Matching {
            runs: vec![ends.map(pair).to_vec()],
            reversed: self.orientation.reversed,
            reflected: self.orientation.reflected,
        })
    }
}

/// Whether `guess` is so near to `known` that a warp from one would find the other anyway.
fn is_duplicate(known: &Matching, guess: &Matching, a_is_closed: bool) -> bool {
    let [from, to] = [guess.runs[0][0], guess.runs[0][1]];
    let near = |part: f64| {
        let partner = known.partner(from.0 + (to.0 - from.0) * part, a_is_closed);
        partner.is_some_and(|partner| {
            let apart = partner - from.1 - (to.1 - from.1) * part;
            (apart - apart.round()).abs() < DUPLICATE_TOLERANCE * (to.1 - from.1).abs()
        })
    };
    (known.reversed, known.reflected) == (guess.reversed, guess.reflected)
        && near(0.15)
        && near(0.85)
}
