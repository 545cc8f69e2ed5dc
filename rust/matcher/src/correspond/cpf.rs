//! Chance probability functions (the paper's section 2.1 and equation 1).
//!
//! A part's CPF gives the probability that a part drawn from the reference set comes within some
//! distance of it. It is held as the distances, or *radii*, at which it reaches a few fixed
//! chances.

use super::cell_cpf::{KEPT_RANKS, PerRank};
use super::ssd::FAR;

/// The CPF of one part.
pub struct Cpf {
    radii: PerRank,
    log_chances: PerRank,
}

/// This is added to every distance, to stand for the detail that sampling cannot resolve. With
/// less, one exact match is so rare that it voids the good matches around it; with more, fine
/// detail is ignored.
pub const DISTANCE_FLOOR: f32 = 1500.0;

/// Below the smallest radius, the chance falls as this power of the distance. The measured tables
/// end on powers of 3 to 9. With more, close pairs claim a rarity that was never measured; with
/// less, the closest pairs stand out too little for null matches to show.
const TAIL_POWER: f32 = 4.0;

impl Cpf {
    /// `log_chances[k]` is the logarithm of the chance of coming within the distance `radii[k]`.
    pub fn new(mut radii: PerRank, log_chances: PerRank) -> Self {
        radii
            .iter_mut()
            .for_each(|radius| *radius += DISTANCE_FLOOR);
        Self { radii, log_chances }
    }

    /// The logarithm of the chance of coming within `distance`, interpolated on logarithmic axes.
    pub fn log_chance(&self, distance: f32) -> f32 {
        let (radii, chances, distance) =
            (&self.radii, &self.log_chances, distance + DISTANCE_FLOOR);
        match count_up_to(radii, distance) {
            0 => chances[0] + TAIL_POWER * (distance / radii[0]).ln(),
            KEPT_RANKS => 0.0,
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
            0 => radii[0] * ((log_chance - chances[0]) / TAIL_POWER).exp(),
            KEPT_RANKS => FAR,
            k => {
                let share = (log_chance - chances[k - 1]) / (chances[k] - chances[k - 1]);
                radii[k - 1] * (radii[k] / radii[k - 1]).powf(share)
            }
        };
        distance - DISTANCE_FLOOR
    }
}

fn count_up_to(entries: &PerRank, limit: f32) -> usize {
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
        let law = |distance: f32| TAIL_POWER * ((distance + DISTANCE_FLOOR) / 1e6).ln();
        let radii: PerRank = std::array::from_fn(|kept| {
            1e6 * 0.8f32.powi((KEPT_RANKS - 1 - kept) as i32) - DISTANCE_FLOOR
        });
        let log_chances = radii.map(law);
        let cpf = Cpf::new(radii, log_chances);
        for distance in [0.0, 900.0, 5e4, 3e5, 9e5] {
            assert!((cpf.log_chance(distance) - law(distance)).abs() < 1e-3);
            assert!((cpf.distance(law(distance)) - distance).abs() < 1.0 + 1e-3 * distance);
        }
        assert_eq!(cpf.log_chance(2e6), 0.0);
    }
}
