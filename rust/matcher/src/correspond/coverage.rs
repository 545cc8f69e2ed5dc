//! Which portions of a shape's parts are still unmatched.

use super::parts::Parts;
use super::stretch::Stretch;

const BITS: u32 = u64::BITS;

/// The least share of a contour that is matched on its own. With less, crumbs between two matches
/// pair at random; with more, a small feature cannot find its partner.
const SHORTEST: f64 = 0.02;

/// A bit for each 64th of a part, from its start, that no match has touched.
#[derive(Clone, Copy)]
pub struct Unmatched {
    bits: u64,
    /// The fewest adjacent bits that are worth a match of their own.
    shortest: u32,
}

impl Unmatched {
    /// What is free at the same shares of both parts.
    pub fn and(self, other: Self) -> Self {
        Self {
            bits: self.bits & other.bits,
            shortest: self.shortest.max(other.shortest),
        }
    }

    /// The portions long enough to match, from and to shares of the part.
    pub fn portions(mut self) -> impl Iterator<Item = (f64, f64)> {
        std::iter::from_fn(move || {
            while self.bits != 0 {
                let start = self.bits.trailing_zeros();
                let length = (self.bits >> start).trailing_ones();
                self.bits &= !bit_range(start, start + length);
                if length >= self.shortest {
                    return Some((
                        f64::from(start) / f64::from(BITS),
                        f64::from(start + length) / f64::from(BITS),
                    ));
                }
            }
            None
        })
    }

    pub fn is_spent(self) -> bool {
        self.portions().next().is_none()
    }
}

fn bit_range(start: u32, end: u32) -> u64 {
    u64::MAX.unbounded_shl(start) & !u64::MAX.unbounded_shl(end)
}

pub struct Coverage<'a> {
    parts: &'a Parts,
    backwards: bool,
    pub unmatched: Vec<Unmatched>,
    /// For each contour, the score that further matches on it must beat.
    cutoffs: Vec<f32>,
}

impl<'a> Coverage<'a> {
    /// Nothing is matched yet. A mirror image runs through every part `backwards`.
    pub fn new(parts: &'a Parts, backwards: bool) -> Self {
        let unmatched = |stretch: &Stretch| Unmatched {
            bits: u64::MAX,
            shortest: (SHORTEST / stretch.share() * f64::from(BITS)) as u32 + 1,
        };
        Self {
            parts,
            backwards,
            unmatched: parts.stretches.iter().map(unmatched).collect(),
            cutoffs: vec![0.0; parts.contours.len()],
        }
    }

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

    pub fn portion(&self, part: usize, (from, to): (f64, f64)) -> Stretch {
        let whole = self.stretch(part);
        Stretch {
            start: whole.at(from),
            end: whole.at(to),
            ..whole
        }
    }

    pub fn take(&mut self, taken: &Stretch, cutoff: f32) {
        /// In bits: a part that only meets the stretch loses none to rounding.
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
                if low + behind < stretch.share() {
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
