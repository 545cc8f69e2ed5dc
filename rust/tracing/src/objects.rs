//! Grouping the traced rings into objects, and placing their points to a fraction of a pixel.
//!
//! An *object* is an outer ring with all the rings inside it. Rings that are too small are dropped,
//! and so are holes that are only shading.

use crate::raster::Raster;
use crate::rings::{Crack, Rings};
use crate::{runs, staircase};
use shapekin_geometry::{Point, ShapeError};

/// A hole whose mean contrast is above this share of the level is shading, not background.
/// Lower fills real holes that lie in shadow; higher leaves dark patches open.
const SHADING: f64 = 0.6;

/// The areas below which a piece or a hole is ignored as noise.
#[derive(Clone, Copy)]
pub struct MinimumAreas {
    /// The least area of any ring, in pixels.
    pub pixels: f64,
    /// The least area of a piece, as a share of the largest piece.
    pub piece_share: f64,
    /// The least area of a hole, as a share of the piece around it.
    pub hole_share: f64,
}

/// One traced object.
pub struct Object {
    /// The outer ring, and then every ring inside it.
    pub rings: Vec<Vec<Point>>,
    /// The number of pixels that the object covers.
    pub area: f64,
}

/// Traces the objects whose contrast is above `level`, and returns them in reading order.
pub fn trace(
    contrast: Raster<u8>,
    level: f64,
    minimum: MinimumAreas,
) -> Result<Vec<Object>, ShapeError> {
    let runs = runs::above(contrast, level as u8)?;
    let rings = Rings::new(&runs);
    let mut excess_contrast = vec![0.0; rings.rings.len()];
    for (hole, gap) in rings.gaps() {
        let values = &contrast.row(gap.y as usize)[gap.start as usize..gap.stop as usize];
        let total: u64 = values.iter().map(|&value| u64::from(value)).sum();
        excess_contrast[hole] += total as f64 - SHADING * level * values.len() as f64;
    }
    let value = |x: i64, y: i64| {
        let within = (0..contrast.width as i64).contains(&x) && y >= 0;
        let index = within.then(|| y as usize * contrast.width + x as usize)?;
        contrast.values.get(index).map(|&value| f64::from(value))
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
    Ok(assemble(
        &rings,
        minimum,
        |ring| excess_contrast[ring] > 0.0,
        crossing,
    ))
}

/// Traces the objects of each label other than 0, and returns them in the order of the labels.
pub fn trace_labels(
    labels: Raster<u32>,
    minimum: MinimumAreas,
) -> Result<Vec<(u32, Vec<Object>)>, ShapeError> {
    let objects = |runs: &[_]| assemble(&Rings::new(runs), minimum, |_| false, |_| 0.5);
    let regions = runs::by_label(labels)?.into_iter();
    Ok(regions.map(|(id, runs)| (id, objects(&runs))).collect())
}

/// Groups and smooths the rings that are kept. `crossing` tells where the outline crosses a crack,
/// from 0 at the inner pixel's centre to 1 at the outer pixel's.
fn assemble(
    rings: &Rings,
    minimum: MinimumAreas,
    is_shading: impl Fn(usize) -> bool,
    crossing: impl Fn(&Crack) -> f64,
) -> Vec<Object> {
    let largest = rings.rings.iter().map(|ring| ring.area).fold(0.0, f64::max);
    let mut objects: Vec<Object> = Vec::new();
    let mut owners: Vec<Option<usize>> = vec![None; rings.rings.len()];
    for (index, ring) in rings.rings.iter().enumerate() {
        let min_area = match (ring.is_hole(), ring.parent) {
            (true, Some(piece)) => minimum.hole_share * rings.rings[piece].area,
            _ => minimum.piece_share * largest,
        };
        let in_ignored_ring = ring.parent.is_some_and(|parent| owners[parent].is_none());
        if ring.area < min_area.max(minimum.pixels) || in_ignored_ring || is_shading(index) {
            continue;
        }
        let owner = ring.parent.and_then(|parent| owners[parent]);
        let owner = owner.unwrap_or_else(|| {
            objects.push(Object {
                rings: Vec::new(),
                area: 0.0,
            });
            objects.len() - 1
        });
        owners[index] = Some(owner);

        let cracks = rings.cracks(ring);
        let point = |(x, y): (i64, i64)| Point::new(x as f64, y as f64);
        let on_crack = |crack: &Crack| point(crack.inside) + point(crack.outward) * crossing(crack);
        let points: Vec<Point> = cracks.iter().map(on_crack).collect();
        let object = &mut objects[owner];
        object.rings.push(staircase::smooth(&points, &cracks));
        object.area += ring.area * if ring.is_hole() { -1.0 } else { 1.0 };
    }
    objects
}
