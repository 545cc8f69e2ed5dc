//! From the votes of a query's parts to the outlines that deserve a closer look.

use super::parts::{Arc, stored_arcs};
use super::probe::Vote;
use super::query::Variant;
use crate::collection::Collection;
use crate::container::Damaged;
use crate::tune;

/// The query is judged covered or not in this many stretches.
const STRETCHES: usize = 32;

pub struct Nominee {
    pub score: f32,
    pub segment: usize,
    pub record: usize,
}

/// The `count` outlines on which the most votes agree.
pub fn nominate(
    collection: &Collection,
    variant: &Variant,
    mut votes: Vec<Vote>,
    count: usize,
) -> Result<Vec<Nominee>, Damaged> {
    let outline = |vote: &Vote| u64::from(vote.segment) << 32 | u64::from(vote.record);
    votes.sort_by_key(outline);
    let total = |votes: &[Vote]| votes.iter().map(|vote| vote.gain).sum::<f32>();
    let mut groups: Vec<_> = votes
        .chunk_by(|a, b| outline(a) == outline(b))
        .map(|g| (total(g), g))
        .collect();
    let examined = tune!("EXAMINED", 4) as usize * count;
    if groups.len() > examined {
        groups.select_nth_unstable_by(examined, |a, b| b.0.total_cmp(&a.0));
        groups.truncate(examined);
    }
    let nominee = |(_, votes): (f32, &[Vote])| {
        let (segment, record) = (votes[0].segment as usize, votes[0].record as usize);
        let (container, postings) = collection.segments[segment].postings();
        let closed = container.one(&postings.records, record)?.closed != 0;
        Ok(Nominee {
            score: agreement(variant, closed, votes),
            segment,
            record,
        })
    };
    groups.into_iter().map(nominee).collect()
}

/// The best score of any set of votes that lay the query along the outline in the same way.
fn agreement(variant: &Variant, stored_closed: bool, votes: &[Vote]) -> f32 {
    let arcs = |vote: &Vote| -> (Arc, Arc) {
        (
            variant.parts[usize::from(vote.query_part)].arc,
            stored_arcs(stored_closed)[usize::from(vote.stored_part)],
        )
    };
    let mut votes: Vec<_> = votes.iter().map(|vote| (arcs(vote), vote.gain)).collect();
    votes.sort_by(|a, b| (b.1 * b.0.0.length).total_cmp(&(a.1 * a.0.0.length)));
    let around = |shift: f32, closed: bool| {
        if closed {
            shift - (shift + 8.5) as i32 as f32 + 8.0
        } else {
            shift
        }
    };
    let score = |&((seed_ours, seed_theirs), _): &((Arc, Arc), f32)| {
        let pace = seed_theirs.length / seed_ours.length;
        let (mut cover, mut total) = ([0.0f32; STRETCHES], 0.0);
        for &((ours, theirs), gain) in &votes {
            let ahead = around(ours.middle() - seed_ours.middle(), variant.curve.closed);
            let slip = around(
                theirs.middle() - seed_theirs.middle() - pace * ahead,
                stored_closed,
            ) / pace;
            let change = theirs.length / (ours.length * pace);
            if theirs.backwards == seed_theirs.backwards
                && slip.abs() < tune!("SLIP0", 0.04) + tune!("SLIP1", 0.25) * ahead.abs()
                && change.max(1.0 / change) < tune!("PACE", 1.35)
            {
                total += gain;
                let [first, end] = [ours.start, ours.start + ours.length]
                    .map(|at| (at * STRETCHES as f32 + 0.5) as usize);
                for stretch in first..end {
                    cover[stretch % STRETCHES] = cover[stretch % STRETCHES].max(gain);
                }
            }
        }
        cover.iter().sum::<f32>() / STRETCHES as f32
            + tune!("TOTAL", 3) * total / variant.parts.len() as f32
    };
    votes
        .iter()
        .take(tune!("SEEDS", 3) as usize)
        .map(score)
        .fold(0.0, f32::max)
}
