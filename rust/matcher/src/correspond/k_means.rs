//! Lloyd's k-means over part codes.

use super::code::{Code, mean};
use super::ssd::Codes;

/// More move the centres too little to change a looked-up chance.
const ROUNDS: usize = 8;

/// At most `count` clusters, none empty.
pub fn k_means(codes: &[Code], count: usize) -> Vec<Vec<Code>> {
    let seed = |i: usize| vec![codes[i * codes.len() / count]];
    let mut clusters: Vec<Vec<Code>> = (0..count).map(seed).collect();
    for _ in 0..ROUNDS {
        let centres = Codes::new(&clusters.iter().map(mean).collect::<Vec<_>>());
        clusters.iter_mut().for_each(Vec::clear);
        for code in codes {
            clusters[centres.nearest(code).0].push(*code);
        }
        clusters.retain(|members| !members.is_empty());
    }
    clusters
}
