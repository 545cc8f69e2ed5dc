"""Which stored shapes are copies of earlier ones.

Signatures nominate copies, and the context distance confirms them within the bounds on the pose.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._core.graph import SIGNATURE_LENGTH, buckets, signatures
from shapekin._graph.cache import kept
from shapekin._graph.nodes import StoredNodes, find, groups
from shapekin._pose import PoseLimits, framed
from shapekin._progress import paced, progress
from shapekin._types import Flags, Integers

# The context distance that rounding may leave between copies. Lower misses copies that were saved
# as text; higher lets a nearly symmetric shape pass for its mirror image when mirror=False.
COPY_DISTANCE = 0.02
# The same where any pose will do, so that the signature is all but proof. Lower misses copies that
# are described from different starts because two vertices tie; higher trusts the signature alone.
ANY_POSE_DISTANCE = 0.15
# Shapes of one signature that are tried as the original. Only bounds on the pose call for more
# than two, and with no limit a tight bound would compare all of them with all.
MAX_ORIGINALS = 32


class Copies(NamedTuple):
    rows: Integers
    signatures: NDArray[np.float32]
    originals: Integers  # for each node, the one that it is a copy of, or itself

    @classmethod
    def of(cls, nodes: StoredNodes, within: float | None = None) -> "Copies":
        settings = (within, nodes.comparison.where, nodes.comparison.limits)
        return kept(nodes.snapshot, cls, settings, lambda old: cls.updated(old, nodes, within))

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
            sources = find(nodes.rows, old.rows)
            known = sources >= 0
            new.signatures[known] = old.signatures[sources[known]]
            new.originals[known] = find(old.rows[old.originals[sources[known]]], nodes.rows)
        with progress("Looking for copies", int(np.count_nonzero(~known))) as advance:
            for batch in paced(np.flatnonzero(~known)):
                shapes = nodes.snapshot.shapes(nodes.positions[batch])
                new.signatures[batch] = signatures([shape._packed for shape in shapes])
                advance(len(batch))
        if within is None:
            within = ANY_POSE_DISTANCE if nodes.comparison.limits == PoseLimits() else COPY_DISTANCE
        if np.any(new.originals < 0):
            new._settle(nodes, within)
        return new

    @property
    def distinct(self) -> Integers:
        """The nodes that are no copies."""
        return np.flatnonzero(self.originals == np.arange(len(self.rows)))

    def _settle(self, nodes: StoredNodes, within: float) -> None:
        """Give an original to each node that has none."""
        unsettled = self.originals < 0
        self.originals[unsettled] = np.flatnonzero(unsettled)
        candidates = self.distinct
        for bucket in groups(buckets(self.signatures[candidates]), min_size=2):
            members = candidates[bucket]
            for _ in range(MAX_ORIGINALS):
                original, members = members[0], members[1:]
                asked = unsettled[members]
                if not asked.any():
                    break
                confirmed = members[asked][are_near(nodes, original, members[asked], within)]
                self.originals[confirmed] = original
                members = members[self.originals[members] == members]
                if len(members) < 2:
                    break


def are_near(nodes: StoredNodes, node: int, others: Integers, within: float) -> Flags:
    (shape,) = nodes.snapshot.shapes([nodes.positions[node]])
    positions, limits = nodes.positions[others].tolist(), nodes.comparison.limits
    found = nodes.snapshot.collection.compare(framed(shape), positions, limits, False)
    return np.array([one[1] <= within for one in found], bool)
