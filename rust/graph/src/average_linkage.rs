//! Average-linkage clustering on sparse affinities, in which a missing pair has an affinity of 0.
//!
//! The *contact* of two clusters is the sum of the affinities between their nodes, and two clusters
//! *touch* if it is positive. Only touching pairs are kept, in a priority queue, so the memory is
//! in proportion to the number of edges.

use crate::affinity::Affinities;
use crate::sparse::Node;
use rustc_hash::FxHashMap;
use shapekin_geometry::interrupt::checkpoint_after;
use std::collections::BinaryHeap;

/// One step of the clustering, which joins two clusters.
pub struct Merge {
    /// A node of each of the two clusters.
    pub nodes: [Node; 2],
    /// The number of nodes in each of the two clusters.
    pub sizes: [u32; 2],
    /// The sum of the affinities between the two.
    pub contact: f32,
}

/// Merges in order of falling mean affinity, until no two clusters touch.
pub fn average_linkage(affinities: &Affinities) -> Vec<Merge> {
    let rows = &affinities.0;
    // A cluster is identified by one of its nodes, and holds its contact with each cluster that it
    // touches.
    let mut contacts: Vec<FxHashMap<Node, f32>> = (0..rows.len())
        .map(|node| {
            checkpoint_after(rows.row(node).len());
            rows.row(node).iter().copied().collect()
        })
        .collect();
    let mut sizes = vec![1u32; rows.len()];
    // Means are positive, so their bits sort as they do.
    let mean = |contact: f32, a: u32, b: u32| (contact / (a as f32 * b as f32)).to_bits();
    let pairs = (0..rows.len() as Node).flat_map(|a| {
        let later = rows.row(a as usize).iter().filter(move |entry| entry.0 > a);
        later.map(move |&(b, affinity)| (mean(affinity, 1, 1), a, b))
    });
    // A mean only falls as clusters grow, so each queued mean is an upper bound. It is checked when
    // it reaches the front of the queue.
    let mut queue: BinaryHeap<_> = pairs.collect();
    let (mut merges, mut touching) = (Vec::new(), queue.len());
    while let Some((bound, a, b)) = queue.pop() {
        checkpoint_after(1);
        let Some(&contact) = contacts[a as usize].get(&b) else {
            continue;
        };
        let pair_sizes = [sizes[a as usize], sizes[b as usize]];
        let current = mean(contact, pair_sizes[0], pair_sizes[1]);
        if current < bound {
            queue.push((current, a, b));
            continue;
        }
        merges.push(Merge {
            nodes: [a, b],
            sizes: pair_sizes,
            contact,
        });

        let (kept, gone) = if contacts[a as usize].len() >= contacts[b as usize].len() {
            (a, b)
        } else {
            (b, a)
        };
        sizes[kept as usize] += sizes[gone as usize];
        for (other, moved) in std::mem::take(&mut contacts[gone as usize]) {
            checkpoint_after(1);
            contacts[other as usize].remove(&gone);
            if other == kept {
                touching -= 1;
                continue;
            }
            let sum = contacts[kept as usize].entry(other).or_default();
            touching -= usize::from(*sum > 0.0);
            *sum += moved;
            let sum = *sum;
            contacts[other as usize].insert(kept, sum);
            queue.push((
                mean(sum, sizes[kept as usize], sizes[other as usize]),
                kept,
                other,
            ));
        }
        // Rebuilding the queue without its stale pairs is far cheaper than popping them one by one.
        if queue.len() > 2 * touching {
            let pairs = contacts.iter().zip(0..).flat_map(|(row, a): (_, Node)| {
                checkpoint_after(row.len());
                let later = row.iter().filter(move |entry| *entry.0 > a);
                let sizes = &sizes;
                later.map(move |(&b, &contact)| {
                    (mean(contact, sizes[a as usize], sizes[b as usize]), a, b)
                })
            });
            queue = pairs.collect();
        }
    }
    merges
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::SparseRows;

    #[test]
    fn each_merge_joins_the_clusters_of_greatest_mean_affinity() {
        const COUNT: usize = 60;
        let mut random = fastrand::Rng::with_seed(1);
        let mut table = [[0.0f32; COUNT]; COUNT];
        for _ in 0..400 {
            let (a, b) = (random.usize(..COUNT), random.usize(..COUNT));
            table[a][b] = if a == b { 0.0 } else { 0.01 + random.f32() };
            table[b][a] = table[a][b];
        }
        let rows = SparseRows::from_fn(COUNT, |node, row| {
            row.extend((0..).zip(table[node]).filter(|entry| entry.1 > 0.0))
        });
        let mean = |a: &[usize], b: &[usize]| {
            let sum: f32 = a
                .iter()
                .flat_map(|&i| b.iter().map(move |&j| table[i][j]))
                .sum();
            sum / (a.len() * b.len()) as f32
        };

        let mut clusters: Vec<Vec<usize>> = (0..COUNT).map(|node| vec![node]).collect();
        for merge in average_linkage(&Affinities(rows)) {
            let all = (0..clusters.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let best = all
                .map(|(a, b)| mean(&clusters[a], &clusters[b]))
                .fold(0.0, f32::max);
            let [a, b] = merge.nodes.map(|node| {
                let home = clusters
                    .iter()
                    .position(|cluster| cluster.contains(&(node as usize)));
                clusters.swap_remove(home.unwrap())
            });
            assert!((mean(&a, &b) - best).abs() < 1e-6);
            assert!((merge.contact / (merge.sizes[0] * merge.sizes[1]) as f32 - best).abs() < 1e-6);
            clusters.push([a, b].concat());
        }
        assert_eq!(clusters.len(), 1);
    }
}
