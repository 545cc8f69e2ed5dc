//! What the context distance keeps of a shape.

use super::views::{STRIDE, even_points, plain_view};
use super::{SAMPLES, extras};
use bytemuck::{Pod, Zeroable};
use shapekin_geometry::{Point, Shape, Standard, cross, dot, magnitude};
use std::array::from_fn;

/// How many points ahead and behind each point looks: a finger, a limb and the body.
const SIGHTS: [isize; 3] = [12, 32, 72];
/// The byte value of a sine of 1. Higher, and the cost of unlike points saturates too soon.
const SINE_SCALE: f64 = 36.0;
/// The steps at which roughness is measured, and its weight beside the sines. Higher tells leaves
/// apart by their teeth, and trusts noise.
const ROUGHNESS_STEPS: [isize; 2] = [1, 2];
const ROUGHNESS_SCALE: f64 = 90.0;

/// The sines come first, ahead and behind in turn, then the roughness.
pub const SINES: usize = 2 * SIGHTS.len();
pub const CHANNELS: usize = SINES + ROUGHNESS_STEPS.len();

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct View {
    pub(super) channels: [[u8; SAMPLES]; CHANNELS],
    /// The x and the y of each point, which tell the rotation that a pairing implies.
    pub(super) outline: [[i8; SAMPLES]; 2],
    /// The mean cost between a point and the average point. Intricate shapes differ more among
    /// themselves than plain ones, and this evens that out.
    pub(super) spread: f32,
}

/// Plain data, so that it can be used straight from a mapped file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Descriptor {
    pub(super) views: [View; 2],
    pub(super) extras: extras::Field,
    pub(super) elongation: f32,
    pub(super) closed: u16,
    /// A shape and its mirror image get the same bytes, and this says which of the two it is.
    pub(super) reflected: u16,
}

impl Descriptor {
    /// The shape's main contour, standardised as `new` needs it.
    pub fn standardise(shape: &Shape) -> Standard {
        let others = shape.contours[1..]
            .iter()
            .map(|contour| contour.centre_and_radius().0);
        Standard::with_landmarks(shape.main(), &others.collect::<Vec<_>>())
    }

    pub fn of(shape: &Shape) -> Self {
        Self::new(shape, &Self::standardise(shape))
    }

    pub fn new(shape: &Shape, standard: &Standard) -> Self {
        let closed = shape.is_closed();
        let points = even_points(&standard.contour);
        let (plain, elongation) = plain_view(&points, closed);
        let described = from_fn(|i| points[i * STRIDE]);
        let direct = Self {
            views: [View::new(&points, closed), View::new(&plain, closed)],
            extras: extras::field(
                &shape.contours[1..],
                &standard.restore.inverse(),
                &described,
            ),
            // Rounded, so that copies in any pose agree to the last bit.
            elongation: ((elongation * 1e4).round() / 1e4) as f32,
            closed: closed.into(),
            reflected: 0,
        };
        let mirrored = direct.rearranged(true, closed);
        if mirrored.content() < direct.content() {
            mirrored
        } else {
            direct
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed != 0
    }

    /// An order that depends on form alone, not on pose.
    pub(super) fn content(&self) -> impl Ord + '_ {
        (
            &self.views[0].channels,
            &self.views[1].channels,
            &self.extras,
        )
    }

    /// The descriptor of the reflected shape, of the one traced backwards, or both.
    #[inline(always)]
    pub(super) fn rearranged(&self, reflect: bool, reverse: bool) -> Self {
        let mut result = *self;
        result.reflected ^= u16::from(reflect);
        if reverse {
            backwards(&mut result.extras, self.is_closed());
        }
        for view in &mut result.views {
            if reverse {
                for channel in &mut view.channels {
                    backwards(channel, self.is_closed());
                }
                for axis in &mut view.outline {
                    backwards(axis, self.is_closed());
                }
                for ahead in (0..SINES).step_by(2) {
                    view.channels.swap(ahead, ahead + 1);
                }
            }
            if reflect != reverse {
                for sine in view.channels[..SINES].as_flattened_mut() {
                    *sine = sine.wrapping_neg();
                }
            }
            if reflect {
                view.outline[1] = view.outline[1].map(i8::wrapping_neg);
            }
        }
        result
    }
}

/// A ring keeps its starting point.
#[inline(always)]
fn backwards<T: Copy>(values: &mut [T; SAMPLES], closed: bool) {
    values.reverse();
    if closed {
        let start = values[SAMPLES - 1];
        values.copy_within(..SAMPLES - 1, 1);
        values[0] = start;
    }
}

impl View {
    fn new(points: &[Point], closed: bool) -> Self {
        let count = points.len() as isize;
        let index = |i: isize| {
            (if closed {
                i.rem_euclid((SAMPLES * STRIDE) as isize)
            } else {
                i.clamp(0, count - 1)
            }) as usize
        };
        let at = |i: isize| points[index(i)];
        let described = |i: usize| (i * STRIDE) as isize;

        let mut channels = [[0; SAMPLES]; CHANNELS];
        let offsets = SIGHTS.iter().flat_map(|&sight| [sight, -sight]);
        for (channel, offset) in channels.iter_mut().zip(offsets) {
            *channel = from_fn(|i| {
                let i = described(i);
                let (tangent, sight) = (at(i + 2) - at(i - 2), at(i + offset) - at(i));
                let sine =
                    cross(tangent, sight) / (tangent.norm_sqr() * sight.norm_sqr() + 1e-18).sqrt();
                (128.5 + SINE_SCALE * sine) as u8
            });
        }
        for (channel, step) in channels[SINES..].iter_mut().zip(ROUGHNESS_STEPS) {
            let turn = |i: isize| {
                let (before, after) = (at(i) - at(i - step), at(i + step) - at(i));
                cross(before, after).abs().atan2(dot(before, after) + 1e-18)
            };
            let turns: Vec<f64> = (0..count).map(turn).collect();
            *channel = from_fn(|i| {
                let near =
                    (-3isize..=3).map(|d| (4 - d.abs()) as f64 * turns[index(described(i) + d)]);
                (0.5 + ROUGHNESS_SCALE * (near.sum::<f64>() / 16.0).sqrt()) as u8
            });
        }

        let reach = points.iter().map(|&z| magnitude(z)).fold(0.0, f64::max);
        let scaled: [Point; SAMPLES] = from_fn(|i| points[i * STRIDE] * (127.0 / reach));
        Self {
            channels,
            outline: [
                scaled.map(|z| z.re.round() as i8),
                scaled.map(|z| z.im.round() as i8),
            ],
            spread: channels.iter().map(deviation).sum::<u32>() as f32 / (SAMPLES * SAMPLES) as f32,
        }
    }
}

/// The mean absolute deviation times SAMPLES², in integers so that order does not matter.
fn deviation(channel: &[u8; SAMPLES]) -> u32 {
    let total: u32 = channel.iter().map(|&value| u32::from(value)).sum();
    channel
        .iter()
        .map(|&value| total.abs_diff(u32::from(value) * SAMPLES as u32))
        .sum()
}
