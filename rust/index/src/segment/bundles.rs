//! A segment's sketches, stored in *bundles* of similar ones.
//!
//! Each bundle has a mean and a radius, so a search can choose which bundles to read without
//! reading their members.

use super::median_split::{mean, sort_into_groups};
use crate::container::{Container, Damaged, Section};
use bytemuck::cast_slice;
use rayon::prelude::*;
use shapekin_matcher::context::Sketch;

/// The number of sketches in a bundle. Smaller bundles leave more means to scan; larger ones are
/// less alike within.
pub const BUNDLE: usize = 32;

/// The sections that hold the bundles.
pub struct SketchBundles {
    /// The sketches, bundle by bundle.
    pub sketches: Section<Sketch>,
    /// For each sketch, the number of its shape in the segment.
    pub shapes: Section<u32>,
    /// Each bundle's mean.
    pub means: Section<Sketch>,
    /// The distance from each bundle's mean to its farthest member.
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

    /// Bundles `sketches`, which are in order of shape, and calls `consume` with the sections that
    /// `new` reads.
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
