//! Which arcs of a curve are its parts, and their codes.
//!
//! A stored curve has few parts and a query has many, so that some part of the query begins and
//! ends close to where a stored one does.

use super::code_block::{ArcCode, CODE_BYTES};
use super::compact_outline::{CompactOutline, decode};
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{EVEN_STEPS, Orientation, Polyline, Shape, Similarity32, StandardContour};
use std::array::from_fn;
use std::f32::consts::PI;
use std::sync::LazyLock;

/// The lengths of a stored ring's parts, as shares of the whole, and how many of each.
/// Shorter ones are too plain to tell shapes apart; longer ones do not fit in a fragment.
const RING_PARTS: [(f32, usize); 4] = [(0.35, 16), (0.23, 24), (0.15, 28), (0.10, 32)];
/// The same for a stored open curve, which may itself be a small piece of the query.
/// It has each of them in both directions.
const CURVE_PARTS: [(f32, usize); 6] = [
    (1.0, 1),
    (0.7, 4),
    (0.5, 7),
    (0.33, 10),
    (0.22, 13),
    (0.15, 15),
];

/// The longest and the shortest part of a query, if it is a ring and if it is open.
const QUERY_LENGTHS: [(f32, f32); 2] = [(0.4, 0.1), (1.0, 0.3)];

/// A ring and an open query have this many lengths in each halving, and this many starts in the
/// length of a part. With fewer, no part lines up well enough with a stored one; the time goes up
/// in step with more. Five lengths would fall in step with the stored ones, so that all miss
/// together.
const LENGTHS_PER_OCTAVE: [f32; 2] = [6.0, 4.0];
const STARTS_PER_LENGTH: f32 = 11.0;

/// A part is averaged in this many bins before its cosine transform.
const BINS: usize = 16;
/// The first coefficient sets the pose, and the others make the code.
const HARMONICS: usize = 1 + CODE_BYTES / 2;
/// A code's bytes for each unit. Higher clips the codes of curled parts.
const CODE_SCALE: f32 = 300.0;

/// A stretch of a curve, in shares of its length.
#[derive(Clone, Copy)]
pub struct PartSpan {
    pub start: f32,
    pub length: f32,
    /// The start is counted on the reversed curve.
    pub backwards: bool,
}

impl PartSpan {
    pub fn middle(&self) -> f32 {
        self.start + self.length / 2.0
    }
}

fn spread(
    length: f32,
    count: usize,
    closed: bool,
    backwards: bool,
) -> impl Iterator<Item = PartSpan> {
    let step = if closed {
        1.0 / count as f32
    } else {
        (1.0 - length) / (count.max(2) - 1) as f32
    };
    (0..count).map(move |i| PartSpan {
        start: step * i as f32,
        length,
        backwards,
    })
}

pub fn stored_arcs(closed: bool) -> &'static [PartSpan] {
    static ARCS: LazyLock<[Vec<PartSpan>; 2]> = LazyLock::new(|| {
        let open = |backwards| {
            CURVE_PARTS
                .iter()
                .flat_map(move |&(l, n)| spread(l, n, false, backwards))
        };
        let ring = RING_PARTS
            .iter()
            .flat_map(|&(length, count)| spread(length, count, true, false));
        [open(false).chain(open(true)).collect(), ring.collect()]
    });
    &ARCS[usize::from(closed)]
}

pub fn query_arcs(closed: bool) -> Vec<PartSpan> {
    let (mut length, shortest) = QUERY_LENGTHS[usize::from(!closed)];
    let mut arcs = Vec::new();
    while length > 0.99 * shortest {
        let room = if closed { 1.0 } else { 1.0 - length };
        let count = (room / length * STARTS_PER_LENGTH).round() as usize + usize::from(!closed);
        arcs.extend(spread(length, count, closed, false));
        length *= (-1.0 / LENGTHS_PER_OCTAVE[usize::from(!closed)]).exp2();
    }
    arcs
}

#[derive(Clone, Copy)]
pub struct Part {
    pub arc: PartSpan,
    pub code: ArcCode,
    centre: Complex32,
    /// The first two coefficients, which hold most of the part's extent.
    axes: [Complex32; 2],
}

impl Part {
    /// The map that lays this part on another.
    pub fn map_to(&self, other: &Self) -> Similarity32 {
        let product = self.axes[0].conj() * other.axes[0] + self.axes[1].conj() * other.axes[1];
        let factor = product / (self.axes[0].norm_sqr() + self.axes[1].norm_sqr());
        Similarity32 {
            factor,
            offset: other.centre - factor * self.centre,
        }
    }

