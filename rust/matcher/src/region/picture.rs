//! Drawing contours into a small picture, blurring it, and reading it between its pixels.

use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Contour, Point};
use std::array::from_fn;

/// The pixels along each side of a picture.
pub const SIDE: usize = 64;
/// The distance from the centre of a picture to its side, in radii of the shape.
const HALF_WIDTH: f64 = 2.4;
const PIXELS_PER_RADIUS: f64 = SIDE as f64 / (2.0 * HALF_WIDTH);

/// A blur reaches this many pixels each way, which is three standard deviations of the widest.
const BLUR_REACH: usize = 8;
pub type BlurWeights = [f32; 2 * BLUR_REACH + 1];

/// The weights of a Gaussian blur whose standard deviation is given in radii.
pub fn blur_weights(deviation: f64) -> BlurWeights {
    // Reading by a cubic B-spline blurs too, with a variance of a third of a pixel.
    let variance = (deviation * PIXELS_PER_RADIUS).powi(2) - 1.0 / 3.0;
    let weights: [f64; _] =
        from_fn(|i| (-(i.abs_diff(BLUR_REACH).pow(2) as f64) / (2.0 * variance)).exp());
    let total: f64 = weights.iter().sum();
    weights.map(|weight| (weight / total) as f32)
}

/// Takes a point in radii from the centre to pixels from the picture's corner.
fn in_pixels(z: Point) -> Point {
    (z + Point::new(HALF_WIDTH, HALF_WIDTH)) * PIXELS_PER_RADIUS
}

/// A square of pixels, row by row.
#[derive(Clone)]
#[repr(align(64))]
pub struct Picture([[f32; SIDE]; SIDE]);

impl Picture {
    const BLANK: Self = Self([[0.0; SIDE]; SIDE]);

    /// The share of each pixel that the rings enclose. `place` takes their points to radii from the
    /// centre, and `signs` make a piece's area positive and a hole's negative.
    #[inline(always)]
    pub fn of_region(rings: &[Contour], signs: &[f64], place: impl Fn(Point) -> Point) -> Self {
        // Each bit of an edge records the change in cover that it causes in its column, and a sum
        // down the column then gives the cover.
        let mut picture = Self::BLANK;
        for (ring, sign) in rings.iter().zip(signs) {
            for_each_bit(ring, &place, |middle, step| {
                if (0.0..SIDE as f64).contains(&middle.re) {
                    let (column, y) = (middle.re as usize, middle.im.max(0.0));
                    let below = y - (y as usize) as f64;
                    picture.add(y as usize, column, sign * step.re * (1.0 - below));
                    picture.add(
                        (y as usize).saturating_add(1),
                        column,
                        sign * step.re * below,
                    );
                }
            });
        }
        let mut cover = [0.0; SIDE];
        for row in &mut picture.0 {
            for (cover, pixel) in cover.iter_mut().zip(row) {
                *cover += *pixel;
                *pixel = cover.abs().min(1.0);
            }
        }
        picture
    }

    /// Three pictures of open curves: their length in each pixel, and that length times the cosine
    /// and the sine of twice their direction. Doubling makes it the same for both ways of drawing.
    #[inline(always)]
    pub fn of_ink(curves: &[Contour], place: impl Fn(Point) -> Point) -> [Self; 3] {
        let mut pictures = [Self::BLANK; 3];
        for curve in curves {
            for_each_bit(curve, &place, |middle, step| {
                let length = step.norm_sqr().sqrt();
                let doubled = step * step / length.max(f64::MIN_POSITIVE);
                for (picture, value) in pictures.iter_mut().zip([length, doubled.re, doubled.im]) {
                    picture.spread(middle, value);
                }
            });
        }
        pictures
    }

    /// Adds an area, in squared radii, at one point.
    pub fn add_spot(&mut self, z: Point, area: f64) {
        self.spread(in_pixels(z), area * PIXELS_PER_RADIUS * PIXELS_PER_RADIUS);
    }

