//! Grouping the traced rings into objects, and placing their points to a fraction of a pixel.
//!
//! An *object* is an outer ring with all the rings inside it. Rings that are too small are dropped,
//! and so are holes that are only shading.

use crate::raster::Raster;
use crate::rings::{Crack, Rings};
use crate::{runs, staircase};
use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Point, ShapeError};

/// A least area: `share` of a reference area, but between `least` and `most` pixels.
#[derive(Clone, Copy)]
pub struct AreaLimit {
    pub share: f64,
    pub least: f64,
    pub most: f64,
}

impl AreaLimit {
    fn pixels(self, reference: f64) -> f64 {
        (self.share * reference).max(self.least).min(self.most)
    }
}

/// The areas below which a piece is a speck of dust and a hole is a pinhole.
#[derive(Clone, Copy)]
pub struct DustLimits {
    /// The limit for a piece, whose reference is the largest piece.
    pub piece: AreaLimit,
    /// The limit for a hole, whose reference is the piece around it.
    pub hole: AreaLimit,
}

/// One traced object.
#[derive(Default)]
pub struct Object {
    /// The outer ring, and then every ring inside it.
    pub rings: Vec<Vec<Point>>,
    /// The number of pixels that the object covers.
    pub area: f64,
    /// Whether the object has a pixel in the picture's first or last row or column.
    pub touches_border: bool,
}

/// The objects of a region in reading order, and the numbers of rings that were too small.
#[derive(Default)]
pub struct Trace {
    pub objects: Vec<Object>,
    pub specks: usize,
    pub pinholes: usize,
}

/// Traces the objects whose contrast is above `level`.
///
/// A hole is only shading, and is filled, if most of its pixels are above `clear_level`.
pub fn trace(
    contrast: Raster<u8>,
    level: f64,
    clear_level: f64,
    dust: DustLimits,
) -> Result<Trace, ShapeError> {
    let runs = runs::above(contrast, level as u8)?;
    let rings = Rings::new(&runs);
    let mut shaded_majority = vec![0i64; rings.rings.len()];
    if clear_level < level {
        for (hole, gap) in rings.gaps() {
            let values = &contrast.row(gap.y as usize)[gap.start as usize..gap.stop as usize];
            let shaded = values.iter().filter(|&&v| v > clear_level as u8).count();
            shaded_majority[hole] += 2 * shaded as i64 - values.len() as i64;
        }
    }
    let value = |x: i64, y: i64| {
        let is_within = contrast.contains(x, y);
        is_within.then(|| f64::from(contrast.row(y as usize)[x as usize]))
    };
    let crossing = |&Crack { inside, outward }: &Crack| {
        let (x, y) = inside;
        match (value(x, y), value(x + outward.0, y + outward.1)) {
            // The crossing is kept slightly off the pixel's centre, where a thin ring would
            // collapse to a line.
            (Some(high), Some(low)) => ((high - level) / (high - low)).max(0.01),
            _ => 0.5,
        }
    };
    let is_shading = |ring: usize| shaded_majority[ring] > 0;
    Ok(assemble(contrast, &rings, dust, is_shading, crossing))
}

/// Traces the objects of each label other than 0, and returns them in the order of the labels.
pub fn trace_labels(
    labels: Raster<u32>,
    dust: DustLimits,
) -> Result<Vec<(u32, Trace)>, ShapeError> {
    let trace = |runs: &[_]| assemble(labels, &Rings::new(runs), dust, |_| false, |_| 0.5);
    let regions = runs::by_label(labels)?.into_iter();
    Ok(regions.map(|(id, runs)| (id, trace(&runs))).collect())
}

/// Groups and smooths the rings that are kept. `crossing` tells where the outline crosses a crack,
/// from 0 at the inner pixel's centre to 1 at the outer pixel's.
fn assemble<T>(
    picture: Raster<T>,
    rings: &Rings,
    dust: DustLimits,
    is_shading: impl Fn(usize) -> bool,
    crossing: impl Fn(&Crack) -> f64,
) -> Trace {
    let largest = rings.rings.iter().map(|ring| ring.area).fold(0.0, f64::max);
    let mut trace = Trace::default();
    let mut owners: Vec<Option<usize>> = vec![None; rings.rings.len()];
    for (index, ring) in rings.rings.iter().enumerate() {
        let in_ignored_ring = ring.parent.is_some_and(|parent| owners[parent].is_none());
        if in_ignored_ring || is_shading(index) {
            continue;
        }
        let (min_area, dropped) = match (ring.is_hole(), ring.parent) {
            (true, Some(piece)) => (
                dust.hole.pixels(rings.rings[piece].area),
                &mut trace.pinholes,
            ),
            _ => (dust.piece.pixels(largest), &mut trace.specks),
        };
        if ring.area < min_area {
            *dropped += 1;
            continue;
        }
        let owner = ring.parent.and_then(|parent| owners[parent]);
        let owner = owner.unwrap_or_else(|| {
            trace.objects.push(Object::default());
            trace.objects.len() - 1
        });
        owners[index] = Some(owner);

        let cracks = rings.cracks(ring);
        checkpoint_after(cracks.len());
        let point = |(x, y): (i64, i64)| Point::new(x as f64, y as f64);
        let on_crack = |crack: &Crack| point(crack.inside) + point(crack.outward) * crossing(crack);
        let is_on_border = |&Crack { inside, outward }: &Crack| {
            !picture.contains(inside.0 + outward.0, inside.1 + outward.1)
        };
        let points: Vec<Point> = cracks.iter().map(on_crack).collect();
        let object = &mut trace.objects[owner];
        object.rings.push(staircase::smooth(&points, &cracks));
        object.area += ring.area * if ring.is_hole() { -1.0 } else { 1.0 };
        object.touches_border |= cracks.iter().any(is_on_border);
    }
    trace
}
