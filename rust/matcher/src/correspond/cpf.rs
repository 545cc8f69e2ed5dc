//! Chance probability functions (Super, section 2.1): how likely a part drawn from the reference
//! set is to come within some distance of a given part.

use super::cell_cpf::{KNOTS, Knots};
use super::ssd::FAR;

pub struct Cpf {
    radii: Knots,
    log_chances: Knots,
}

/// Added to every squared distance, for what sampling cannot resolve. With less, one exact match
/// is so rare that it voids the good ones around it; with more, fine detail is ignored.
pub const GRAIN: f32 = 1500.0;

/// Nearer than a table goes, the chance falls as this power of the squared distance. Tables end on
/// powers of 3 to 9. With more, close pairs claim a rarity that was never measured; with less, the
/// closest stand out too little for null matches to show.
const TAIL: f32 = 4.0;

impl Cpf {
    /// Within each of the squared distances `radii`, the chance has that logarithm.
    pub fn new(mut radii: Knots, log_chances: Knots) -> Self {
        radii.iter_mut().for_each(|radius| *radius += GRAIN);
        Self { radii, log_chances }
    }

    /// Interpolates between the logarithms of the table's entries.
    pub fn log_chance(&self, distance: f32) -> f32 {
        let (radii, chances, distance) = (&self.radii, &self.log_chances, distance + GRAIN);
        match count_up_to(radii, distance) {
            0 => chances[0] + TAIL * (distance / radii[0]).ln(),
            KNOTS => 0.0,
            k => {
                let share = (distance / radii[k - 1]).ln() / (radii[k] / radii[k - 1]).ln();
                chances[k - 1] + share * (chances[k] - chances[k - 1])
            }
        }
    }

    /// The inverse of `log_chance`.
    pub fn distance(&self, log_chance: f32) -> f32 {
        let (radii, chances) = (&self.radii, &self.log_chances);
        let distance = match count_up_to(chances, log_chance) {
            0 => radii[0] * ((log_chance - chances[0]) / TAIL).exp(),
            KNOTS => FAR,
            k => {
                let share = (log_chance - chances[k - 1]) / (chances[k] - chances[k - 1]);
                radii[k - 1] * (radii[k] / radii[k - 1]).powf(share)
            }
        };
        distance - GRAIN
    }
}

fn count_up_to(entries: &Knots, limit: f32) -> usize {
    entries
        .iter()
        .map(|&entry| u32::from(entry <= limit))
        .sum::<u32>() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_of_a_power_law_gives_it_back_between_and_below_its_entries() {
        let law = |distance: f32| TAIL * ((distance + GRAIN) / 1e6).ln();
        let radii: Knots =
            std::array::from_fn(|knot| 1e6 * 0.8f32.powi((KNOTS - 1 - knot) as i32) - GRAIN);
        let log_chances = radii.map(law);
        let cpf = Cpf::new(radii, log_chances);
        for distance in [0.0, 900.0, 5e4, 3e5, 9e5] {
            assert!((cpf.log_chance(distance) - law(distance)).abs() < 1e-3);
            assert!((cpf.distance(law(distance)) - distance).abs() < 1.0 + 1e-3 * distance);
        }
        assert_eq!(cpf.log_chance(2e6), 0.0);
    }
}