    /// Shares a value among the four pixels around a place, which is given in pixels.
    #[inline(always)]
    fn spread(&mut self, place: Point, value: f64) {
        let (x, y) = (place.re - 0.5, place.im - 0.5);
        if x.min(y) >= 0.0 && x.max(y) < SIDE as f64 {
            for (row, share) in [(y as usize, 1.0 - y.fract()), (y as usize + 1, y.fract())] {
                self.add(row, x as usize, value * share * (1.0 - x.fract()));
                self.add(row, x as usize + 1, value * share * x.fract());
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, row: usize, column: usize, value: f64) {
        if row < SIDE && column < SIDE {
            self.0[row][column] += value as f32;
        }
    }

    #[inline(always)]
    pub fn blur(&mut self, weights: &BlurWeights) {
        // All the rows are blurred along themselves before any is read again, which lets the
        // processor finish storing them.
        let mut padded = [[0.0; SIDE + 2 * BLUR_REACH]; SIDE];
        for (padded, row) in padded.iter_mut().zip(&self.0) {
            padded[BLUR_REACH..][..SIDE].copy_from_slice(row);
        }
        let mut across = [[0.0; SIDE]; SIDE + 2 * BLUR_REACH];
        for (blurred, padded) in across[BLUR_REACH..].iter_mut().zip(&padded) {
            *blurred = weighted_sum(weights, |tap| &padded[tap..][..SIDE]);
        }
        for (y, row) in self.0.iter_mut().enumerate() {
            *row = weighted_sum(weights, |tap| &across[y + tap]);
        }
    }

    #[inline(always)]
    pub fn read(&self, probe: &Probe) -> f32 {
        let mut columns = [0.0; 4];
        for (row, weight) in self.0[probe.row..][..4].iter().zip(probe.row_weights) {
            for (sum, pixel) in columns.iter_mut().zip(&row[probe.column..][..4]) {
                *sum += weight * pixel;
            }
        }
        let [a, b, c, d] = from_fn(|i| columns[i] * probe.column_weights[i]);
        (a + d) + (b + c)
    }
}

#[inline(always)]
fn weighted_sum<'a>(weights: &BlurWeights, row: impl Fn(usize) -> &'a [f32]) -> [f32; SIDE] {
    let mut sums = [0.0; SIDE];
    for (tap, weight) in weights.iter().enumerate() {
        for (sum, pixel) in sums.iter_mut().zip(row(tap)) {
            *sum += weight * pixel;
        }
    }
    sums
}

/// A place between pixels, with the weights of a cubic B-spline on the 4 × 4 pixels around it.
/// Linear weights would leave the grid's own pattern in the code, and that is stronger than the
/// trace of a small hole.
pub struct Probe {
    row: usize,
    column: usize,
    row_weights: [f32; 4],
    column_weights: [f32; 4],
}

impl Probe {
    /// A probe at `z`, in radii from the centre and well inside the picture.
    pub fn at(z: Point) -> Self {
        let weights = |t: f64| {
            let (outer, inner) = (
                |t: f64| t.powi(3),
                |t: f64| 4.0 - 6.0 * t * t + 3.0 * t.powi(3),
            );
            [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)].map(|weight| (weight / 6.0) as f32)
        };
        let Point { re: x, im: y } = in_pixels(z) - Point::new(0.5, 0.5);
        Self {
            row: y as usize - 1,
            column: x as usize - 1,
            row_weights: weights(y.fract()),
            column_weights: weights(x.fract()),
        }
    }
}

