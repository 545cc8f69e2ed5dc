//! A segment's vectors, stored in *bundles* of similar ones.
//!
//! Each bundle has a mean and a radius, so a search can choose which bundles to read without
//! reading their members.

use super::median_split::{mean, sort_into_groups};
use crate::container::{Array, Container, Damaged, Section, array};
use fearless_simd::dispatch;
use rayon::prelude::*;
use shapekin_geometry::simd::vector_level;
use shapekin_matcher::context::{Descriptor, Vector};

/// The number of vectors in a bundle. Smaller bundles leave more means to scan; larger ones are
/// less alike within.
pub const BUNDLE: usize = 64;

/// Which of a shape's two vectors some bundles hold.
#[derive(Clone, Copy, PartialEq)]
pub enum VectorKind {
    /// The learned vector, which ranks shapes by their main contours.
    Learned,
    /// The magnitudes of the region code, which see all contours alike.
    Region,
}

impl VectorKind {
    pub fn of(self, descriptor: &Descriptor) -> Vector {
        match self {
            Self::Learned => descriptor.vector,
            Self::Region => descriptor.region_vector(),
        }
    }
}

/// The sections that hold the bundles.
pub struct VectorBundles {
    /// The vectors, bundle by bundle.
    pub vectors: Section<Vector>,
    /// For each vector, the number of its shape in the segment. They rise within a bundle.
    pub shapes: Section<u32>,
    /// Each bundle's mean.
    pub means: Section<Vector>,
    /// The distance from each bundle's mean to its farthest member.
    pub radii: Section<f32>,
}

impl VectorBundles {
    pub fn new(container: &Container, first_section: usize) -> Result<Self, Damaged> {
        Ok(Self {
            vectors: container.section(first_section)?,
            shapes: container.section(first_section + 1)?,
            means: container.section(first_section + 2)?,
            radii: container.section(first_section + 3)?,
        })
    }

    /// The contents of the sections that `new` reads, for descriptors in order of shape.
    pub fn sections(descriptors: &[Descriptor], kind: VectorKind) -> [Box<dyn Array>; 4] {
        let vectors = descriptors.iter().map(|descriptor| kind.of(descriptor).0);
        let mut entries: Vec<(_, u32)> = vectors.zip(0..).collect();
        sort_into_groups(&mut entries, 0, BUNDLE);
        for bundle in entries.chunks_mut(BUNDLE) {
            bundle.sort_unstable_by_key(|entry| entry.1);
        }
        let (sorted, shapes): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let summary = |bundle: &[[u8; size_of::<Vector>()]]| {
            let centre = Vector(mean(bundle));
            (
                centre,
                bundle
                    .iter()
                    .map(|&member| dispatch!(vector_level(), simd => centre.distance(simd, &Vector(member))))
                    .fold(0.0, f32::max),
            )
        };
        let (means, radii): (Vec<_>, Vec<_>) = sorted.par_chunks(BUNDLE).map(summary).unzip();
        [array(sorted), array(shapes), array(means), array(radii)]
    }
}
