//! Diffusion on the mutual nearest-neighbour graph: a truncated random walk with restarts.
//!
//! A walk spreads from a query along chains of similar shapes, and so reaches members of the
//! query's class that are far from the query itself. Two nodes are joined only if each is among the
//! other's nearest. Edge weights come from ranks and not from distances, so tight and loose kinds
//! of shape count alike and the scale of the distance does not matter.

use crate::sparse::{Accumulator, Entry, Node, SparseRows, keep_largest};

/// A node's scale is its mean distance to this many neighbours. Fewer split a class whose members
/// come in tight batches; more blur small classes.
const SCALE_NEIGHBOURS: usize = 24;
/// Two nodes are joined if each is among this many of the other's nearest. Weights beyond are tiny.
const MUTUAL_NEIGHBOURS: usize = 24;
/// Over this many ranks a weight falls by a factor of e. Lower splits classes; higher joins them.
const RANK_DECAY: f32 = 3.2;
/// The decay is at most this times the square root of the number of nodes. Without that limit, a
/// handful of shapes would all be strong neighbours.
const SMALL_GRAPH_DECAY: f32 = 0.4;
/// The decay over a query's own neighbours. Lower stakes everything on the nearest one; higher
/// seeds the classes next door.
const QUERY_DECAY: f32 = 1.5;
/// Added to each node's total weight. Lower scales an outlier's faint edges up to strong ones;
/// higher shortens every walk.
const WEIGHT_FLOOR: f32 = 0.2;
/// The number of steps in a walk. More leak into other classes; fewer do not cross a class.
const STEPS: usize = 10;
/// The share of a walk that survives each step. Higher and lower act as more and fewer steps do.
const SURVIVAL: f32 = 0.9;
/// Nodes that a query's walk keeps from step to step, unless more are wanted. Fewer cut it short.
const QUERY_BREADTH: usize = 200;
/// Nodes that a profile's walk keeps from step to step. More cost time for every node in the graph,
/// and blur small classes.
const PROFILE_BREADTH: usize = 32;
/// The weight with which a profile starts from the node's neighbours, beside a weight of 1 for the
/// node itself. With none, an outlier resembles nothing; with more, small classes dissolve into
/// large ones.
const PROFILE_LIST_WEIGHT: f32 = 0.01;

/// The weighted graph on which walks run.
pub struct Graph {
    /// Each node's nearest neighbours with their distances, nearest first.
    pub(crate) nearest: SparseRows,
    /// The square root of each node's scale, by which distances to that node are divided.
    root_scales: Vec<f32>,
    /// Each node's first `MUTUAL_NEIGHBOURS` neighbours by scaled distance, with weights by rank.
    ranked: SparseRows,
    /// The mutual edges, each divided by the square roots of the total weights at its two ends.
    edges: SparseRows,
}

