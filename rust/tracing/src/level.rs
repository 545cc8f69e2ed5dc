//! Choosing the threshold of contrast that separates objects from the background.
//!
//! Otsu's threshold cuts through a shaded object. This one lies halfway between the background and
//! the object's faintest solid tone, but never among noise or soft shadows, which are recognised by
//! their gentle edges.

use crate::raster::Raster;

/// Fewer rows miss small objects, and more only cost time.
const SURVEYED_ROWS: usize = 256;

/// Edges blur over more pixels in a larger picture: steps span one more for each this many.
const PIXELS_PER_SPAN: usize = 600;

/// A pixel is solid if it differs from its neighbours by less than its contrast over this.
/// Lower counts blurred edges as faint tones; higher finds nothing solid in a textured object.
const SOLID: u8 = 16;

/// A level is an outline if its edges are this steep, relative to the steepest level's.
/// Lower takes in soft shadows; higher loses the pale half of a two-tone object.
const STEEP: f64 = 0.6;

/// The share of an object that may be fainter than its faintest tone.
const FAINTEST: f64 = 0.05;

/// Tones under this share of the strongest are stains on the background, however sharp their edges.
const STAIN: f64 = 0.1;

/// Histograms, by contrast, of the solid pixels and of the steps between neighbours in a sample of
/// rows.
struct Survey {
    solid: [u64; 256],
    /// How the number and the total height of the steps across a level change at each contrast.
    steps: [(i64, i64); 256],
}

impl Survey {
    fn of(contrast: Raster<u8>) -> Self {
        let mut survey = Self {
            solid: [0; 256],
            steps: [(0, 0); 256],
        };
        let (width, height) = (contrast.width, contrast.height());
        let span = 1 + width.max(height) / PIXELS_PER_SPAN;
        let stride = height.div_ceil(SURVEYED_ROWS);
        for y in (0..height.saturating_sub(span)).step_by(stride) {
            let rights = contrast.row(y).get(span..).unwrap_or_default().chunks(16);
            let belows = contrast.row(y + span).chunks(16);
            for ((here, right), below) in contrast.row(y).chunks(16).zip(rights).zip(belows) {
                let plain = |chunk: &[u8]| chunk.first_chunk() == Some(&[here[0]; 16]);
                if plain(here) && plain(right) && plain(below) {
                    survey.solid[here[0] as usize] += 16;
                    continue;
                }
                for ((&here, &right), &below) in here.iter().zip(right).zip(below) {
                    let step = survey.step(here, right).max(survey.step(here, below));
                    survey.solid[here as usize] += u64::from(step <= here / SOLID);
                }
            }
        }
        survey
    }

    fn step(&mut self, a: u8, b: u8) -> u8 {
        let height = a.abs_diff(b);
        if height > 0 {
            for (end, sign) in [(a.min(b), 1), (a.max(b), -1)] {
                self.steps[end as usize].0 += sign;
                self.steps[end as usize].1 += sign * i64::from(height);
            }
        }
        height
    }

    /// The lowest level whose edges are steep.
    fn lowest_outline(&self) -> Option<f64> {
        let (mut count, mut total) = (0, 0);
        let crossings = self.steps.map(|(more, higher)| {
            (count, total) = (count + more, total + higher);
            (count as f64, total as f64)
        });
        // A glint has steep edges but few of them, and must not set the standard.
        let longest = crossings.iter().map(|c| c.1).fold(0.0, f64::max);
        let steepness = crossings.map(|(count, total)| total / (count + longest / 2e4).max(1.0));
        let steepest = steepness.into_iter().fold(0.0, f64::max);
        let level = steepness.iter().position(|&s| s > STEEP * steepest)?;
        Some(level as f64 + 0.5)
    }

    /// The contrast that `share` of the solid pixels above `level` fall short of.
    fn tone(&self, level: f64, share: f64) -> Option<f64> {
        let first = level as usize + 1;
        let total: u64 = self.solid[first..].iter().sum();
        let mut seen = 0;
        let tone = (first..256).find(|&tone| {
            seen += self.solid[tone];
            seen as f64 > share * total as f64
        })?;
        Some(tone as f64)
    }
}

/// The contrast above which a pixel belongs to an object.
pub fn choose_level(contrast: Raster<u8>) -> f64 {
    let survey = Survey::of(contrast);
    let by_tones = || {
        let mut level = survey.lowest_outline()?;
        let strongest = survey.tone(level, 1.0 - FAINTEST)?;
        level = level.max(STAIN * strongest);
        // The more an object is shaded, the darker its rim may be than any solid tone.
        let below = |tone: f64| tone / 2.0 * (tone / strongest).sqrt().min(1.0);
        while let Some(higher) = survey.tone(level, FAINTEST).map(below)
            && higher > level
        {
            level = higher;
        }
        Some(level)
    };
    // Thin lines and tiny objects show the survey nothing solid.
    by_tones().unwrap_or_else(|| f64::from(contrast.values.iter().fold(0, |a, &b| b.max(a))) / 2.0)
}
