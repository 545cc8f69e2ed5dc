//! The A* search for the best reference pair (the paper's section 2.3).
//!
//! Each reference pair has its own edit table. A table's *potential* is an upper bound on the gain
//! that it can reach, so the search need only ever extend the table with the greatest potential.

use super::edit_table::{EditTable, Substitution};
use super::problem::{EditProblem, ReferencePair, SimilarityTerms};
use super::statistical_filter::survivors;
use shapekin_geometry::interrupt::checkpoint_after;
use std::collections::BinaryHeap;

/// The number of guesses that the statistical filter passes on. Fewer lose gain between unrelated
/// shapes; more only cost time.
const SURVIVORS: usize = 3;
/// The rows that a table is extended by at each turn. Its first turn is twice as long, because
/// potentials hardly differ before that. With fewer rows, computing potentials costs more than it
/// saves; with more, hopeless tables are filled further.
const ROWS_PER_TURN: usize = 8;

/// Which reference pairs are searched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    /// A* over the reference pairs that the statistical filter leaves.
    Filtered,
    /// A* over every reference pair, which finds the optimum.
    Exact,
}

/// The best edit under one reference pair.
#[derive(Clone, Debug)]
pub struct Edit {
    pub reference: ReferencePair,
    pub gain: f32,
    pub substitutions: Vec<Substitution>,
    /// The entries of tables that were filled to find it.
    pub cells: usize,
}

impl EditProblem {
    pub fn reference_pairs(&self) -> impl Iterator<Item = ReferencePair> {
        (0..self.a.count)
            .flat_map(move |i| (0..self.b.count).map(move |j| self.reference_pair(i, j)))
    }

    /// The best edit over every reference pair.
    pub fn exact_edit(&self) -> Edit {
        let (winner, cells) = self.a_star(self.reference_pairs(), false);
        Edit {
            cells,
            ..self.edit(winner.reference)
        }
    }

    /// Nearly the best edit, from the guesses that the statistical filter leaves.
    pub fn filtered_edit(&self) -> Edit {
        self.best_of_guesses(survivors(self, SURVIVORS))
    }

    /// Finds the best edit under some guesses, which need not be true reference pairs. The winner
    /// is then exchanged for the best true reference pair on its path, so that the gain is one that
    /// the exact search could also reach.
    pub fn best_of_guesses(&self, guesses: Vec<ReferencePair>) -> Edit {
        let (winner, cells) = self.a_star(guesses.into_iter(), true);
        let edit = self.edit(self.best_reference_pair_on(&winner.trace(self)));
        Edit {
            cells: cells + edit.cells,
            ..edit
        }
    }

    /// Returns the complete table of the best reference pair, and the number of cells filled in all
    /// tables. The table with the greatest potential is always extended next, so the first one that
    /// is complete when its turn comes cannot be beaten.
    fn a_star(
        &self,
        reference_pairs: impl Iterator<Item = ReferencePair>,
        traceable: bool,
    ) -> (EditTable, usize) {
        let mut tables: Vec<EditTable> = reference_pairs
            .map(|reference| EditTable::new(self, reference, traceable))
            .collect();
        // Of equal potentials, the earlier reference pair goes first.
        let mut queue: BinaryHeap<_> = (0..tables.len())
            .map(|k| (i64::MAX, std::cmp::Reverse(k)))
            .collect();
        while let Some((_, turn)) = queue.pop() {
            checkpoint_after(ROWS_PER_TURN * self.b.count);
            let table = &mut tables[turn.0];
            if table.is_complete(self) {
                let rows: usize = tables.iter().map(|table| table.rows_done).sum();
                return (tables.swap_remove(turn.0), rows * self.b.count);
            }
            table.extend(
                self,
                if table.rows_done == 0 {
                    2 * ROWS_PER_TURN
                } else {
                    ROWS_PER_TURN
                },
            );
            queue.push(((f64::from(table.potential(self)) * 1e9) as i64, turn));
        }
        unreachable!("a polygon has segments, so there is a reference pair")
    }

    /// The best edit under one reference pair.
    pub fn edit(&self, reference: ReferencePair) -> Edit {
        let mut table = EditTable::new(self, reference, true);
        table.extend(self, self.a.count);
        Edit {
            reference,
            gain: table.potential(self),
            substitutions: table.trace(self),
            cells: self.a.count * self.b.count,
        }
    }

    /// The reference pair on an edit's own path under which that edit gains most.
    fn best_reference_pair_on(&self, substitutions: &[Substitution]) -> ReferencePair {
        let mut terms = SimilarityTerms::default();
        for Substitution { from, to } in substitutions {
            terms.add(
                self.a.merged[to.0 - from.0 - 1].get(to.0),
                self.b.merged[to.1 - from.1 - 1].get(to.1),
            );
        }
        let reference_pairs = substitutions
            .iter()
            .map(|step| self.reference_pair(step.from.0, step.from.1));
        let scored = reference_pairs
            .map(|reference| (terms.similarity(&reference, &self.weights), reference));
        let best = scored.reduce(|best, next| if next.0 > best.0 + 1e-4 { next } else { best });
        best.map_or_else(|| self.reference_pair(0, 0), |best| best.1)
    }
}
