//! The best rotation and mirroring between two region codes, and the distance that is left there.
//!
//! The codes' *correlation* at a rotation θ is the real part of Σ P(h)·e^(ihθ), where P(h) is the
//! product of their harmonics h, summed over the circles. It is 1 for equal codes.

use super::code::{ANGLES, HARMONICS, INK_HARMONICS, RegionCode, Spectrum, TABLES};
use fearless_simd::{dispatch, i16x32, i32x16, prelude::*};
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Point, PoseLimits};
use std::array::from_fn;
use std::f64::consts::{PI, TAU};

const ANGLE_STEP: f64 = TAU / ANGLES as f64;
/// The correlation half a step from a peak is at most this much lower, for the codes of blurred
/// pictures. So every peak that is sampled within this of the highest is climbed. On a symmetric
/// outline they differ only by the holes.
const SAMPLING_LOSS: f32 = 0.02;
/// A sample is a sum in single precision, and is wrong by less than this.
const SAMPLE_ROUNDING: f32 = 1e-5;
/// The most Newton steps that climb a peak. Each doubles the digits that are right.
const NEWTON_STEPS: usize = 4;
/// Rounding the codes to integers leaves up to this distance between copies, so it is taken off.
const ROUNDING: f64 = 2e-4;

/// One way to lay a first shape's picture on a second's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub distance: f32,
    /// Whether the first shape's coordinates are conjugated before they are turned.
    pub reflected: bool,
    /// The angle from the first shape's coordinates to the second's, in radians.
    pub rotation: f64,
}

impl RegionCode {
    /// The turn of least distance within the limits. Both codes are of rings, or of open curves.
    pub fn best_turn(&self, other: &Self, limits: &PoseLimits) -> Turn {
        self.best_of(other, limits, limits.reflections())
    }

    /// The distance to the shape's own mirror image, at the best rotation.
    pub fn asymmetry(&self) -> f32 {
        self.best_of(self, &PoseLimits::FREE, [true].into_iter())
            .distance
    }

    /// Every turn that is better than those beside it, best first.
    pub fn turns(&self, other: &Self, limits: &PoseLimits) -> Vec<Turn> {
        let mut turns = Vec::new();
        self.for_each_peak(other, limits, limits.reflections(), f32::INFINITY, |turn| {
            turns.push(turn)
        });
        turns.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        turns
    }

    fn best_of(
        &self,
        other: &Self,
        limits: &PoseLimits,
        reflections: impl Iterator<Item = bool>,
    ) -> Turn {
        let mut best = Turn {
            distance: f32::INFINITY,
            reflected: false,
            rotation: 0.0,
        };
        self.for_each_peak(other, limits, reflections, SAMPLING_LOSS, |turn| {
            if turn.distance < best.distance {
                best = turn;
            }
        });
        best
    }

    /// Visits the peaks of the correlation that are sampled within `margin` of the highest, and
    /// the ends of the allowed range of rotations.
    #[inline(always)]
    fn for_each_peak(
        &self,
        other: &Self,
        limits: &PoseLimits,
        reflections: impl Iterator<Item = bool>,
        margin: f32,
        mut visit: impl FnMut(Turn),
    ) {
        dispatch!(vector_level(), simd => {
            let correlations = Correlation::both(simd, self, other);
            // Both mirrorings are sampled before either is climbed, since one often loses outright.
            let mut sampled = [None, None];
            let mut highest = f32::NEG_INFINITY;
            for (slot, reflected) in sampled.iter_mut().zip(reflections) {
                let correlation = &correlations[usize::from(reflected)];
                let one = slot.insert(Sampled::new(correlation, self, other, reflected, limits));
                highest = highest.max(one.highest());
            }
            for one in sampled.iter().flatten() {
                one.visit_peaks(highest - margin, &mut visit);
            }
        })
    }
}

/// A correlation at evenly spaced angles, with the angles that the limits allow. Each code counts
/// its angles from its own heading.
struct Sampled<'a> {
    correlation: &'a Correlation,
    samples: [f32; ANGLES],
    /// A bit for each sample that is higher than its neighbours.
    peaks: u64,
    reflected: bool,
    /// What is added to an angle to make it a rotation between the shapes' coordinates.
    offset: f64,
    /// The middle and the half width of the allowed angles, if they are bounded.
    allowed: Option<(f64, f64)>,
}