impl Graph {
    pub fn new(nearest: SparseRows) -> Self {
        let count = nearest.len();
        let root_scales = scale_roots(&nearest);
        let decay = RANK_DECAY.min(SMALL_GRAPH_DECAY * (count as f32).sqrt());
        let by_rank = rank_weights(decay);
        let ranked = SparseRows::from_fn(count, |node, row| {
            row.extend(nearest.row(node));
            weigh_by_rank(row, &root_scales, &by_rank);
        });
        let mutual = SparseRows::from_fn(count, |node, row| {
            row.extend(ranked.row(node).iter().filter_map(|&(other, weight)| {
                Some((other, (weight * by_rank[ranked.rank(other, node)?]).sqrt()))
            }));
        });
        let total = |node| mutual.row(node).iter().map(|edge| edge.1).sum::<f32>();
        let normalisers: Vec<_> = (0..count)
            .map(|node| (total(node) + WEIGHT_FLOOR).sqrt().recip())
            .collect();
        let edges = SparseRows::from_fn(count, |node, row| {
            let scaled = |&(other, weight): &Entry| {
                (
                    other,
                    weight * normalisers[node] * normalisers[other as usize],
                )
            };
            row.extend(mutual.row(node).iter().map(scaled));
        });
        Self {
            nearest,
            root_scales,
            ranked,
            edges,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.root_scales.len()
    }

    /// The nodes that a walk from a query reaches, in no order, with the amount that reaches each.
    /// There are at least `wanted` of them if the walk gets that far. `nearest` holds the query's
    /// distances to the nodes nearest to it.
    pub fn diffuse(&self, mut nearest: Vec<Entry>, wanted: usize) -> Vec<Entry> {
        weigh_by_rank(&mut nearest, &self.root_scales, &rank_weights(QUERY_DECAY));
        let (mut sums_by_node, mut reached) = (Accumulator::new(self.len()), Vec::new());
        self.walk(
            &nearest,
            wanted.max(QUERY_BREADTH),
            &mut sums_by_node,
            &mut reached,
        );
        reached
    }

    /// Writes a node's profile to `reached`: where a walk from that node leads, as a vector of
    /// length 1.
    pub(crate) fn profile(
        &self,
        node: usize,
        sums_by_node: &mut Accumulator,
        reached: &mut Vec<Entry>,
    ) {
        let ranked = self.ranked.row(node).iter();
        let mut seeds = vec![(node as Node, 1.0)];
        seeds.extend(ranked.map(|&(other, weight)| (other, PROFILE_LIST_WEIGHT * weight)));
        self.walk(&seeds, PROFILE_BREADTH, sums_by_node, reached);
        let length = reached
            .iter()
            .map(|entry| entry.1 * entry.1)
            .sum::<f32>()
            .sqrt();
        reached.iter_mut().for_each(|entry| entry.1 /= length);
    }

    /// Walks from the `seeds`, which are added again at every step, keeping only the `breadth`
    /// nodes with the greatest amounts.
    fn walk(
        &self,
        seeds: &[Entry],
        breadth: usize,
        sums_by_node: &mut Accumulator,
        reached: &mut Vec<Entry>,
    ) {
        reached.extend(seeds);
        for _ in 0..STEPS {
            sums_by_node.add(seeds, 1.0);
            for &(node, amount) in reached.iter() {
                sums_by_node.add(self.edges.row(node as usize), SURVIVAL * amount);
            }
            sums_by_node.drain(reached);
            keep_largest(reached, breadth);
        }
    }
}

fn scale_roots(nearest: &SparseRows) -> Vec<f32> {
    let root = |node| {
        let row = nearest.row(node);
        let row = &row[..row.len().min(SCALE_NEIGHBOURS)];
        let mean = row
            .iter()
            .map(|entry| entry.1 / row.len() as f32)
            .sum::<f32>();
        mean.max(f32::MIN_POSITIVE).sqrt()
    };
    (0..nearest.len()).map(root).collect()
}

fn rank_weights(decay: f32) -> [f32; MUTUAL_NEIGHBOURS] {
    std::array::from_fn(|rank| (-(rank as f32) / decay).exp())
}

/// Replaces the distances in a row with weights by rank. Distances are scaled first, so that a node
/// in a dense region must be nearer than an isolated node to get the same rank.
fn weigh_by_rank(row: &mut Vec<Entry>, root_scales: &[f32], by_rank: &[f32; MUTUAL_NEIGHBOURS]) {
    row.iter_mut()
        .for_each(|entry| entry.1 /= root_scales[entry.0 as usize]);
    row.sort_unstable_by_key(|&(node, scaled)| u64::from(scaled.to_bits()) << 32 | u64::from(node));
    row.truncate(MUTUAL_NEIGHBOURS);
    row.iter_mut()
        .zip(by_rank)
        .for_each(|(entry, &weight)| entry.1 = weight);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points on a line, each with all the others as its nearest.
    fn graph(places: &[f32]) -> Graph {
        Graph::new(SparseRows::from_fn(places.len(), |node, row| {
            let others = (0..places.len()).filter(|&other| other != node);
            row.extend(others.map(|other| (other as Node, (places[other] - places[node]).abs())));
            row.sort_by(|a, b| a.1.total_cmp(&b.1));
        }))
    }

    #[test]
    fn a_walk_follows_a_chain_farther_than_it_jumps_a_gap() {
        let chain = (0..30).map(|i| i as f32);
        let across = (0..30).map(|i| -8.0 - 0.1 * i as f32);
        let graph = graph(&chain.chain(across).collect::<Vec<_>>());
        let reached = graph.diffuse(vec![(0, 0.1), (1, 0.9)], 60);
        let amount = |node| {
            reached
                .iter()
                .find(|entry| entry.0 == node)
                .map_or(0.0, |entry| entry.1)
        };
        assert!(amount(12) > amount(30));
    }

    #[test]
    fn a_walk_does_not_depend_on_the_unit_of_distance() {
        let places: Vec<f32> = (0..40).map(|i| (i * i) as f32).collect();
        let larger: Vec<f32> = places.iter().map(|place| place * 1024.0).collect();
        assert_eq!(
            graph(&places).diffuse(vec![(7, 1.0)], 40),
            graph(&larger).diffuse(vec![(7, 1024.0)], 40)
        );
    }
}
