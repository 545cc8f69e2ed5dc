//! Union-find with path halving, and the two results that need nothing more: connected components
//! and SciPy's linkage matrix.

use crate::sparse::Node;

/// The parent of each node. The root of a set is its earliest node.
pub(crate) struct UnionFind(Vec<Node>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as Node).collect())
    }

    pub fn reset(&mut self) {
        self.0
            .iter_mut()
            .zip(0..)
            .for_each(|(parent, node)| *parent = node);
    }

    #[inline]
    fn root(&mut self, mut node: Node) -> Node {
        while self.0[node as usize] != node {
            let grandparent = self.0[self.0[node as usize] as usize];
            self.0[node as usize] = grandparent;
            node = grandparent;
        }
        node
    }

    /// Unites the sets of two nodes. Returns their former roots, with the one that remains a root
    /// first.
    #[inline]
    pub fn join(&mut self, [a, b]: [Node; 2]) -> [usize; 2] {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
        [a.min(b) as usize, a.max(b) as usize]
    }

    /// The root of each node. A parent comes before its child, so one pass is enough.
    pub fn roots(&mut self) -> &[Node] {
        for node in 0..self.0.len() {
            self.0[node] = self.0[self.0[node] as usize];
        }
        &self.0
    }
}

/// For each node, the earliest node in its connected component.
pub fn components(count: usize, pairs: &[[Node; 2]]) -> Vec<Node> {
    let mut sets = UnionFind::new(count);
    for &pair in pairs {
        sets.join(pair);
    }
    sets.roots().to_vec()
}

/// A tree of merges as SciPy's linkage matrix. `pairs` holds, for each merge in turn, any node of
/// each of its two clusters.
pub fn linkage_matrix(pairs: &[[Node; 2]], heights: &[f64]) -> Vec<[f64; 4]> {
    let count = pairs.len() + 1;
    let mut sets = UnionFind::new(count);
    let mut clusters: Vec<_> = (0..count).map(|node| (node as f64, 1.0)).collect();
    let merge = |(step, (&pair, &height)): (usize, (&[Node; 2], &f64))| {
        let [kept, gone] = sets.join(pair);
        let ((a, size_a), (b, size_b)) = (clusters[kept], clusters[gone]);
        clusters[kept] = ((count + step) as f64, size_a + size_b);
        [a.min(b), a.max(b), height, size_a + size_b]
    };
    pairs.iter().zip(heights).enumerate().map(merge).collect()
}
