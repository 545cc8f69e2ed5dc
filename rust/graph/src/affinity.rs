//! How alike neighbours are in where walks from them lead: the cosine of their profiles.

use crate::diffusion::Graph;
use crate::sparse::{Node, Rows, Tally};
use rayon::prelude::*;
use std::ops::Range;

/// The affinity of nearest neighbours whose walks never meet. Lower leaves an outlier apart
/// until after whole classes have merged; higher lets such pairs compete with real ones.
const AFFINITY_FLOOR: f32 = 0.01;

/// Symmetric, from 0 to 1, and held only where one node is among the other's nearest.
pub struct Affinities(pub(crate) Rows);

impl Graph {
    /// Appends the profiles of the next `count` nodes.
    pub fn extend_profiles(&self, profiles: &mut Rows, count: usize) {
        let Range { start, end } = profiles.len()..self.len().min(profiles.len() + count);
        let profile = |tally: &mut Tally, i, row: &mut Vec<_>| self.profile(start + i, tally, row);
        profiles.append(&Rows::with_scratch(
            end - start,
            || Tally::new(self.len()),
            profile,
        ));
    }
}

impl Affinities {
    pub fn new(graph: &Graph, profiles: &Rows) -> Self {
        let (count, nearest) = (graph.len(), &graph.nearest);
        // Each pair is worked out once, by the end that ranks the other higher.
        let halves = Rows::with_scratch(
            count,
            || Tally::new(count),
            |tally, node, row| {
                tally.add(profiles.row(node), 1.0);
                for (rank, &(other, _)) in nearest.row(node).iter().enumerate() {
                    if nearest
                        .rank(other, node)
                        .is_none_or(|back| (rank, node) < (back, other as usize))
                    {
                        let cosine = tally.dot(profiles.row(other as usize));
                        let floor = AFFINITY_FLOOR / (rank + 1) as f32;
                        row.push((other, cosine.min(1.0 - AFFINITY_FLOOR) + floor));
                    }
                }
                tally.drain(&mut Vec::new());
            },
        );
        let mut returned = vec![Vec::new(); count];
        for node in 0..count {
            for &(other, affinity) in halves.row(node) {
                returned[other as usize].push((node as Node, affinity));
            }
        }
        Self(Rows::from_fn(count, |node, row| {
            row.extend(halves.row(node).iter().chain(&returned[node]))
        }))
    }

    /// Each node's silhouette, with 1 − affinity as the distance. Labels are below the node count.
    pub fn silhouettes(&self, labels: &[Node]) -> Vec<f32> {
        let mut sizes = vec![0.0f32; labels.len()];
        labels
            .iter()
            .for_each(|&label| sizes[label as usize] += 1.0);
        let silhouette = |(tally, sums): &mut (Tally, Vec<_>), (node, &label): (usize, &Node)| {
            let classmates = sizes[label as usize] - 1.0;
            if classmates == 0.0 {
                return 0.0;
            }
            for &(other, affinity) in self.0.row(node) {
                tally.add(&[(labels[other as usize], affinity)], 1.0);
            }
            tally.drain(sums);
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
        let scratch = || (Tally::new(labels.len()), Vec::new());
        labels
            .par_iter()
            .enumerate()
            .with_min_len(1024)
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
        let affinities = Affinities(Rows::from_fn(3, |node, row| row.extend(&rows[node])));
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
