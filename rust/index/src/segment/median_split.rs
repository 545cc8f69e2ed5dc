//! Grouping similar vectors by recursive median splits along their principal axis, as in building a
//! PCA tree.

use shapekin_geometry::interrupt::checkpoint_after;
use std::array::from_fn;

/// The most entries from which the principal axis of a set is estimated.
const AXIS_SAMPLES: usize = 32;
/// The rounds of refining that estimate. A rough axis only makes the groups a little looser.
const AXIS_ROUNDS: usize = 3;

/// Orders entries so that each consecutive group of `size` holds similar vectors. The entries are
/// part of a longer list, in which they start at index `first`, and the groups are aligned to that
/// list.
pub fn sort_into_groups<const BYTES: usize, T>(
    entries: &mut [([u8; BYTES], T)],
    first: usize,
    size: usize,
) {
    let boundaries = first / size + 1..(first + entries.len()).div_ceil(size);
    if boundaries.is_empty() {
        return;
    }
    checkpoint_after(entries.len());
    let sample: Vec<_> = entries
        .iter()
        .step_by(entries.len().div_ceil(AXIS_SAMPLES))
        .map(|entry| entry.0)
        .collect();
    let axis = principal_axis(&sample);
    let middle = (boundaries.start + boundaries.len() / 2) * size - first;
    let mut order: Vec<(i32, u32)> = entries
        .iter()
        .map(|entry| project(&axis, &entry.0))
        .zip(0..)
        .collect();
    order.select_nth_unstable(middle);
    // Entries on the wrong side of the middle change places in pairs.
    let (low, high) = order.split_at(middle);
    let to_lower = low
        .iter()
        .map(|entry| entry.1 as usize)
        .filter(|&i| i >= middle);
    let to_raise = high
        .iter()
        .map(|entry| entry.1 as usize)
        .filter(|&i| i < middle);
    to_lower.zip(to_raise).for_each(|(i, j)| entries.swap(i, j));
    let (low, high) = entries.split_at_mut(middle);
    sort_into_groups(low, first, size);
    sort_into_groups(high, first + middle, size);
}

fn project<const BYTES: usize>(axis: &[i16; BYTES], vector: &[u8; BYTES]) -> i32 {
    axis.iter()
        .zip(vector)
        .map(|(&weight, &byte)| i32::from(weight) * i32::from(byte))
        .sum()
}

/// The mean of one or more vectors, rounded to bytes.
pub fn mean<const BYTES: usize>(vectors: &[[u8; BYTES]]) -> [u8; BYTES] {
    let mut sums = [vectors.len() as u32 / 2; BYTES];
    for vector in vectors {
        sums.iter_mut()
            .zip(vector)
            .for_each(|(sum, &byte)| *sum += u32::from(byte));
    }
    sums.map(|sum| (sum / vectors.len() as u32) as u8)
}

/// Estimates the direction of greatest spread. Each round splits the vectors across the present
/// axis, and takes the direction from one side to the other as the next axis.
fn principal_axis<const BYTES: usize>(sample: &[[u8; BYTES]]) -> [i16; BYTES] {
    let centre = mean(sample);
    let offset = |vector: &[u8; BYTES]| -> [i16; BYTES] {
        from_fn(|i| i16::from(vector[i]) - i16::from(centre[i]))
    };
    let mut axis = offset(&sample[0]);
    for _ in 0..AXIS_ROUNDS {
        let (middle, mut next) = (project(&axis, &centre), [0; BYTES]);
        for vector in sample {
            let side = (project(&axis, vector) - middle).signum() as i16;
            next.iter_mut()
                .zip(offset(vector))
                .for_each(|(sum, part)| *sum += side * part);
        }
        axis = next;
    }
    axis
}

#[test]
fn two_clumps_end_up_in_separate_groups() {
    let mut entries: Vec<_> = (0..16u8).map(|i| ([i, 200 * (i % 2)], i % 2)).collect();
    sort_into_groups(&mut entries, 0, 4);
    assert!(
        entries
            .chunks(4)
            .all(|group| group.iter().all(|entry| entry.1 == group[0].1))
    );
}
