//! Affinities between neighbouring nodes, and the silhouettes that judge a clustering of them.
//!
//! The affinity of two nodes is the cosine of their diffusion profiles. It is high when walks from
//! both lead to the same nodes, so it reflects the group around a pair and not only their distance.

use crate::diffusion::Graph;
use crate::sparse::{Accumulator, Node, SparseRows};
use rayon::prelude::*;
use shapekin_geometry::interrupt::checkpoint;
use std::ops::Range;

/// The affinity of nearest neighbours whose walks never meet. Lower leaves an outlier apart
/// until after whole classes have merged; higher lets such pairs compete with real ones.
const AFFINITY_FLOOR: f32 = 0.01;

/// A symmetric sparse matrix of values from 0 to 1. It holds a pair only if one of the two nodes is
/// among the other's nearest.
pub struct Affinities(pub(crate) SparseRows);

impl Graph {
    /// Appends the profiles of the next `count` nodes. Working in batches lets the caller show
    /// progress.
    pub fn extend_profiles(&self, profiles: &mut SparseRows, count: usize) {
        let Range { start, end } = profiles.len()..self.len().min(profiles.len() + count);
        let profile = |sums_by_node: &mut Accumulator, i, row: &mut Vec<_>| {
            self.profile(start + i, sums_by_node, row)
        };
        profiles.append(&SparseRows::with_scratch(
            end - start,
            || Accumulator::new(self.len()),
            profile,
        ));
    }
}

impl Affinities {
    pub fn new(graph: &Graph, profiles: &SparseRows) -> Self {
        let (count, nearest) = (graph.len(), &graph.nearest);
        // Each pair is worked out once, by the end that ranks the other higher.
        let halves = SparseRows::with_scratch(
            count,
            || Accumulator::new(count),
            |sums_by_node, node, row| {
                sums_by_node.add(profiles.row(node), 1.0);
                for (rank, &(other, _)) in nearest.row(node).iter().enumerate() {
                    if nearest
                        .rank(other, node)
                        .is_none_or(|back| (rank, node) < (back, other as usize))
                    {
                        let cosine = sums_by_node.dot(profiles.row(other as usize));
                        let floor = AFFINITY_FLOOR / (rank + 1) as f32;
                        row.push((other, cosine.min(1.0 - AFFINITY_FLOOR) + floor));
                    }
                }
                sums_by_node.drain(&mut Vec::new());
            },
        );
        let mut transposed = vec![Vec::new(); count];
        for node in 0..count {
            checkpoint();
            for &(other, affinity) in halves.row(node) {
                transposed[other as usize].push((node as Node, affinity));
            }
        }
        Self(SparseRows::from_fn(count, |node, row| {
            row.extend(halves.row(node).iter().chain(&transposed[node]))
        }))
    }

    /// Each node's silhouette coefficient, with 1 − affinity as the distance. Every label must be
    /// less than the number of nodes.
    pub fn silhouettes(&self, labels: &[Node]) -> Vec<f32> {
        let mut sizes = vec![0.0f32; labels.len()];
        labels
            .iter()
            .for_each(|&label| sizes[label as usize] += 1.0);
        let silhouette = |(sums_by_node, sums): &mut (Accumulator, Vec<_>),
                          (node, &label): (usize, &Node)| {
            checkpoint();
            let classmates = sizes[label as usize] - 1.0;
            if classmates == 0.0 {
                return 0.0;
            }
            for &(other, affinity) in self.0.row(node) {
                sums_by_node.add(&[(labels[other as usize], affinity)], 1.0);
            }
            sums_by_node.drain(sums);
            let (mut own, mut rival) = (0.0, 0.0f32);
            for &(cluster, sum) in sums.iter() {
                if cluster == label {
                    own = sum / classmates;
                } else {
                    rival = rival.max(sum / sizes[cluster as usize]);
                }
            }
            (own - rival) / (1.0 - rival.min(own)).max(f32::EPSILON)
        };
        let scratch = || (Accumulator::new(labels.len()), Vec::new());
        labels
            .par_iter()
            .enumerate()
            .with_min_len(1024)
            .panic_fuse()
            .map_init(scratch, silhouette)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silhouettes_agree_with_a_worked_example() {
        let rows = [vec![(1, 0.8), (2, 0.2)], vec![(0, 0.8)], vec![(0, 0.2)]];
        let affinities = Affinities(SparseRows::from_fn(3, |node, row| row.extend(&rows[node])));
        // Node 0 is at 0.2 from its classmate and 0.8 from the rival; node 1 at 0.2 and 1.
        for (found, expected) in affinities
            .silhouettes(&[0, 0, 1])
            .iter()
            .zip([0.75, 0.8, 0.0])
        {
            assert!((found - expected).abs() < 1e-6);
        }
    }
}
