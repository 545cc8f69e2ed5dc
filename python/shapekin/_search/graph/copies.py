"""Which stored shapes are copies of earlier ones.

A *signature* is a few numbers that are the same for an outline in any pose. Shapes with equal
signatures are candidates, and the context distance confirms them within the bounds on the pose.
The earliest of a set of copies is their *original*.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._base.batches import timed_batches
from shapekin._base.progress import progress
from shapekin._base.types import Bools, Integers
from shapekin._core.graph import SIGNATURE_LENGTH, buckets, signatures
from shapekin._search.graph.cache import cached_state
from shapekin._search.graph.nodes import StoredNodes, nodes_by_label, places_in
from shapekin._shape.pose import PoseLimits, framed

# The context distance that rounding may leave between copies. A lower value misses copies that were
# saved as text; a higher one lets a nearly symmetric shape pass for its mirror image.
COPY_DISTANCE = 0.02
# The distance allowed when the pose has no bounds, where equal signatures are almost proof. A lower
# value misses copies that are described from different starts because two vertices tie; a higher
# one trusts the signature alone.
ANY_POSE_DISTANCE = 0.15
# Shapes of one signature that are tried as the original. Only bounds on the pose call for more
# than two, and with no limit a tight bound would compare all of them with all.
MAX_ORIGINALS = 32


class Copies(NamedTuple):
    """The original of each node, with what is needed to bring that up to date."""

    rows: Integers
    signatures: NDArray[np.float32]
    originals: Integers  # for each node, the one that it is a copy of, or itself

    @classmethod
    def of(cls, nodes: StoredNodes, within: float | None = None) -> "Copies":
        settings = (within, nodes.comparison.where, nodes.comparison.limits)
        return cached_state(
            nodes.snapshot, cls, settings, lambda old: cls.updated(old, nodes, within)
        )

    @classmethod
    def updated(
        cls, old: "Copies | None", nodes: StoredNodes, within: float | None = None
    ) -> "Copies":
        if old is not None and np.array_equal(old.rows, nodes.rows):
            return old
        new = cls(
            nodes.rows,
            np.empty((len(nodes), SIGNATURE_LENGTH), np.float32),
            np.full(len(nodes), -1),
        )
        known = np.zeros(len(nodes), bool)
        if old is not None:
            sources = places_in(nodes.rows, old.rows)
            known = sources >= 0
            new.signatures[known] = old.signatures[sources[known]]
            new.originals[known] = places_in(old.rows[old.originals[sources[known]]], nodes.rows)
        with progress("Looking for copies", int(np.count_nonzero(~known))) as advance:
            for batch in timed_batches(np.flatnonzero(~known)):
                shapes = nodes.snapshot.shapes(nodes.positions[batch])
                new.signatures[batch] = signatures([shape._packed for shape in shapes])
                advance(len(batch))
        if within is None:
            within = ANY_POSE_DISTANCE if nodes.comparison.limits == PoseLimits() else COPY_DISTANCE
        if np.any(new.originals < 0):
            new._assign_originals(nodes, within)
        return new

    @property
    def distinct(self) -> Integers:
        """The nodes that are their own originals."""
        return np.flatnonzero(self.originals == np.arange(len(self.rows)))

    def _assign_originals(self, nodes: StoredNodes, within: float) -> None:
        """Give an original to each node that has none."""
        unassigned = self.originals < 0
        self.originals[unassigned] = np.flatnonzero(unassigned)
        candidates = self.distinct
        for bucket in nodes_by_label(buckets(self.signatures[candidates]), min_size=2):
            members = candidates[bucket]
            for _ in range(MAX_ORIGINALS):
                original, members = members[0], members[1:]
                asked = unassigned[members]
                if not asked.any():
                    break
                confirmed = members[asked][are_near(nodes, original, members[asked], within)]
                self.originals[confirmed] = original
                members = members[self.originals[members] == members]
                if len(members) < 2:
                    break


def are_near(nodes: StoredNodes, node: int, others: Integers, within: float) -> Bools:
    """For each of the other nodes, whether its context distance from `node` is at most `within`."""
    (shape,) = nodes.snapshot.shapes([nodes.positions[node]])
    positions = nodes.positions[others].tolist()
    limits = nodes.comparison.limits
    found = nodes.snapshot.collection.compare(framed(shape), positions, limits, False)
    return np.array([distance <= within for _, distance, _ in found], bool)
