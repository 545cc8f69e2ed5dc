//! The search for the best reference pair (section 2.3).

use super::edit_table::{EditTable, Substitution};
use super::problem::{EditProblem, ReferencePair, SimilarityTerms};
use super::statistical_filter::survivors;
use std::collections::BinaryHeap;

/// Guesses that the filter leaves. Fewer lose gain between unrelated shapes; more only cost time.
const SURVIVORS: usize = 3;
/// Rows that a table gets at each turn, and twice that at its first, before which potentials hardly
/// differ. Fewer spend more on potentials than they save in cells.
const ROWS_A_TURN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    /// A* over the reference pairs that the statistical filter leaves.
    Filtered,
    /// A* over every reference pair, which finds the optimum.
    Exact,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub reference: ReferencePair,
    pub gain: f32,
    pub substitutions: Vec<Substitution>,
    /// The entries of tables that were filled to find it.
    pub cells: usize,
}

impl EditProblem {
    pub fn references(&self) -> impl Iterator<Item = ReferencePair> {
        (0..self.a.count).flat_map(move |i| (0..self.b.count).map(move |j| self.reference(i, j)))
    }

    /// The optimum over every reference pair.
    pub fn exact(&self) -> Edit {
        let (winner, cells) = self.a_star(self.references(), false);
        Edit {
            cells,
            ..self.edit(winner.reference)
        }
    }

    /// Nearly the optimum, from the filter's survivors.
    pub fn filtered(&self) -> Edit {
        self.near(survivors(self, SURVIVORS))
    }

    /// The best of some guesses that need not be reference pairs, exchanged for one that is.
    pub fn near(&self, guesses: Vec<ReferencePair>) -> Edit {
        let (winner, cells) = self.a_star(guesses.into_iter(), true);
        let edit = self.edit(self.best_on(&winner.trace(self)));
        Edit {
            cells: cells + edit.cells,
            ..edit
        }
    }

    /// A*: always extends the table with the greatest potential, so the first that is complete
    /// when its turn comes cannot be beaten. Also counts the cells filled.
    fn a_star(
        &self,
        references: impl Iterator<Item = ReferencePair>,
        traceable: bool,
    ) -> (EditTable, usize) {
        let mut tables: Vec<EditTable> = references
            .map(|reference| EditTable::new(self, reference, traceable))
            .collect();
        // Of equal potentials, the earlier reference pair goes first.
        let mut queue: BinaryHeap<_> = (0..tables.len())
            .map(|k| (i64::MAX, std::cmp::Reverse(k)))
            .collect();
        while let Some((_, turn)) = queue.pop() {
            let table = &mut tables[turn.0];
            if table.is_complete(self) {
                let rows: usize = tables.iter().map(|table| table.rows_done).sum();
                return (tables.swap_remove(turn.0), rows * self.b.count);
            }
            table.extend(
                self,
                if table.rows_done == 0 {
                    2 * ROWS_A_TURN
                } else {
                    ROWS_A_TURN
                },
            );
            queue.push(((f64::from(table.potential(self)) * 1e9) as i64, turn));
        }
        unreachable!("a polygon has segments, so there is a reference pair")
    }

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
    fn best_on(&self, substitutions: &[Substitution]) -> ReferencePair {
        let mut terms = SimilarityTerms::default();
        for Substitution { from, to } in substitutions {
            terms.add(
                self.a.merged[to.0 - from.0 - 1].get(to.0),
                self.b.merged[to.1 - from.1 - 1].get(to.1),
            );
        }
        let references = substitutions
            .iter()
            .map(|step| self.reference(step.from.0, step.from.1));
        let scored =
            references.map(|reference| (terms.similarity(&reference, &self.weights), reference));
        let best = scored.reduce(|best, next| if next.0 > best.0 + 1e-4 { next } else { best });
        best.map_or_else(|| self.reference(0, 0), |best| best.1)
    }
}
