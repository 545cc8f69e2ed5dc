//! The shapes that are worth comparing with a query, by either kind of vector.

use super::nearest_vectors::{Ranked, keep_least};
use super::search::WholeQuery;
use crate::collection::{Collection, Request, large_collection_factor};
use crate::container::Damaged;
use crate::segment::VectorKind;
use shapekin_geometry::Frame;
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_matcher::context::{Descriptor, is_near_by_region, region_distance};

/// The vectors that are read for each entry of the shortlist. Fewer lose shapes whose bundle is
/// unlike them; with many more, reading takes longer than comparing the shortlist does.
const READS_PER_ENTRY: usize = 80;

/// A region's magnitudes do not say how its circles are turned against one another. So this many
/// shapes are nominated for each entry, and the region distance itself chooses among them. Fewer
/// lose the plate with the right holes; more cost time.
const REGIONS_PER_ENTRY: usize = 3;
/// A region distance becomes a whole number with this many steps for a distance of 1.
const REGION_STEPS: f32 = 4096.0;

impl Collection {
    /// About the `length` nearest shapes by one kind of vector that the request allows, in no
    /// order. Their distances are squared.
    pub(super) fn shortlist(
        &self,
        kind: VectorKind,
        query: &WholeQuery,
        length: usize,
        request: &Request,
    ) -> Result<Vec<Ranked>, Damaged> {
        let limits = &request.limits;
        let admits = |position: usize, frame: &dyn Fn() -> Result<Frame, Damaged>| {
            Ok(request.allows(position)
                && (limits.max_scale.is_infinite()
                    || query.frame.is_near_in_size(&frame()?, limits)))
        };
        let vector = kind.of(&query.descriptor);
        // Bundles overlap more in a large collection, so the reads grow faster than the shortlist.
        let reads =
            ((READS_PER_ENTRY * length) as f64 * large_collection_factor(self.len())) as usize;
        if kind == VectorKind::Learned {
            return self.nearest_vectors(kind, &vector, length, reads, admits);
        }
        let by_region = |candidate: &Ranked| {
            checkpoint_after(1);
            let (segment, shape) = self.locate(candidate.number());
            let limits = query.frame.limits_to(&segment.frame(shape)?, limits);
            let found = region_distance(&query.descriptor, segment.descriptor(shape)?, &limits);
            let squared = (REGION_STEPS * found.distance).powi(2);
            Ok(Ranked::new(squared as u32, candidate.number()))
        };
        let nominees =
            self.nearest_vectors(kind, &vector, REGIONS_PER_ENTRY * length, reads, admits)?;
        self.fetch(&nominees, Descriptor::fetch_region)?;
        let mut nearest = nominees.iter().map(by_region).collect::<Result<_, _>>()?;
        keep_least(&mut nearest, length);
        Ok(nearest)
    }

    /// Whether an entry of a shortlist of regions is within `bound` by its region distance alone.
    pub(super) fn is_near_by_region(
        &self,
        query: &WholeQuery,
        entry: Ranked,
        bound: f32,
    ) -> Result<bool, Damaged> {
        let (segment, shape) = self.locate(entry.number());
        let region = (entry.distance() as f32).sqrt() / REGION_STEPS;
        Ok(is_near_by_region(
            &query.descriptor,
            segment.descriptor(shape)?,
            region,
            bound,
        ))
    }

    /// Starts loading the frames of some shapes into the cache, and a `part` of their descriptors.
    pub(super) fn fetch(
        &self,
        shapes: &[Ranked],
        part: impl Fn(&Descriptor),
    ) -> Result<(), Damaged> {
        for ranked in shapes {
            let (segment, shape) = self.locate(ranked.number());
            std::hint::black_box(segment.frame(shape)?);
            part(segment.descriptor(shape)?);
        }
        Ok(())
    }
}
