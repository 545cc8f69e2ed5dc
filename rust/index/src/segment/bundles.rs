//! Bundles.

use super::median_split::{mean, sort_into_groups};
use crate::container::{Container, Damaged, Section};
use bytemuck::cast_slice;
use rayon::prelude::*;
use shapekin_matcher::context::Sketch;

pub const BUNDLE: usize = 32;

pub struct SketchBundles {
    pub sketches: Section<Sketch>,
    /// The shape that each sketch is of.
    pub shapes: Section<u32>,
    /// For each bundle, its mean and the distance from there to its farthest member.
    pub means: Section<Sketch>,
    pub radii: Section<u32>,
}

impl SketchBundles {
    pub fn new(container: &Container, first_section: usize) -> Result<Self, Damaged> {
        Ok(Self {
            sketches: container.section(first_section)?,
            shapes: container.section(first_section + 1)?,
            means: container.section(first_section + 2)?,
            radii: container.section(first_section + 3)?,
        })
    }

    /// Calls `consume` with the sections that `new` reads, for sketches in order of shape.
    pub fn with_sections<T>(sketches: &[Sketch], consume: impl FnOnce(&[&[u8]]) -> T) -> T {
        let mut entries: Vec<(_, u32)> = sketches.iter().map(|sketch| sketch.0).zip(0..).collect();
        sort_into_groups(&mut entries, 0, BUNDLE);
        let (sorted, shapes): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let summary = |bundle: &[[u8; size_of::<Sketch>()]]| {
            let centre = Sketch(mean(bundle));
            (
                centre,
                bundle
                    .iter()
                    .map(|&member| centre.distance(&Sketch(member)))
                    .max()
                    .unwrap_or(0),
            )
        };
        let (means, radii): (Vec<_>, Vec<_>) = sorted.par_chunks(BUNDLE).map(summary).unzip();
        consume(&[
            cast_slice(&sorted),
            cast_slice(&shapes),
            cast_slice(&means),
            cast_slice(&radii),
        ])
    }
}