impl<'a> Sampled<'a> {
    #[inline(always)]
    fn new(
        correlation: &'a Correlation,
        a: &RegionCode,
        b: &RegionCode,
        reflected: bool,
        limits: &PoseLimits,
    ) -> Self {
        let samples = correlation.sampled();
        let mut wrapped = [samples[0]; ANGLES + 2];
        wrapped[0] = samples[ANGLES - 1];
        wrapped[1..=ANGLES].copy_from_slice(&samples);
        let mut peaks = 0;
        for i in 0..ANGLES {
            peaks |= u64::from((samples[i] > wrapped[i]) & (samples[i] >= wrapped[i + 2])) << i;
        }
        let offset =
            f64::from(b.heading) - f64::from(if reflected { -a.heading } else { a.heading });
        let neutral = || {
            if limits.neutral_factor(reflected).re < 0.0 {
                PI
            } else {
                0.0
            }
        };
        Self {
            correlation,
            samples,
            // The correlation of a disc can be flat.
            peaks: peaks.max(1),
            reflected,
            offset,
            allowed: (limits.bounds_rotation()).then(|| (neutral() - offset, limits.max_rotation)),
        }
    }

    #[inline(always)]
    fn allows(&self, angle: f64, leeway: f64) -> bool {
        self.allowed.is_none_or(|(middle, half_width)| {
            ((angle - middle + PI).rem_euclid(TAU) - PI).abs() <= half_width + leeway
        })
    }

    /// The highest sample of a peak that is surely allowed.
    #[inline(always)]
    fn highest(&self) -> f32 {
        let allowed =
            set_bits(self.peaks).filter(|&i| self.allows(i as f64 * ANGLE_STEP, -ANGLE_STEP));
        allowed
            .map(|i| self.samples[i])
            .fold(f32::NEG_INFINITY, f32::max)
    }

    /// Visits the ends of the allowed angles, and the allowed peaks that are sampled above `floor`.
    #[inline(always)]
    fn visit_peaks(&self, floor: f32, visit: &mut impl FnMut(Turn)) {
        let mut report = |angle: f64, value: f64| {
            visit(Turn {
                distance: ((2.0 - 2.0 * value).max(0.0).sqrt() - ROUNDING).max(0.0) as f32,
                reflected: self.reflected,
                rotation: angle + self.offset,
            })
        };
        if let Some((middle, half_width)) = self.allowed {
            for end in [middle - half_width, middle + half_width] {
                report(end, self.correlation.at(Point::cis(end)).value);
            }
        }
        // Copies agree at their headings. That is tried outright, since the peak of a nearly flat
        // correlation is lost in the samples' rounding.
        if self.samples[0] > 1.0 - SAMPLE_ROUNDING && self.allows(0.0, 0.0) {
            let value = self.correlation.at(Point::ONE).value;
            if 2.0 - 2.0 * value <= ROUNDING * ROUNDING {
                report(0.0, value);
            }
        }
        for peak in set_bits(self.peaks) {
            let start = peak as f64 * ANGLE_STEP;
            if self.samples[peak] >= floor && self.allows(start, ANGLE_STEP) {
                let (angle, value) = self.correlation.climb(peak);
                if self.allows(angle, 0.0) {
                    report(angle, value);
                }
            }
        }
    }
}

fn set_bits(bits: u64) -> impl Iterator<Item = usize> + Clone {
    let rest = |&bits: &u64| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(bits), rest).map(|bits| bits.trailing_zeros() as usize)
}

/// The correlation of two codes in one mirroring, as a function of the rotation.
struct Correlation {
    /// The products P(h). They are exact, since the distance between close codes rests on the last
    /// digits of their sum.
    products: Spectrum<i32>,
    /// One over the product of the codes' lengths.
    scale: f64,
}

struct Derivatives {
    value: f64,
    slope: f64,
    curvature: f64,
}

