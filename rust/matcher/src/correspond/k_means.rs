//! Lloyd's k-means over part codes.

use super::code::{SineCode, mean};
use super::ssd::CodeSet;

/// The rounds of assigning and averaging. Further rounds move the centres too little to change a
/// chance that is looked up.
const ROUNDS: usize = 8;

/// Divides the codes into at most `count` clusters, none of them empty.
pub fn k_means(codes: &[SineCode], count: usize) -> Vec<Vec<SineCode>> {
    let seed = |i: usize| vec![codes[i * codes.len() / count]];
    let mut clusters: Vec<Vec<SineCode>> = (0..count).map(seed).collect();
    for _ in 0..ROUNDS {
        let centres = CodeSet::new(&clusters.iter().map(mean).collect::<Vec<_>>());
        clusters.iter_mut().for_each(Vec::clear);
        for code in codes {
            clusters[centres.nearest(code).0].push(*code);
        }
        clusters.retain(|members| !members.is_empty());
    }
    clusters
}
