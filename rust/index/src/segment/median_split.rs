//! Putting like vectors side by side, by median splits along their long axis.

use std::array::from_fn;

/// Entries from which the long axis of a group is judged, and rounds of refining it.
const SAMPLE: usize = 32;
const ROUNDS: usize = 3;

/// Orders entries so that each run of `size` holds vectors that are alike. The runs are counted
/// from `first` entries before these.
pub fn sort_into_groups<const BYTES: usize, T>(
    entries: &mut [([u8; BYTES], T)],
    first: usize,
    size: usize,
) {
    let boundaries = first / size + 1..(first + entries.len()).div_ceil(size);
    if boundaries.is_empty() {
        return;
    }
    let sample: Vec<_> = entries
        .iter()
        .step_by(entries.len().div_ceil(SAMPLE))
        .map(|entry| entry.0)
        .collect();
    let axis = long_axis(&sample);
    let middle = (boundaries.start + boundaries.len() / 2) * size - first;
    let mut order: Vec<(i32, u32)> = entries
        .iter()
        .map(|entry| along(&axis, &entry.0))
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

fn along<const BYTES: usize>(axis: &[i16; BYTES], vector: &[u8; BYTES]) -> i32 {
    axis.iter()
        .zip(vector)
        .map(|(&weight, &byte)| i32::from(weight) * i32::from(byte))
        .sum()
}

pub fn mean<const BYTES: usize>(vectors: &[[u8; BYTES]]) -> [u8; BYTES] {
    let mut sums = [vectors.len() as u32 / 2; BYTES];
    for vector in vectors {
        sums.iter_mut()
            .zip(vector)
            .for_each(|(sum, &byte)| *sum += u32::from(byte));
    }
    sums.map(|sum| (sum / vectors.len() as u32) as u8)
}

/// From the mean of the vectors on one side of the axis to that of the others, again and again.
fn long_axis<const BYTES: usize>(sample: &[[u8; BYTES]]) -> [i16; BYTES] {
    let centre = mean(sample);
    let offset = |vector: &[u8; BYTES]| -> [i16; BYTES] {
        from_fn(|i| i16::from(vector[i]) - i16::from(centre[i]))
    };
    let mut axis = offset(&sample[0]);
    for _ in 0..ROUNDS {
        let (middle, mut next) = (along(&axis, &centre), [0; BYTES]);
        for vector in sample {
            let side = (along(&axis, vector) - middle).signum() as i16;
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
