//! A shape's region code: the harmonics of its blurred picture on concentric circles.

use super::moments::Extent;
use super::picture::{BlurWeights, Picture, Probe, blur_weights};
use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Contour, Point, Shape, cross, dot, holes, magnitude};
use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// The harmonics that are kept of each circle, from 0. More add little, since the picture is
/// blurred.
pub const HARMONICS: usize = 16;
/// The angles at which a circle is read, and at which rotations are first tried.
pub const ANGLES: usize = 64;
/// The rows of a code. Rings have one for each circle.
const ROWS: usize = 8;
/// Open curves have three spectra for each circle. They keep only this many harmonics, so that two
/// fit in a row.
pub const INK_HARMONICS: usize = HARMONICS / 2;

/// How one kind of shape is pictured.
struct Sampling {
    circles: usize,
    /// The distance between circles, in radii. The first is at half of it.
    spacing: f64,
    /// The blur's standard deviation, in radii. Less separates two surveys of one island, or two
    /// people's writing; more merges neighbouring holes.
    blur: f64,
}

const RINGS: Sampling = Sampling {
    circles: 8,
    spacing: 0.25,
    blur: 0.15,
};
const STROKES: Sampling = Sampling {
    circles: 5,
    spacing: 0.38,
    blur: 0.2,
};

/// The cover of a pixel counts by its square root, so that thin limbs matter. This is added under
/// the root. Lower lets the blur's faint edge count too much; higher undoes the root.
const COVER_FLOOR: f32 = 0.01;
/// The same for ink, as a share of the densest.
const INK_FLOOR: f32 = 0.001;
/// A drawing is stretched part of the way towards roundness, since people write wide or narrow.
/// No more elongation than this counts, or a straight line would become its own noise.
const MAX_ELONGATION: f64 = 0.9;

/// A small hole would vanish in the blur, so a hole of area a is drawn as one of √(a(a + this)), in
/// squared radii. Lower loses a drilled hole in the noise of an outline; higher lets the pinholes
/// of a scan outweigh the outline.
const HOLE_EMPHASIS: f64 = 0.25;

/// This is added to the first entry of every code, where a disc has about 5. A ring with no area
/// draws nothing, and its code would otherwise be rounding errors, magnified.
const BLANK_LEVEL: f32 = 0.01;

/// The length of a code. The products of two codes then fit in an i32.
const CODE_LENGTH: f32 = 32000.0;

/// The real parts of some harmonics, and then the imaginary parts.
pub type Spectrum<T> = [[T; HARMONICS]; 2];

#[repr(C, align(64))]
pub struct Tables {
    /// For each angle, the cosine and the sine of each multiple of it.
    waves_by_angle: [Spectrum<f32>; ANGLES],
    /// The same numbers by harmonic, for the first half of the angles.
    pub waves_by_harmonic: [[[f32; ANGLES / 2]; 2]; HARMONICS],
    /// The unit vector at each angle.
    pub directions: [Point; ANGLES],
    rings: Circles,
    strokes: Circles,
}

struct Circles {
    blur: BlurWeights,
    radii: Vec<f64>,
    probes: Vec<[Probe; ANGLES]>,
}

pub static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let direction = |angle: usize| Point::cis(TAU * (angle % ANGLES) as f64 / ANGLES as f64);
    let wave = |angle: usize, part: usize| [direction(angle).re, direction(angle).im][part] as f32;
    let circles = |sampling: Sampling| {
        let radius = |circle: usize| (circle as f64 + 0.5) * sampling.spacing;
        let radii: Vec<f64> = (0..sampling.circles).map(radius).collect();
        let probes = |&radius: &f64| from_fn(|angle| Probe::at(direction(angle) * radius));
        Circles {
            blur: blur_weights(sampling.blur),
            probes: radii.iter().map(probes).collect(),
            radii,
        }
    };
    Tables {
        waves_by_angle: from_fn(|angle| from_fn(|part| from_fn(|h| wave(h * angle, part)))),
        waves_by_harmonic: from_fn(|h| from_fn(|part| from_fn(|angle| wave(h * angle, part)))),
        directions: from_fn(direction),
        rings: circles(RINGS),
        strokes: circles(STROKES),
    }
});

/// The code of a shape. It is plain data, so that it can be used straight from a mapped file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RegionCode {
    pub(super) rows: [Spectrum<i16>; ROWS],
    pub(super) squared_length: u32,
    /// The direction in the shape's coordinates from which the angles count, in radians.
    pub(super) heading: f32,
    closed: u32,
}