/// Cuts a contour's edges at the picture's grid lines, and gives `visit` the middle and the vector
/// of each bit, in pixels. Bits outside the picture may be of any length.
#[inline(always)]
fn for_each_bit(
    contour: &Contour,
    place: impl Fn(Point) -> Point,
    mut visit: impl FnMut(Point, Point),
) {
    // For one axis: the first grid line ahead of an edge's start, and the share of the edge at
    // which a line is crossed.
    let first_crossing = |start: f64, step: f64| {
        if step > 0.0 {
            (start.floor() + 1.0).max(0.0)
        } else {
            (start.ceil() - 1.0).min(SIDE as f64)
        }
    };
    let share = |line: f64, start: f64, step: f64| {
        if step != 0.0 && (0.0..=SIDE as f64).contains(&line) {
            (line - start) / step
        } else {
            1.0
        }
    };
    checkpoint_after(contour.edges().len());
    let mut start = in_pixels(place(contour.points()[0]));
    for (_, end) in contour.edges() {
        let end = in_pixels(place(end));
        let step = end - start;
        let (mut column, mut row) = (
            first_crossing(start.re, step.re),
            first_crossing(start.im, step.im),
        );
        let mut done = 0.0;
        while done < 1.0 {
            let (to_column, to_row) = (
                share(column, start.re, step.re),
                share(row, start.im, step.im),
            );
            let next = to_column.min(to_row).min(1.0);
            visit(start + step * ((done + next) / 2.0), step * (next - done));
            if to_column <= to_row {
                column += step.re.signum();
            } else {
                row += step.im.signum();
            }
            done = next;
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shapekin_geometry::cross;

    /// The middle of a pixel, or a place within it, in radii from the centre.
    fn place(column: f64, row: f64) -> Point {
        Point::new(column, row) / PIXELS_PER_RADIUS - Point::new(HALF_WIDTH, HALF_WIDTH)
    }

    #[test]
    fn a_pixel_holds_the_share_of_its_points_that_the_rings_enclose() {
        // The triangle reaches out of the picture on three sides.
        let outer = [(-3.0, -2.9), (3.1, 0.2), (-1.0, 2.0)].map(|(x, y)| Point::new(x, y));
        let hole = outer.map(|z| z / 5.0);
        let is_inside = |z: Point, corners: &[Point; 3]| {
            (0..3).all(|i| cross(corners[(i + 1) % 3] - corners[i], z - corners[i]) > 0.0)
        };
        let rings = [outer, hole].map(|corners| Contour::new(corners.to_vec(), true));
        let picture = Picture::of_region(&rings, &[1.0, -1.0], |z| z);
        for (row, pixels) in picture.0.iter().enumerate() {
            for (column, &cover) in pixels.iter().enumerate() {
                let points = (0..1024).map(|i| {
                    let [x, y] = [i % 32, i / 32].map(|step| (f64::from(step) + 0.5) / 32.0);
                    place(column as f64 + x, row as f64 + y)
                });
                let enclosed = points.filter(|&z| is_inside(z, &outer) && !is_inside(z, &hole));
                assert!((cover - enclosed.count() as f32 / 1024.0).abs() < 0.02);
            }
        }
    }

    #[test]
    fn ink_keeps_the_length_and_the_direction_of_a_stroke() {
        let ends = vec![Point::new(-1.0, -0.5), Point::new(0.2, 1.1)];
        let pictures = Picture::of_ink(&[Contour::new(ends, false)], |z| z);
        let totals = pictures.map(|picture| picture.0.as_flattened().iter().sum::<f32>());
        // The stroke is 2 long, and its direction has a cosine of 0.6 and a sine of 0.8.
        for (total, expected) in totals.iter().zip([2.0, 2.0 * -0.28, 2.0 * 0.96]) {
            assert!((f64::from(*total) / PIXELS_PER_RADIUS - expected).abs() < 1e-4);
        }
    }

    #[test]
    fn a_blurred_spot_reads_as_a_gaussian_of_the_stated_width() {
        let (spot, deviation) = (place(30.5, 35.5), 0.15);
        let mut picture = Picture::BLANK;
        picture.add_spot(spot, 1.0);
        picture.blur(&blur_weights(deviation));
        let variance = deviation * deviation;
        let peak = 1.0 / (std::f64::consts::TAU * variance);
        for step in 0..50 {
            let offset = Point::from_polar(0.01 * f64::from(step), f64::from(step));
            let expected = peak * (-offset.norm_sqr() / (2.0 * variance)).exp();
            let read = picture.read(&Probe::at(spot + offset));
            assert!((f64::from(read) - expected).abs() < 0.005 * peak);
        }
    }
}
