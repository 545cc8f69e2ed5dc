//! The objects of a picture: which rings count, which belong together, and where they run.

use crate::raster::Raster;
use crate::rings::{Crack, Rings};
use crate::{runs, staircase};
use shapekin_geometry::{Point, ShapeError};

/// A hole whose mean contrast is above this share of the level is shading, not ground.
/// Lower fills real holes that lie in shadow; higher leaves dark patches open.
const SHADING: f64 = 0.6;

/// Pieces and holes are ignored below an area in pixels, or a share of the largest piece.
#[derive(Clone, Copy)]
pub struct Dust {
    pub pixels: f64,
    pub piece_share: f64,
    pub hole_share: f64,
}

/// An outer ring, then everything inside it.
pub struct Object {
    pub rings: Vec<Vec<Point>>,
    /// The pixels it covers.
    pub area: f64,
}

/// The objects whose contrast is above `level`, in reading order, to a fraction of a pixel.
pub fn trace(contrast: Raster<u8>, level: f64, dust: Dust) -> Result<Vec<Object>, ShapeError> {
    let runs = runs::above(contrast, level as u8)?;
    let rings = Rings::new(&runs);
    let mut excess = vec![0.0; rings.rings.len()];
    for (hole, gap) in rings.gaps() {
        let values = &contrast.row(gap.y as usize)[gap.start as usize..gap.stop as usize];
        let total: u64 = values.iter().map(|&value| u64::from(value)).sum();
        excess[hole] += total as f64 - SHADING * level * values.len() as f64;
    }
    let value = |x: i64, y: i64| {
        let within = (0..contrast.width as i64).contains(&x) && y >= 0;
        let index = within.then(|| y as usize * contrast.width + x as usize)?;
        contrast.values.get(index).map(|&value| f64::from(value))
    };
    let crossing = |&Crack { inside, outward }: &Crack| {
        let (x, y) = inside;
        match (value(x, y), value(x + outward.0, y + outward.1)) {
            // Never quite on a pixel's centre, where a thin ring would collapse to a line.
            (Some(high), Some(low)) => ((high - level) / (high - low)).max(0.01),
            _ => 0.5,
        }
    };
    Ok(assemble(&rings, dust, |ring| excess[ring] > 0.0, crossing))
}

/// The objects of each label but 0, in the order of the labels.
pub fn trace_labels(
    labels: Raster<u32>,
    dust: Dust,
) -> Result<Vec<(u32, Vec<Object>)>, ShapeError> {
    let objects = |runs: &[_]| assemble(&Rings::new(runs), dust, |_| false, |_| 0.5);
    let regions = runs::by_label(labels)?.into_iter();
    Ok(regions.map(|(id, runs)| (id, objects(&runs))).collect())
}

/// `crossing` tells how far beyond the inner pixel's centre the outline crosses a crack.
fn assemble(
    rings: &Rings,
    dust: Dust,
    is_shading: impl Fn(usize) -> bool,
    crossing: impl Fn(&Crack) -> f64,
) -> Vec<Object> {
    let largest = rings.rings.iter().map(|ring| ring.area).fold(0.0, f64::max);
    let mut objects: Vec<Object> = Vec::new();
    let mut owners: Vec<Option<usize>> = vec![None; rings.rings.len()];
    for (index, ring) in rings.rings.iter().enumerate() {
        let least = match (ring.is_hole(), ring.parent) {
            (true, Some(piece)) => dust.hole_share * rings.rings[piece].area,
            _ => dust.piece_share * largest,
        };
        let in_ignored_ring = ring.parent.is_some_and(|parent| owners[parent].is_none());
        if ring.area < least.max(dust.pixels) || in_ignored_ring || is_shading(index) {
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