    pub fn heading(&self) -> Complex32 {
        self.axes[0]
    }
}

/// The parts at these arcs, which are counted on `curve` as it runs.
pub fn parts(curve: &Polyline, arcs: &[PartSpan]) -> Vec<Part> {
    // Twice around, so that a ring's arcs need not wrap.
    let mut sums = Vec::with_capacity(2 * EVEN_STEPS + 1);
    let mut sum = Complex32::ZERO;
    sums.push(sum);
    sums.extend(curve.even.points().windows(2).map(|step| {
        sum += (step[0] + step[1]) * 0.5;
        sum
    }));
    sums.extend_from_within(1..);
    sums[EVEN_STEPS + 1..]
        .iter_mut()
        .for_each(|later| *later += sum);

    let mut parts = Vec::with_capacity(arcs.len());
    dispatch!(vector_level(), _ => for &arc in arcs {
        parts.push(part(&sums, arc));
    });
    parts
}

/// For each bin, its weight in each coefficient of the code, and then in the first.
static COSINES: LazyLock<[([f32; CODE_BYTES / 2], f32); BINS]> = LazyLock::new(|| {
    let weight =
        |bin: usize, k: usize| k as f32 * (PI * k as f32 * (bin as f32 + 0.5) / BINS as f32).cos();
    from_fn(|bin| (from_fn(|k| weight(bin, k + 2)), weight(bin, 1)))
});

#[inline(always)]
fn part(sums: &[Complex32], arc: PartSpan) -> Part {
    let width = arc.length * (EVEN_STEPS / BINS) as f32;
    let sum_to = |bin: usize| {
        let place = arc.start * EVEN_STEPS as f32 + width * bin as f32;
        let step = place as i32;
        let (from, to) = (sums[step as usize], sums[step as usize + 1]);
        from + (to - from) * (place - step as f32)
    };
    let (mut xs, mut ys, mut first) = ([0.0; HARMONICS - 1], [0.0; HARMONICS - 1], Complex32::ZERO);
    let start = sum_to(0);
    let mut before = start;
    for (bin, (weights, first_weight)) in COSINES.iter().enumerate() {
        let after = sum_to(bin + 1);
        let z = after - before;
        before = after;
        first += z * first_weight;
        for k in 0..HARMONICS - 1 {
            xs[k] += z.re * weights[k];
            ys[k] += z.im * weights[k];
        }
    }
    let energy = first.norm_sqr() + xs.iter().zip(&ys).map(|(x, y)| x * x + y * y).sum::<f32>();
    let turn =
        first.conj() * (CODE_SCALE / (first.norm_sqr() * energy).sqrt().max(f32::MIN_POSITIVE));
    let mut values = [0.0; CODE_BYTES];
    for k in 0..HARMONICS - 1 {
        Complex32 {
            re: values[2 * k],
            im: values[2 * k + 1],
        } = Complex32::new(xs[k], ys[k]) * turn;
    }
    // Adding 2²³ leaves the rounded value in the low bits, which vectorises where a cast does not.
    let mut code = [0; CODE_BYTES];
    for (byte, value) in code.iter_mut().zip(values) {
        *byte = (value.clamp(-128.0, 127.0) + (128.0 + 8_388_608.0)).to_bits() as u8;
    }
    Part {
        arc,
        code,
        centre: (before - start) / (width * BINS as f32),
        axes: [first / width, Complex32::new(xs[0], ys[0]) / (2.0 * width)],
    }
}

/// A stored curve, then its reverse if it is open, and their parts in the order of `stored_arcs`.
pub fn stored_parts(curve: Polyline) -> (Vec<Polyline>, Vec<Part>) {
    let arcs = stored_arcs(curve.is_closed());
    let reverse = (!curve.is_closed()).then(|| {
        curve.oriented(Orientation {
            reversed: true,
            reflected: false,
        })
    });
    let curves: Vec<Polyline> = [curve].into_iter().chain(reverse).collect();
    let each = curves.iter().zip(arcs.chunks(arcs.len() / curves.len()));
    let parts = each.flat_map(|(curve, arcs)| parts(curve, arcs)).collect();
    (curves, parts)
}

/// The codes that the index would file for a shape's main contour.
pub fn part_codes(shape: &Shape) -> Vec<ArcCode> {
    let CompactOutline {
        vertices, closed, ..
    } = CompactOutline::new(&StandardContour::new(shape.main()));
    let (_, parts) = stored_parts(Polyline::new(&decode(&vertices, closed)));
    parts.iter().map(|part| part.code).collect()
}
