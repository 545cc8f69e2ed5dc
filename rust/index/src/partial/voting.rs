//! From the votes of a query's parts to the outlines that deserve a closer look.

use super::probe::{Effort, Vote};
use crate::collection::Collection;
use crate::container::Damaged;
use shapekin_matcher::fragment::{PartSpan, QueryVariant, Screen, stored_arcs};

/// The query is judged covered or not in this many stretches.
const STRETCHES: usize = 32;

/// The best votes of an outline, each of which is tried as the one that others must agree with.
const SEEDS: usize = 3;
/// Votes agree if they put the query within this share of its length of one place, plus this much
/// of the distance between them, and at paces within this ratio. Tighter loses bent relatives.
const SLIP: (f32, f32) = (0.025, 0.15);
const PACE_RATIO: f32 = 1.27;
/// The weight of all agreeing votes, beside the best one on each stretch.
const TOTAL_WEIGHT: f32 = 10.0;

/// An outline, and how promising it is.
#[derive(Clone, Copy)]
pub struct Nominee {
    pub score: f32,
    pub segment: usize,
    pub record: usize,
}

/// Outlines on which many votes agree, and outlines along which the whole query lies.
pub fn nominate(
    collection: &Collection,
    variant: &QueryVariant,
    mut votes: Vec<Vote>,
    effort: &Effort,
) -> Result<[Vec<Nominee>; 2], Damaged> {
    let outline = |vote: &Vote| u64::from(vote.segment) << 32 | u64::from(vote.record);
    votes.sort_unstable_by_key(outline);
    let total = |votes: &[Vote]| votes.iter().map(|vote| vote.surprise).sum::<f32>();
    let mut groups: Vec<_> = votes
        .chunk_by(|a, b| outline(a) == outline(b))
        .map(|g| (total(g), g))
        .collect();
    let examined = 3 * effort.compared;
    let screened = if variant.curve.is_closed() {
        0
    } else {
        effort.screened
    };
    let order = |group: &(f32, &[Vote])| !group.0.to_bits();
    if groups.len() > examined.max(screened) {
        groups.select_nth_unstable_by_key(examined.max(screened), order);
        groups.truncate(examined.max(screened));
    }
    groups.sort_unstable_by_key(order);

    let (mut agreed, mut fitted, mut screen) =
        (Vec::new(), Vec::new(), Screen::new(&variant.curve));
    let stored = |(_, votes): &(f32, &[Vote])| {
        let (container, postings) = collection.segments[votes[0].segment as usize].postings();
        postings.outline(container, votes[0].record as usize)
    };
    let outlines = groups.iter().map(stored).collect::<Result<Vec<_>, _>>()?;
    for (rank, ((_, votes), stored)) in groups.into_iter().zip(&outlines).enumerate() {
        let (segment, record) = (votes[0].segment as usize, votes[0].record as usize);
        if let Some(next) = outlines[..screened.min(outlines.len())].get(rank + 1) {
            // Asks memory for the next outline while this one is screened.
            std::hint::black_box(
                next.vertices
                    .iter()
                    .step_by(16)
                    .fold(0, |bits, vertex| bits | vertex[0]),
            );
        }
        let closed = stored.closed;
        let pairing = |vote: &Vote| SpanPair {
            ours: variant.parts[usize::from(vote.query_part)].arc,
            theirs: stored_arcs(closed)[usize::from(vote.stored_part)],
            surprise: vote.surprise,
        };
        let mut pairings: Vec<_> = votes.iter().map(pairing).collect();
        pairings
            .sort_unstable_by_key(|pairing| !(pairing.surprise * pairing.ours.length).to_bits());
        if rank < examined {
            let scores = pairings
                .iter()
                .take(SEEDS)
                .map(|seed| agreement(variant, closed, seed, &pairings));
            agreed.push(Nominee {
                score: scores.fold(0.0, f32::max),
                segment,
                record,
            });
        }
        // A vote for an open outline run backwards has its like in the query's reversed variant.
        if rank < screened && !pairings[0].theirs.backwards {
            let score = -screen.misfit(
                &stored.vertices,
                closed,
                pairings[0].ours,
                pairings[0].theirs,
            );
            fitted.push(Nominee {
                score,
                segment,
                record,
            });
        }
    }
    Ok([agreed, fitted])
}

struct SpanPair {
    ours: PartSpan,
    theirs: PartSpan,
    surprise: f32,
}

/// The worth of the pairings that lay the query along the outline as `seed` does.
fn agreement(
    variant: &QueryVariant,
    stored_closed: bool,
    seed: &SpanPair,
    pairings: &[SpanPair],
) -> f32 {
    let around = |shift: f32, closed: bool| {
        if closed {
            shift - ((shift + 8.5) as i32 - 8) as f32
        } else {
            shift
        }
    };
    let pace = seed.theirs.length / seed.ours.length;
    let (mut cover, mut total) = ([0.0f32; STRETCHES], 0.0);
    for &SpanPair {
        ours,
        theirs,
        surprise,
    } in pairings
    {
        let ahead = around(
            ours.middle() - seed.ours.middle(),
            variant.curve.is_closed(),
        );
        let slip = around(
            theirs.middle() - seed.theirs.middle() - pace * ahead,
            stored_closed,
        ) / pace;
        let change = theirs.length / (ours.length * pace);
        if theirs.backwards == seed.theirs.backwards
            && slip.abs() < SLIP.0 + SLIP.1 * ahead.abs()
            && change.max(1.0 / change) < PACE_RATIO
        {
            total += surprise;
            let [first, end] = [ours.start, ours.start + ours.length]
                .map(|at| (at * STRETCHES as f32 + 0.5) as usize);
            for stretch in first..end {
                let best = &mut cover[stretch % STRETCHES];
                *best = if surprise > *best { surprise } else { *best };
            }
        }
    }
    cover.iter().sum::<f32>() / STRETCHES as f32 + TOTAL_WEIGHT * total / variant.parts.len() as f32
}
