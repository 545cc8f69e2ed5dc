//! A compressed CPF that also serves the parts around the one it was computed for.
//!
//! It keeps the squared distances to the reference parts of a few ranks, and how each changes as
//! the part moves.

use super::code::{DIMENSIONS, PartCode, mean};
use super::ssd::{CodeSet, FAR};
use bytemuck::{Pod, Zeroable};

/// Ranks in a table. With fewer, interpolation errs more than the look-up does.
pub const KNOTS: usize = 16;

/// Reference parts that a slope is averaged over. Fewer point it astray; more only cost time.
const SLOPE_SAMPLES: usize = 128;

/// A step adds its square to the distance from any one reference part, but less to that of a low
/// rank, which another part takes over. With less, rare chances come out too low; with more, too
/// high.
const RISE_PER_LOG: f32 = 0.06;

/// The least radius, as a share of the squared step, where the slopes overshoot.
const FLOOR: f32 = 0.2;

/// The most that a radius is of the next. Nearer to 1, a CPF may jump; lower, it cannot be steep.
const CLOSEST_RADII: f32 = 0.96;

/// A value at each kept rank.
pub type Knots = [f32; KNOTS];

/// The ranks that tables keep: the first few, then evenly spaced by logarithm up to the last.
pub struct Ranks {
    ranks: [usize; KNOTS],
    pub log_chances: Knots,
    /// The share of a squared step away from a table's centre that adds to each radius.
    rises: Knots,
}

impl Ranks {
    /// For a reference set of `count` parts. None if they are too few.
    pub fn new(count: usize) -> Option<Self> {
        let spaced = |knot: usize| {
            (count as f64)
                .powf(knot as f64 / (KNOTS - 1) as f64)
                .round()
        };
        let ranks = std::array::from_fn(|knot| (spaced(knot) as usize).max(knot + 1));
        let log_chances = ranks.map(|rank| (rank as f32 / count as f32).ln());
        let rises = log_chances.map(|log_chance| 1.0 + RISE_PER_LOG * log_chance);
        (count >= KNOTS).then_some(Self {
            ranks,
            log_chances,
            rises,
        })
    }

    pub fn count(&self) -> usize {
        self.ranks[KNOTS - 1]
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CellCpf {
    pub centre: PartCode,
    /// The squared distances from the centre to the reference parts of the kept ranks.
    radii: Knots,
    /// The change in each radius for a unit step along each dimension.
    slopes: [[i16; KNOTS]; DIMENSIONS],
}

impl CellCpf {
    /// From the distance of `centre` to every one of the `parts`, which `codes` holds too.
    pub fn new(
        centre: PartCode,
        parts: &[PartCode],
        codes: &CodeSet,
        Ranks { ranks, .. }: &Ranks,
    ) -> Self {
        // A distance and an index in one number, which sorts fast and leaves no ties.
        let mut nearest: Vec<u64> = Vec::with_capacity(parts.len());
        codes.scan(&centre, FAR, |index, distance| {
            nearest.push(u64::from(distance.to_bits()) << 32 | index as u64);
            FAR
        });
        let mut table = Self {
            centre,
            ..Self::zeroed()
        };
        let mut unsorted = nearest.as_mut_slice();
        for (radius, rank) in table.radii.iter_mut().zip(ranks).rev() {
            let (nearer, &mut entry, _) = unsorted.select_nth_unstable(rank - 1);
            (*radius, unsorted) = (f32::from_bits((entry >> 32) as u32), nearer);
        }
        for knot in 0..KNOTS {
            let inner = knot.checked_sub(1).map_or(0, |before| ranks[before] - 1);
            let shell = &nearest[inner..ranks[(knot + 1).clamp(3, KNOTS - 1)]];
            let samples = shell.iter().step_by(shell.len().div_ceil(SLOPE_SAMPLES));
            let middle = mean(samples.map(|&entry| &parts[entry as u32 as usize]));
            for (i, slopes) in table.slopes.iter_mut().enumerate() {
                slopes[knot] = (2.0 * (centre[i] - middle[i])) as i16;
            }
        }
        table
    }

    /// The radii of `code`, which is `offset`, squared, from the centre. They rise.
    #[inline(always)]
    pub fn radii(&self, code: &PartCode, offset: f32, ranks: &Ranks) -> Knots {
        let mut radii = self.radii;
        for (radius, rise) in radii.iter_mut().zip(&ranks.rises) {
            *radius += offset * rise;
        }
        for ((value, centre), slopes) in code.iter().zip(&self.centre).zip(&self.slopes) {
            for (radius, &slope) in radii.iter_mut().zip(slopes) {
                *radius += (value - centre) * f32::from(slope);
            }
        }
        // High ranks are the surer ones, so each bounds the rank below.
        let (floor, mut above) = (FLOOR * offset, f32::MAX);
        for radius in radii.iter_mut().rev() {
            *radius = radius.max(floor).min(above);
            above = *radius * CLOSEST_RADII;
        }
        radii
    }
}
