//! Sparse vectors over the nodes.

use rayon::prelude::*;

pub type Node = u32;
pub type Entry = (Node, f32);

/// A short list of entries for each node, end to end.
pub struct Rows {
    entries: Vec<Entry>,
    starts: Vec<usize>,
}

/// Rows that one thread makes at a time.
const RUN: usize = 512;

impl Default for Rows {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            starts: vec![0],
        }
    }
}

impl Rows {
    /// `fill` is given a node and an empty row.
    pub fn from_fn(count: usize, fill: impl Fn(usize, &mut Vec<Entry>) + Sync) -> Self {
        Self::with_scratch(count, || (), |(), node, row| fill(node, row))
    }

    pub(crate) fn with_scratch<S>(
        count: usize,
        scratch: impl Fn() -> S + Sync + Send,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        let run = |scratch: &mut S, first: usize| {
            let (mut rows, mut row) = (Self::default(), Vec::new());
            for node in first..count.min(first + RUN) {
                row.clear();
                fill(scratch, node, &mut row);
                rows.push(&row);
            }
            rows
        };
        let runs: Vec<_> = (0..count)
            .into_par_iter()
            .step_by(RUN)
            .map_init(scratch, run)
            .collect();
        let mut all = Self::default();
        all.entries
            .reserve(runs.iter().map(|run| run.entries.len()).sum());
        for run in runs {
            all.append(&run);
        }
        all
    }

    fn push(&mut self, row: &[Entry]) {
        self.entries.extend(row);
        self.starts.push(self.entries.len());
    }

    pub(crate) fn append(&mut self, more: &Self) {
        (0..more.len()).for_each(|node| self.push(more.row(node)));
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(crate) fn row(&self, node: usize) -> &[Entry] {
        &self.entries[self.starts[node]..self.starts[node + 1]]
    }

    /// Where in the row of `node` the entry for `other` is.
    #[inline]
    pub(crate) fn rank(&self, node: Node, other: usize) -> Option<usize> {
        self.row(node as usize)
            .iter()
            .position(|entry| entry.0 as usize == other)
    }
}

/// Sums positive values by node.
pub(crate) struct Tally {
    values: Vec<f32>,
    /// The nodes that have a value, and one spare place so that adding needs no branch.
    touched: Vec<Node>,
    count: usize,
}

impl Tally {
    pub fn new(nodes: usize) -> Self {
        Self {
            values: vec![0.0; nodes],
            touched: vec![0; nodes + 1],
            count: 0,
        }
    }

    #[inline]
    pub fn add(&mut self, entries: &[Entry], factor: f32) {
        for &(node, value) in entries {
            let sum = &mut self.values[node as usize];
            self.touched[self.count] = node;
            self.count += usize::from(*sum == 0.0);
            *sum += (factor * value).max(f32::MIN_POSITIVE);
        }
    }

    pub fn dot(&self, entries: &[Entry]) -> f32 {
        entries
            .iter()
            .map(|&(node, value)| self.values[node as usize] * value)
            .sum()
    }

    /// Moves the sums to `into`, in place of what it held.
    pub fn drain(&mut self, into: &mut Vec<Entry>) {
        let touched = &self.touched[..std::mem::take(&mut self.count)];
        into.clear();
        into.extend(
            touched
                .iter()
                .map(|&node| (node, std::mem::take(&mut self.values[node as usize]))),
        );
    }
}

/// Keeps the `count` entries of greatest value, in no order. Ties go to the earlier node.
pub(crate) fn keep_largest(entries: &mut Vec<Entry>, count: usize) {
    if entries.len() > count {
        entries.select_nth_unstable_by_key(count, |&(node, value)| {
            u64::from(!value.to_bits()) << 32 | u64::from(node)
        });
        entries.truncate(count);
    }
}