impl Correlation {
    /// The correlations of `a` as it is, and of its reflection.
    #[inline(always)]
    fn both<S: Simd>(simd: S, a: &RegionCode, b: &RegionCode) -> [Self; 2] {
        // Two rows are interleaved, since one instruction multiplies and adds a pair of numbers.
        let [mut re_re, mut im_im, mut im_re, mut re_im] = [i32x16::splat(simd, 0); 4];
        for (a, b) in a
            .rows
            .as_chunks::<2>()
            .0
            .iter()
            .zip(b.rows.as_chunks::<2>().0)
        {
            let (a_re, a_im) = i16x32::from_slice(simd, a[0].as_flattened())
                .interleave(i16x32::from_slice(simd, a[1].as_flattened()));
            let (b_re, b_im) = i16x32::from_slice(simd, b[0].as_flattened())
                .interleave(i16x32::from_slice(simd, b[1].as_flattened()));
            re_re += a_re.pairwise_dot_product(b_re);
            im_im += a_im.pairwise_dot_product(b_im);
            im_re += a_im.pairwise_dot_product(b_re);
            re_im += a_re.pairwise_dot_product(b_im);
        }
        [
            Self::new(
                a,
                b,
                [(re_re + im_im).to_array(), (im_re - re_im).to_array()],
            ),
            Self::new(
                a,
                b,
                [(re_re - im_im).to_array(), (-im_re - re_im).to_array()],
            ),
        ]
    }

    #[inline(always)]
    fn new(a: &RegionCode, b: &RegionCode, mut products: Spectrum<i32>) -> Self {
        if !a.is_closed() {
            // Each row of a drawing's code holds two short spectra.
            let folded = |part: [i32; HARMONICS]| {
                from_fn(|h| {
                    part.get(h + INK_HARMONICS)
                        .map_or(0, |second| part[h] + second)
                })
            };
            products = products.map(folded);
        }
        let squared_lengths = f64::from(a.squared_length) * f64::from(b.squared_length);
        Self {
            products,
            scale: squared_lengths.max(1.0).sqrt().recip(),
        }
    }

    #[inline(always)]
    fn sampled(&self) -> [f32; ANGLES] {
        // Half a turn negates the odd harmonics, so sums over half of the angles give them all.
        const HALF: usize = ANGLES / 2;
        let (waves, mut sums) = (&TABLES.waves_by_harmonic, [[0.0; HALF]; 2]);
        for pair in 0..HARMONICS / 2 {
            for (parity, sums) in sums.iter_mut().enumerate() {
                let h = 2 * pair + parity;
                let [cosines, sines] = &waves[h];
                let (real, imaginary) = (self.products[0][h] as f32, self.products[1][h] as f32);
                for angle in 0..HALF {
                    sums[angle] += real * cosines[angle] - imaginary * sines[angle];
                }
            }
        }
        let ([even, odd], mut samples) = (sums, [0.0; ANGLES]);
        for angle in 0..HALF {
            samples[angle] = (even[angle] + odd[angle]) * self.scale as f32;
            samples[HALF + angle] = (even[angle] - odd[angle]) * self.scale as f32;
        }
        samples
    }

    /// `wave` is the unit vector at the angle.
    #[inline(always)]
    fn at(&self, wave: Point) -> Derivatives {
        // Each block of four harmonics is summed lane by lane, which leaves no long chain of
        // multiplications that wait for one another.
        let square = wave * wave;
        let (first, stride) = ([Point::ONE, wave, square, square * wave], square * square);
        let (mut cosines, mut sines) = (first.map(|z| z.re), first.map(|z| z.im));
        let mut sums = [[0.0; 4]; 3];
        for block in 0..HARMONICS / 4 {
            for lane in 0..4 {
                let (h, power) = (4 * block + lane, Point::new(cosines[lane], sines[lane]));
                let term =
                    Point::new(self.products[0][h].into(), self.products[1][h].into()) * power;
                sums[0][lane] += term.re;
                sums[1][lane] -= term.im * h as f64;
                sums[2][lane] -= term.re * (h * h) as f64;
                Point {
                    re: cosines[lane],
                    im: sines[lane],
                } = power * stride;
            }
        }
        let [value, slope, curvature] = sums.map(|[a, b, c, d]| ((a + c) + (b + d)) * self.scale);
        Derivatives {
            value,
            slope,
            curvature,
        }
    }

