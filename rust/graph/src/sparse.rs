//! Sparse vectors and matrices over the nodes of a graph.

use rayon::prelude::*;
use shapekin_geometry::interrupt::checkpoint;

pub type Node = u32;
/// One non-zero value of a sparse vector, with the node that it belongs to.
pub type Entry = (Node, f32);

/// A matrix in compressed sparse row form, with one row for each node.
pub struct SparseRows {
    entries: Vec<Entry>,
    starts: Vec<usize>,
}

/// Rows that one thread makes at a time.
const ROWS_PER_TASK: usize = 512;

impl Default for SparseRows {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            starts: vec![0],
        }
    }
}

impl SparseRows {
    /// Makes `count` rows in parallel. `fill` is given a node and an empty row to fill for it.
    pub fn from_fn(count: usize, fill: impl Fn(usize, &mut Vec<Entry>) + Sync) -> Self {
        Self::with_scratch(count, || (), |(), node, row| fill(node, row))
    }

    /// Like `from_fn`, with working memory from `scratch` that is reused from row to row.
    pub(crate) fn with_scratch<S>(
        count: usize,
        scratch: impl Fn() -> S + Sync + Send,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        let run = |scratch: &mut S, first: usize| {
            let (mut rows, mut row) = (Self::default(), Vec::new());
            for node in first..count.min(first + ROWS_PER_TASK) {
                checkpoint();
                row.clear();
                fill(scratch, node, &mut row);
                rows.push(&row);
            }
            rows
        };
        let runs: Vec<_> = (0..count)
            .into_par_iter()
            .step_by(ROWS_PER_TASK)
            .panic_fuse()
            .map_init(scratch, run)
            .collect();
        let mut all = Self::default();
        all.entries
            .reserve(runs.iter().map(|run| run.entries.len()).sum());
        for run in runs {
            checkpoint();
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

/// Sums positive values by node. It remembers which nodes it has touched, so that emptying it takes
/// time in proportion to those and not to the whole graph.
pub(crate) struct Accumulator {
    values: Vec<f32>,
    /// The nodes that have a value, and one spare place so that adding needs no branch.
    touched: Vec<Node>,
    count: usize,
}

impl Accumulator {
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

    /// Replaces the contents of `into` with the sums, and resets them to zero.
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
