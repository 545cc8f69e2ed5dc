//! Which portions of a shape's parts are still unmatched.

use super::parts::Parts;
use super::stretch::Stretch;
use shapekin_geometry::t;

const BITS: u32 = u64::BITS;

/// A bit for each 64th of a part, from its start, that no match has touched.
#[derive(Clone, Copy)]
pub struct Free {
    bits: u64,
    /// The fewest adjacent bits that are worth a match of their own.
    shortest: u32,
}

impl Free {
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

pub struct Cover<'a> {
    parts: &'a Parts,
    backwards: bool,
    pub free: Vec<Free>,
    /// For each contour, the score that further matches on it must beat.
    cutoffs: Vec<f32>,
}

impl<'a> Cover<'a> {
    /// Nothing is matched yet. A mirror image runs through every part `backwards`.
    pub fn new(parts: &'a Parts, backwards: bool) -> Self {
        let free = |stretch: &Stretch| Free {
            bits: u64::MAX,
            shortest: (t!("SLIVER", 0.02) / stretch.share() * f64::from(BITS)) as u32 + 1,
        };
        Self {
            parts,
            backwards,
            free: parts.stretches.iter().map(free).collect(),
            cutoffs: vec![0.0; parts.outlines.len()],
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
        let outline = &self.parts.outlines[taken.contour];
        let taken = taken.in_first_lap();
        let laps = if outline.standard.contour.is_closed() {
            -1..2
        } else {
            0..1
        };
        for part in outline.parts.clone() {
            if self.free[part].bits == 0 {
                continue;
            }
            let whole = self.stretch(part);
            let scale = f64::from(BITS) / (whole.end - whole.start);
            for lap in laps.clone() {
                let [a, b] = [taken.start, taken.end]
                    .map(|share| (share + f64::from(lap) - whole.start) * scale);
                // The casts round down, and take negative numbers to zero.
                self.free[part].bits &=
                    !bit_range((a.min(b) + TOUCH) as u32, (a.max(b) + 1.0 - TOUCH) as u32);
            }
        }
    }
}
