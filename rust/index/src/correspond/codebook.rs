//! Part space cut into cells, by two levels of k-means.

use super::code::{Code, DIMENSIONS, rounded};
use super::distances::Codes;
use rayon::prelude::*;

/// Rounds of k-means. More move the centres too little to change a looked-up chance.
const ROUNDS: usize = 8;

/// A centre, and the codes around it.
pub type Cluster = (Code, Vec<Code>);

pub struct Codebook {
    groups: Codes,
    /// For each group, the number of its first cell, and the centres of its cells.
    cells: Vec<(usize, Codes)>,
}

impl Codebook {
    /// At most `groups` × `cells` cells, for at least one code.
    pub fn train(codes: &[Code], groups: usize, cells: usize) -> Self {
        let clusters = k_means(codes, groups);
        let split = |(centre, members): &Cluster| {
            let cells = k_means(members, cells)
                .into_iter()
                .map(|(centre, _)| centre);
            (*centre, cells.collect())
        };
        Self::new(clusters.par_iter().map(split).collect())
    }

    /// From each group's centre and those of its cells.
    pub fn new(groups: Vec<Cluster>) -> Self {
        let mut count = 0;
        let number = |(_, cells): &Cluster| {
            count += cells.len();
            (count - cells.len(), Codes::new(cells))
        };
        Self {
            cells: groups.iter().map(number).collect(),
            groups: centres(&groups),
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = Cluster> {
        let cells = self.cells.iter().map(|(_, cells)| cells.to_vec());
        self.groups.to_vec().into_iter().zip(cells)
    }

    /// The number of a cell near `code`, and the squared distance to its centre.
    pub fn cell(&self, code: &Code) -> (usize, f32) {
        let (first, cells) = &self.cells[self.groups.nearest(code).0];
        let (cell, distance) = cells.nearest(code);
        (first + cell, distance)
    }
}

/// At most `count` clusters, none empty.
fn k_means(codes: &[Code], count: usize) -> Vec<Cluster> {
    let count = count.min(codes.len());
    let mut clusters: Vec<_> = (0..count)
        .map(|i| (codes[i * codes.len() / count], vec![]))
        .collect();
    for _ in 0..ROUNDS {
        let centres = centres(&clusters);
        let mut members = vec![Vec::new(); clusters.len()];
        for code in codes {
            members[centres.nearest(code).0].push(*code);
        }
        members.retain(|members| !members.is_empty());
        clusters = members
            .into_iter()
            .map(|members| (mean(&members), members))
            .collect();
    }
    clusters
}

fn centres(clusters: &[Cluster]) -> Codes {
    Codes::new(&clusters.iter().map(|cluster| cluster.0).collect::<Vec<_>>())
}

fn mean(codes: &[Code]) -> Code {
    let mut sum = [0.0; DIMENSIONS];
    for code in codes {
        sum.iter_mut()
            .zip(code)
            .for_each(|(sum, value)| *sum += value);
    }
    rounded(sum.map(|value| value / codes.len() as f32))
}
