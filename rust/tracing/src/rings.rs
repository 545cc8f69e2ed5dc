//! Boundary following on a run-length encoded region, with 8-connectivity.
//!
//! Run i has two *sides*: side 2i on its left, which a ring walks down, and side 2i + 1 on its
//! right, which a ring walks up. Between two rows, the sides of both rows pair off from left to
//! right, and each pair is a step of one ring. Following those steps gives the rings and how they
//! nest.

use crate::runs::PixelRun;

/// A crack is one unit of boundary: the line between a pixel of the region and its neighbour
/// outside.
#[derive(Clone, Copy)]
pub struct Crack {
    /// The column and the row of the region's pixel.
    pub inside: (i64, i64),
    /// The unit step from that pixel to its neighbour.
    pub outward: (i64, i64),
}

/// One closed boundary: the outside of a piece, or the rim of a hole.
pub struct Ring {
    first_side: usize,
    /// The ring immediately around this one, which always comes earlier in the list.
    pub parent: Option<usize>,
    /// The number of pixels enclosed, whether or not they belong to the region.
    pub area: f64,
}

impl Ring {
    pub fn is_hole(&self) -> bool {
        is_right(self.first_side)
    }
}

/// All the rings of a region.
pub struct Rings<'a> {
    runs: &'a [PixelRun],
    next_side: Vec<u32>,
    ring_of_side: Vec<u32>,
    /// The rings, in the reading order of their first pixels.
    pub rings: Vec<Ring>,
}

const UNVISITED: u32 = u32::MAX;

fn is_right(side: usize) -> bool {
    side % 2 == 1
}

impl<'a> Rings<'a> {
    pub fn new(runs: &'a [PixelRun]) -> Self {
        let mut this = Self {
            runs,
            next_side: vec![0; 2 * runs.len()],
            ring_of_side: vec![UNVISITED; 2 * runs.len()],
            rings: Vec::new(),
        };
        let mut upper = 0..0;
        for row in runs.chunk_by(|a, b| a.y == b.y) {
            let lower = upper.end..upper.end + 2 * row.len();
            if !upper.is_empty() && runs[upper.start / 2].y + 1 < row[0].y {
                this.link(std::mem::take(&mut upper), 0..0);
            }
            this.link(upper, lower.clone());
            upper = lower;
        }
        this.link(upper, 0..0);
        for side in 0..this.next_side.len() {
            if this.ring_of_side[side] == UNVISITED {
                this.add_ring(side);
            }
        }
        this
    }

    fn x(&self, side: usize) -> i64 {
        let run = self.runs[side / 2];
        i64::from(if is_right(side) { run.stop } else { run.start })
    }

    /// Pairs off the sides of two adjacent rows, and records which side follows which.
    fn link(&mut self, mut upper: std::ops::Range<usize>, mut lower: std::ops::Range<usize>) {
        while !(upper.is_empty() && lower.is_empty()) {
            // Left sides win ties, which joins runs that meet at a corner.
            let order = |side| (self.x(side), is_right(side));
            let mut take = || {
                let from_upper = lower.is_empty()
                    || (!upper.is_empty() && order(upper.start) <= order(lower.start));
                let row = if from_upper { &mut upper } else { &mut lower };
                row.start += 1;
                (row.start - 1, from_upper != is_right(row.start - 1))
            };
            let ((a, a_arrives), (b, _)) = (take(), take());
            let (from, to) = if a_arrives { (a, b) } else { (b, a) };
            self.next_side[from] = to as u32;
        }
    }

    fn add_ring(&mut self, first_side: usize) {
        let (mut side, mut area) = (first_side, 0);
        while self.ring_of_side[side] == UNVISITED {
            self.ring_of_side[side] = self.rings.len() as u32;
            area += self.x(side) * if is_right(side) { 1 } else { -1 };
            side = self.next_side[side] as usize;
        }
        let parent = first_side
            .checked_sub(1)
            .and_then(|before| self.ring_around(before));
        self.rings.push(Ring {
            first_side,
            parent,
            area: area.abs() as f64,
        });
    }

    /// The innermost ring around the pixel to the right of a side.
    fn ring_around(&self, side: usize) -> Option<usize> {
        let index = self.ring_of_side[side] as usize;
        let ring = &self.rings[index];
        if ring.is_hole() == is_right(side) {
            Some(index)
        } else {
            ring.parent
        }
    }

    /// Each stretch of a row that lies in a hole, with that hole's index.
    pub fn gaps(&self) -> impl Iterator<Item = (usize, PixelRun)> {
        self.runs.windows(2).enumerate().filter_map(|(i, pair)| {
            let gap = PixelRun {
                y: pair[0].y,
                start: pair[0].stop,
                stop: pair[1].start,
            };
            Some((self.ring_around(2 * i + 1)?, gap))
        })
    }

    /// The cracks of a ring, in order around it.
    pub fn cracks(&self, ring: &Ring) -> Vec<Crack> {
        let mut cracks = Vec::new();
        let mut side = ring.first_side;
        loop {
            let next = self.next_side[side] as usize;
            let (x, y, to) = (self.x(side), i64::from(self.runs[side / 2].y), self.x(next));
            let (inside, outward, line) = match is_right(side) {
                true => ((x - 1, y), (1, 0), y),
                false => ((x, y), (-1, 0), y + 1),
            };
            cracks.push(Crack { inside, outward });
            cracks.extend((x..to).map(|x| Crack {
                inside: (x, line - 1),
                outward: (0, 1),
            }));
            cracks.extend((to..x).rev().map(|x| Crack {
                inside: (x, line),
                outward: (0, -1),
            }));
            side = next;
            if side == ring.first_side {
                return cracks;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Raster;
    use crate::runs;

    #[test]
    fn rings_nest_and_pixels_connect_at_corners() {
        #[rustfmt::skip]
        let rows = [
            "#####..",
            "#...#.#",
            "#.#.#..",
            "#...#..",
            "#####..",
            ".....#.",
        ];
        let values: Vec<u8> = rows.concat().bytes().map(|c| u8::from(c == b'#')).collect();
        let raster = Raster {
            values: &values,
            width: 7,
        };
        let runs = runs::above(raster, 0).unwrap();
        let rings = Rings::new(&runs);
        let facts = |ring: &Ring| (ring.parent, ring.area, rings.cracks(ring).len());
        assert_eq!(
            rings.rings.iter().map(facts).collect::<Vec<_>>(),
            [
                (None, 26.0, 24),
                (Some(0), 9.0, 12),
                (None, 1.0, 4),
                (Some(1), 1.0, 4)
            ]
        );
    }
}
