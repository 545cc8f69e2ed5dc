//! Chance probability functions (Super, section 2.1): how likely a part drawn from the reference
//! set is to come within some distance of a given part.

use super::code::{Code, mirrored};
use super::distances::{Codes, FAR};
use shapekin_geometry::t;

/// Entries in a compressed table.
pub const KNOTS: usize = 16;

/// One part's CPF: its squared distances to the reference parts of certain ranks, rising.
pub type Radii = [f32; KNOTS];

/// The ranks that tables keep: the first few, then evenly spaced by logarithm up to the last.
pub struct Ranks {
    ranks: [usize; KNOTS],
    log_chances: [f32; KNOTS],
}

impl Ranks {
    /// For a reference set of `count` parts, mirror images included. None if they are too few.
    pub fn new(count: usize) -> Option<Self> {
        let spaced = |knot: usize| {
            (count as f64)
                .powf(knot as f64 / (KNOTS - 1) as f64)
                .round()
        };
        let ranks = std::array::from_fn(|knot| (spaced(knot) as usize).max(knot + 1));
        let log_chances = ranks.map(|rank| (rank as f32 / count as f32).ln());
        (count >= KNOTS).then_some(Self { ranks, log_chances })
    }

    pub fn count(&self) -> usize {
        self.ranks[KNOTS - 1]
    }

    /// The table of `code`, from its distance to every reference part.
    pub fn compress(&self, code: &Code, reference: &Codes) -> Radii {
        let mut found = Vec::with_capacity(self.count());
        reference.within(code, FAR, &mut found);
        reference.within(&mirrored(code), FAR, &mut found);
        let mut distances: Vec<u32> = found.iter().map(|&(_, distance)| distance as u32).collect();
        let mut radii = [0.0; KNOTS];
        for (radius, rank) in radii.iter_mut().zip(self.ranks).rev() {
            *radius = *distances.select_nth_unstable(rank - 1).1 as f32;
            distances.truncate(rank);
        }
        radii
    }
}

pub struct Cpf<'a> {
    radii: Radii,
    log_chances: &'a [f32; KNOTS],
}

/// Added to every squared distance, for what sampling cannot resolve. With less, two straight
/// lines that happen to agree exactly look like a rare event; with more, fine detail is ignored.
pub fn grain() -> f32 {
    t!("GRAIN", 40) as f32
}

/// Nearer than a table goes, the chance falls as this power of the squared distance.
fn tail() -> f32 {
    t!("TAIL", 4) as f32
}

impl<'a> Cpf<'a> {
    pub fn new(radii: Radii, ranks: &'a Ranks) -> Self {
        Self {
            radii: radii.map(|radius| radius + grain()),
            log_chances: &ranks.log_chances,
        }
    }

    /// Interpolates between the logarithms of the table's entries.
    pub fn log_chance(&self, distance: f32) -> f32 {
        let (radii, chances, distance) = (&self.radii, self.log_chances, distance + grain());
        match count_up_to(radii, distance) {
            0 => chances[0] + tail() * (distance / radii[0]).ln(),
            KNOTS => 0.0,
            k => {
                let share = (distance / radii[k - 1]).ln() / (radii[k] / radii[k - 1]).ln();
                chances[k - 1] + share * (chances[k] - chances[k - 1])
            }
        }
    }

    /// The inverse of `log_chance`.
    pub fn distance(&self, log_chance: f32) -> f32 {
        let (radii, chances) = (&self.radii, self.log_chances);
        let distance = match count_up_to(chances, log_chance) {
            0 => radii[0] * ((log_chance - chances[0]) / tail()).exp(),
            KNOTS => FAR,
            k => {
                let share = (log_chance - chances[k - 1]) / (chances[k] - chances[k - 1]);
                radii[k - 1] * (radii[k] / radii[k - 1]).powf(share)
            }
        };
        distance - grain()
    }
}

fn count_up_to(entries: &[f32; KNOTS], limit: f32) -> usize {
    entries
        .iter()
        .map(|&entry| u32::from(entry <= limit))
        .sum::<u32>() as usize
}