impl RegionCode {
    /// The code of a shape. `heading` is a vector that turns with the shape. The picture is drawn
    /// along it, so that copies in any pose cover the same pixels.
    pub fn new(shape: &Shape, heading: Point) -> Self {
        let unturn = Point::cis(-heading.arg());
        let mut rows = dispatch!(vector_level(), _ => match shape.is_closed() {
            true => region_rows(shape, unturn),
            false => ink_rows(shape, unturn),
        });
        rows[0][0][0] += BLANK_LEVEL;
        let squares = rows
            .as_flattened()
            .as_flattened()
            .iter()
            .map(|value| value * value);
        let scale = CODE_LENGTH / squares.sum::<f32>().sqrt().max(1e-30);
        let rows = rows.map(|row| {
            row.map(|part| part.map(|value| (value * scale + 0.5f32.copysign(value)) as i16))
        });
        let squares = rows
            .as_flattened()
            .as_flattened()
            .iter()
            .map(|&value| i32::from(value).pow(2) as u32);
        Self {
            rows,
            squared_length: squares.sum(),
            heading: heading.arg() as f32,
            closed: shape.is_closed().into(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed != 0
    }

    /// The magnitude of each harmonic, in a code of length 1. These change with no pose, so an
    /// index can search by them.
    pub fn magnitudes(&self) -> [f32; ROWS * HARMONICS] {
        from_fn(|i| {
            let [real, imaginary] =
                self.rows[i / HARMONICS].map(|part| f32::from(part[i % HARMONICS]));
            (real * real + imaginary * imaginary).sqrt() / CODE_LENGTH
        })
    }
}

#[inline(always)]
fn region_rows(shape: &Shape, unturn: Point) -> [Spectrum<f32>; ROWS] {
    let rings = || shape.contours.iter();
    let is_hole = holes(shape);
    let sign =
        |(ring, &is_hole): (&Contour, _)| ring.area().signum() * if is_hole { -1.0 } else { 1.0 };
    let signs: Vec<f64> = rings().zip(&is_hole).map(sign).collect();
    let extent = Extent::of_region(shape, &signs);
    let factor = unturn / extent.radius;
    let place = |z: Point| (z - extent.centre) * factor;
    let mut picture = Picture::of_region(&shape.contours, &signs, place);

    let emphasis = |(hole, _): (&Contour, _)| {
        let area = hole.area().abs() * factor.norm_sqr();
        (
            place(hole.centre_and_radius().0),
            (area * (area + HOLE_EMPHASIS)).sqrt() - area,
        )
    };
    let spots: Vec<(Point, f64)> = rings()
        .zip(&is_hole)
        .filter(|ring| *ring.1)
        .map(emphasis)
        .collect();
    // The many holes of a sieve share their emphasis, or they would leave nothing of it.
    let total: f64 = spots.iter().map(|spot| spot.1).sum();
    for (centre, area) in spots {
        picture.add_spot(centre, -area / (1.0 + total));
    }

    let circles = &TABLES.rings;
    picture.blur(&circles.blur);
    let mut rows = [[[0.0; HARMONICS]; 2]; ROWS];
    for ((row, probes), &radius) in rows.iter_mut().zip(&circles.probes).zip(&circles.radii) {
        let mut values = [0.0; ANGLES];
        for (value, probe) in values.iter_mut().zip(probes) {
            *value = picture.read(probe);
        }
        *row = spectrum(
            &values.map(|cover| (cover.max(0.0) + COVER_FLOOR).sqrt() - COVER_FLOOR.sqrt()),
            radius,
        );
    }
    rows
}

#[inline(always)]
fn ink_rows(shape: &Shape, unturn: Point) -> [Spectrum<f32>; ROWS] {
    let extent = Extent::of_lines(shape);
    let measured = magnitude(extent.anisotropy);
    let elongation = measured.min(MAX_ELONGATION);
    let stretch = ((1.0 + elongation) / (1.0 - elongation)).powf(0.25);
    let radius =
        extent.radius * ((1.0 + measured + (1.0 - measured) * stretch * stretch) / 2.0).sqrt();
    let long_axis = Point::cis(extent.anisotropy.arg() / 2.0);
    let factor = long_axis * unturn / radius;
    let mut pictures = Picture::of_ink(&shape.contours, |z| {
        let z = z - extent.centre;
        Point::new(dot(long_axis, z), cross(long_axis, z) * stretch) * factor
    });
    let circles = &TABLES.strokes;
    for picture in &mut pictures {
        picture.blur(&circles.blur);
    }
    let read = |probe: &Probe| pictures.each_ref().map(|picture| picture.read(probe));
    let readings: Vec<[[f32; 3]; ANGLES]> = circles
        .probes
        .iter()
        .map(|probes| probes.each_ref().map(read))
        .collect();
    let densest = readings
        .as_flattened()
        .iter()
        .map(|reading| reading[0])
        .fold(1e-30, f32::max);

    let mut spectra = Vec::new();
    for (readings, &radius) in readings.iter().zip(&circles.radii) {
        let mut channels = [[0.0; ANGLES]; 3];
        for (angle, &[ink, cosine, sine]) in readings.iter().enumerate() {
            // Directions are taken from the radius, so that they turn with the shape.
            let [along, across] = TABLES.waves_by_angle[angle].map(|part| part[2]);
            let gain = (ink + INK_FLOOR * densest).sqrt().recip();
            channels[0][angle] = gain * ink;
            channels[1][angle] = gain * (cosine * along + sine * across);
            channels[2][angle] = gain * (sine * along - cosine * across);
        }
        let [ink, along, [real, imaginary]] = channels.map(|values| spectrum(&values, radius));
        // A mirror negates the last channel. Times i, it is conjugated as the others are.
        spectra.extend([ink, along, [imaginary.map(|value| -value), real]]);
    }
    let mut rows = [[[0.0; HARMONICS]; 2]; ROWS];
    for (number, spectrum) in spectra.iter().enumerate() {
        for (part, values) in rows[number / 2].iter_mut().zip(spectrum) {
            part[number % 2 * INK_HARMONICS..][..INK_HARMONICS]
                .copy_from_slice(&values[..INK_HARMONICS]);
        }
    }
    rows
}

/// The harmonics of the values on a circle, weighted by its radius. The inner circles of most
/// shapes are alike, and the outer ones tell them apart.
#[inline(always)]
fn spectrum(values: &[f32; ANGLES], radius: f64) -> Spectrum<f32> {
    let mut sums = [[0.0; HARMONICS]; 2];
    for (value, waves) in values.iter().zip(&TABLES.waves_by_angle) {
        for (sum, wave) in sums.as_flattened_mut().iter_mut().zip(waves.as_flattened()) {
            *sum += value * wave;
        }
    }
    // Every other harmonic stands for itself and its negative.
    sums[0][0] *= std::f32::consts::FRAC_1_SQRT_2;
    sums.map(|part| part.map(|sum| sum * radius as f32))
}