    /// The angle and the value of the peak beside one sample.
    #[inline(always)]
    fn climb(&self, sample: usize) -> (f64, f64) {
        let (mut angle, mut wave) = (sample as f64 * ANGLE_STEP, TABLES.directions[sample]);
        let mut value = 0.0;
        for _ in 0..NEWTON_STEPS {
            let here = self.at(wave);
            let step = (here.slope / (-here.curvature).max(f64::MIN_POSITIVE))
                .clamp(-ANGLE_STEP, ANGLE_STEP);
            let gain = step * (here.slope + step * here.curvature.min(0.0) / 2.0);
            (angle, value) = (angle + step, here.value + gain);
            // The parabola's error is far less than its gain, so this is exact enough.
            if gain < 0.01 * (1.0 - value).max(ROUNDING * ROUNDING) {
                break;
            }
            wave *= small_turn(step);
        }
        (angle, value)
    }
}

/// The unit vector at an angle of at most `ANGLE_STEP`, by a Padé approximant. Its length is exact,
/// its angle is right to within 10⁻⁷, and it is much quicker than a sine and a cosine.
#[inline(always)]
fn small_turn(angle: f64) -> Point {
    let half = Point::new(1.0 - angle * angle / 12.0, angle / 2.0);
    half * half / half.norm_sqr()
}

#[cfg(test)]
mod tests {
    use super::*;
    use shapekin_geometry::{Contour, Shape};

    fn code(random: &mut fastrand::Rng, closed: bool) -> RegionCode {
        let corner = |i| Point::from_polar(1.0 + random.f64(), TAU * f64::from(i) / 9.0);
        let contour = Contour::new((0..9).map(corner).collect(), closed);
        RegionCode::new(&Shape::from(contour), Point::cis(TAU * random.f64()))
    }

    /// The Euclidean distance between two codes, with the first one's harmonics turned one by one.
    fn distance_at(a: &RegionCode, b: &RegionCode, reflected: bool, rotation: f64) -> f64 {
        let period = [INK_HARMONICS, HARMONICS][usize::from(a.is_closed())];
        let entry = |code: &RegionCode, row: usize, place: usize| {
            let [real, imaginary] = code.rows[row].map(|part| f64::from(part[place]));
            let harmonic = (place % period) as f64;
            // The sum over a circle's values is the conjugate of the usual Fourier coefficient.
            Point::new(real, imaginary) * Point::cis(harmonic * f64::from(code.heading))
                / f64::from(code.squared_length).sqrt()
        };
        let mut total = 0.0;
        for row in 0..a.rows.len() {
            for place in 0..HARMONICS {
                let own = entry(a, row, place);
                let turn = Point::cis((place % period) as f64 * rotation);
                let moved = if reflected { own.conj() } else { own } * turn;
                total += (moved - entry(b, row, place)).norm_sqr();
            }
        }
        total.sqrt()
    }

    #[test]
    fn the_best_turn_is_the_best_of_many_that_are_tried_one_by_one() {
        let mut random = fastrand::Rng::with_seed(5);
        for case in 0..40 {
            let [a, b] = [(); 2].map(|_| code(&mut random, case % 2 == 0));
            let (limits, widest) = match case % 4 {
                0 | 1 => (PoseLimits::FREE, PI),
                _ => {
                    let upright = PoseLimits {
                        mirror: false,
                        max_rotation: 0.4,
                        ..PoseLimits::FREE
                    };
                    (upright, 0.4)
                }
            };
            let rotations = (-1000..=1000).map(|step| widest * f64::from(step) / 1000.0);
            let tried = rotations.flat_map(|rotation| {
                (limits.reflections())
                    .map(move |reflected| distance_at(&a, &b, reflected, rotation))
            });
            let least = tried.fold(f64::INFINITY, f64::min);
            let found = a.best_turn(&b, &limits);
            assert!((f64::from(found.distance) - least).abs() < 1e-3);
            assert!((distance_at(&a, &b, found.reflected, found.rotation) - least).abs() < 1e-3);
        }
    }
}
