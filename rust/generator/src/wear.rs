//! The faults of a poor tracing: a shaky hand, or too few pixels.

use crate::random::Stream;
use shapekin_geometry::{Contour, Point, blurred};

/// The share of poor tracings that are shaky. The others are coarse.
const SHAKY_SHARE: f64 = 0.66;

/// A generated contour as a poor tracing would give it.
pub fn badly_traced(contour: &Contour, seed: u64) -> Contour {
    let mut random = Stream::new(seed, 4);
    let points = if random.happens(SHAKY_SHARE) {
        shaky(contour, &mut random)
    } else {
        coarse(contour, &mut random)
    };
    Contour::new(points, contour.is_closed())
}

fn shaky(contour: &Contour, random: &mut Stream) -> Vec<Point> {
    let fewest = if contour.is_closed() { 180.0 } else { 50.0 };
    let mut points = contour.resample(random.between(fewest, 340.0) as usize);
    let jitter = random.log_between(0.003, 0.016) * contour.centre_and_radius().1;
    points
        .iter_mut()
        .for_each(|z| *z += random.offset() * jitter);
    points
}

/// The middles of the pixels' sides along the contour, which are sometimes blurred.
fn coarse(contour: &Contour, random: &mut Stream) -> Vec<Point> {
    let pixels_per_radius = random.between(20.0, 55.0);
    let to_pixels = random.direction() * pixels_per_radius / contour.centre_and_radius().1;
    let fine = contour.resample((1.5 * contour.length() * to_pixels.norm()) as usize);
    let nearest_corner =
        |z: &Point| Point::new((z * to_pixels).re.round(), (z * to_pixels).im.round());
    let mut corner = nearest_corner(&fine[0]);
    let mut stairs = Vec::new();
    for next in fine.iter().map(nearest_corner) {
        for step in [
            Point::from((next - corner).re),
            Point::I * (next - corner).im,
        ] {
            if step != Point::ZERO {
                stairs.push((corner + step / 2.0) / to_pixels);
                corner += step;
            }
        }
    }
    blurred(
        &stairs,
        contour.is_closed(),
        random.below(2) * random.below(5),
    )
}
