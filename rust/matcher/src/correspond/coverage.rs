//! Tracking which portions of a shape's parts are still unmatched during the greedy selection.
//!
//! Parts overlap, so accepting one pair uses up portions of many other parts. Each part keeps one
//! bit for every 64th of its length, which makes the portion that two parts can still match a
//! bitwise AND.

use super::parts::Parts;
use super::stretch::Stretch;

const BITS: u32 = u64::BITS;

/// The least share of a contour that is matched on its own. With less, tiny leftovers between two
/// matches pair at random; with more, a small feature cannot find its partner.
const MIN_MATCH_SHARE: f64 = 0.02;

/// The unmatched portions of one part. Bit i is set if no match has touched the ith 64th of the
/// part.
#[derive(Clone, Copy)]
pub struct Unmatched {
    bits: u64,
    /// The fewest adjacent bits that are worth a match of their own.
    min_bits: u32,
}

impl Unmatched {
    /// The portions that are unmatched at the same shares of both parts.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            bits: self.bits & other.bits,
            min_bits: self.min_bits.max(other.min_bits),
        }
    }

    /// The portions that are long enough to match, each as the shares of the part at which it
    /// starts and ends.
    pub fn portions(mut self) -> impl Iterator<Item = (f64, f64)> {
        std::iter::from_fn(move || {
            while self.bits != 0 {
                let start = self.bits.trailing_zeros();
                let length = (self.bits >> start).trailing_ones();
                self.bits &= !bit_range(start, start + length);
                if length >= self.min_bits {
                    return Some((
                        f64::from(start) / f64::from(BITS),
                        f64::from(start + length) / f64::from(BITS),
                    ));
                }
            }
            None
        })
    }

    /// Whether no portion is long enough to match.
    pub fn is_exhausted(self) -> bool {
        self.portions().next().is_none()
    }
}

fn bit_range(start: u32, end: u32) -> u64 {
    u64::MAX.unbounded_shl(start) & !u64::MAX.unbounded_shl(end)
}

/// The unmatched portions of all the parts of one shape.
pub struct Coverage<'a> {
    parts: &'a Parts,
    backwards: bool,
    pub unmatched: Vec<Unmatched>,
    /// For each contour, the score that further matches on it must beat.
    cutoffs: Vec<f32>,
}

impl<'a> Coverage<'a> {
    /// Starts with nothing matched. `backwards` is set for a mirror image, which runs through every
    /// part from its end.
    pub fn new(parts: &'a Parts, backwards: bool) -> Self {
        let unmatched = |stretch: &Stretch| Unmatched {
            bits: u64::MAX,
            min_bits: (MIN_MATCH_SHARE / stretch.share() * f64::from(BITS)) as u32 + 1,
        };
        Self {
            parts,
            backwards,
            unmatched: parts.stretches.iter().map(unmatched).collect(),
            cutoffs: vec![0.0; parts.contours.len()],
        }
    }

    /// The score that a further match of this part must beat.
    pub fn cutoff(&self, part: usize) -> f32 {
        self.cutoffs[self.parts.stretches[part].contour]
    }

    fn stretch(&self, part: usize) -> Stretch {
        let stretch = self.parts.stretches[part];
        if self.backwards {
            stretch.reversed()
        } else {
            stretch
        }
    }

    /// The stretch of contour between two shares of a part.
    pub fn portion(&self, part: usize, (from, to): (f64, f64)) -> Stretch {
        let whole = self.stretch(part);
        Stretch {
            start: whole.at(from),
            end: whole.at(to),
            ..whole
        }
    }

    /// Removes a stretch from every part that overlaps it, and tightens its contour's cutoff to
    /// `cutoff`.
    pub fn mark_matched(&mut self, taken: &Stretch, cutoff: f32) {
        /// A tolerance in bits, so that a part which only touches the stretch at an end loses no
        /// bit to rounding.
        const TOUCH: f64 = 1e-3;
        self.cutoffs[taken.contour] = self.cutoffs[taken.contour].min(cutoff);
        let outline = &self.parts.contours[taken.contour];
        let taken = taken.in_first_lap();
        let (low, high) = (taken.low(), taken.high());
        let stretches = &self.parts.stretches[outline.parts.clone()];
        for (unmatched, stretch) in self.unmatched[outline.parts.clone()]
            .iter_mut()
            .zip(stretches)
        {
            if unmatched.bits == 0 {
                continue;
            }
            // A part of a ring may meet the stretch in the lap that it starts in, and in the next.
            let lap =
                f64::from(i8::from(stretch.low() >= high) - i8::from(stretch.low() < high - 1.0));
            let mut touched = 0;
            for behind in [lap - stretch.low(), lap + 1.0 - stretch.low()] {
                if (low + behind < stretch.share()) & (high + behind > 0.0) {
                    let scale = f64::from(BITS) / stretch.share();
                    let (start, end) = (
                        (low + behind) * scale + TOUCH,
                        (high + behind) * scale + (1.0 - TOUCH),
                    );
                    touched |= bit_range(u32::from(start as u8), u32::from(end as u8));
                }
            }
            unmatched.bits &= !if stretch.is_backwards() == self.backwards {
                touched
            } else {
                touched.reverse_bits()
            };
        }
    }
}
