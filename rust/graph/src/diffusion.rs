//! Diffusion over shapes that are near to one another from both sides.
//!
//! Weights come from ranks and not from distances, so tight and loose kinds of shape count alike
//! and the scale of the distance does not matter.

use crate::sparse::{Entry, Node, Rows, Tally, keep_largest};

/// A node's scale is its mean distance to this many neighbours. Fewer split a class whose members
/// come in tight batches; more blur small classes.
const SCALE_NEIGHBOURS: usize = 24;
/// Two nodes are joined if each is among this many of the other's nearest. Weights beyond are tiny.
const LISTED: usize = 24;
/// Over this many ranks a weight falls by a factor of e. Lower splits classes; higher joins them.
const RANK_DECAY: f32 = 3.2;
/// The decay is at most this times the root of the number of nodes, or a handful of shapes would
/// all be neighbours.
const SMALL_GRAPH_DECAY: f32 = 0.4;
/// The decay over a query's own neighbours. Lower stakes everything on the nearest one; higher
/// seeds the classes next door.
const QUERY_DECAY: f32 = 1.5;
/// Added to each node's total weight. Lower scales an outlier's faint edges up to strong ones;
/// higher shortens every walk.
const WEIGHT_FLOOR: f32 = 0.2;
/// The steps of the walk, and the share that survives each. More leak into other classes; fewer do
/// not cross a class.
const STEPS: usize = 10;
const SURVIVAL: f32 = 0.9;
/// Nodes that a query's walk keeps from step to step, unless more are wanted. Fewer cut it short.
const QUERY_BREADTH: usize = 200;
/// The same for a profile, whose cost is paid for every node. More also blur small classes.
const PROFILE_BREADTH: usize = 32;
/// How much a profile starts from the node's list, beside the node itself. With none an outlier
/// resembles nothing; with more, small classes dissolve into large ones.
const PROFILE_LIST_WEIGHT: f32 = 0.01;

pub struct Graph {
    /// Each node's nearest, with their distances, nearest first.
    pub(crate) nearest: Rows,
    /// The root of each node's scale.
    roots: Vec<f32>,
    /// The first of those by scaled distance, with weights by rank.
    listed: Rows,
    /// The mutual edges, scaled by the total weights of both ends.
    edges: Rows,
}

impl Graph {
    pub fn new(nearest: Rows) -> Self {
        let count = nearest.len();
        let roots = scale_roots(&nearest);
        let decay = RANK_DECAY.min(SMALL_GRAPH_DECAY * (count as f32).sqrt());
        let by_rank = rank_weights(decay);
        let listed = Rows::from_fn(count, |node, row| {
            row.extend(nearest.row(node));
            weigh_by_rank(row, &roots, &by_rank);
        });
        let mutual = Rows::from_fn(count, |node, row| {
            row.extend(listed.row(node).iter().filter_map(|&(other, weight)| {
                Some((other, (weight * by_rank[listed.rank(other, node)?]).sqrt()))
            }));
        });
        let total = |node| mutual.row(node).iter().map(|edge| edge.1).sum::<f32>();
        let shares: Vec<_> = (0..count)
            .map(|node| (total(node) + WEIGHT_FLOOR).sqrt().recip())
            .collect();
        let edges = Rows::from_fn(count, |node, row| {
            let scaled =
                |&(other, weight): &Entry| (other, weight * shares[node] * shares[other as usize]);
            row.extend(mutual.row(node).iter().map(scaled));
        });
        Self {
            nearest,
            roots,
            listed,
            edges,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.roots.len()
    }

    /// How much of a walk from a query reaches each node: at least `wanted` of them if it can, in no
    /// order. `nearest` holds the query's distances to the nodes nearest to it.
    pub fn diffuse(&self, mut nearest: Vec<Entry>, wanted: usize) -> Vec<Entry> {
        weigh_by_rank(&mut nearest, &self.roots, &rank_weights(QUERY_DECAY));
        let (mut tally, mut reached) = (Tally::new(self.len()), Vec::new());
        self.walk(
            &nearest,
            wanted.max(QUERY_BREADTH),
            &mut tally,
            &mut reached,
        );
        reached
    }

    /// Where a walk from one node leads, as a vector of length 1.
    pub(crate) fn profile(&self, node: usize, tally: &mut Tally, reached: &mut Vec<Entry>) {
        let listed = self.listed.row(node).iter();
        let mut seeds = vec![(node as Node, 1.0)];
        seeds.extend(listed.map(|&(other, weight)| (other, PROFILE_LIST_WEIGHT * weight)));
        self.walk(&seeds, PROFILE_BREADTH, tally, reached);
        let length = reached
            .iter()
            .map(|entry| entry.1 * entry.1)
            .sum::<f32>()
            .sqrt();
        reached.iter_mut().for_each(|entry| entry.1 /= length);
    }

    fn walk(&self, seeds: &[Entry], breadth: usize, tally: &mut Tally, reached: &mut Vec<Entry>) {
        reached.extend(seeds);
        for _ in 0..STEPS {
            tally.add(seeds, 1.0);
            for &(node, amount) in reached.iter() {
                tally.add(self.edges.row(node as usize), SURVIVAL * amount);
            }
            tally.drain(reached);
            keep_largest(reached, breadth);
        }
    }
}

fn scale_roots(nearest: &Rows) -> Vec<f32> {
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

fn rank_weights(decay: f32) -> [f32; LISTED] {
    std::array::from_fn(|rank| (-(rank as f32) / decay).exp())
}

/// Turns distances into weights. A node in a crowd must be nearer to rank as high as one apart.
fn weigh_by_rank(row: &mut Vec<Entry>, roots: &[f32], by_rank: &[f32; LISTED]) {
    row.iter_mut()
        .for_each(|entry| entry.1 /= roots[entry.0 as usize]);
    row.sort_unstable_by_key(|&(node, scaled)| u64::from(scaled.to_bits()) << 32 | u64::from(node));
    row.truncate(LISTED);
    row.iter_mut()
        .zip(by_rank)
        .for_each(|(entry, &weight)| entry.1 = weight);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points on a line, each with all the others as its nearest.
    fn graph(places: &[f32]) -> Graph {
        Graph::new(Rows::from_fn(places.len(), |node, row| {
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
