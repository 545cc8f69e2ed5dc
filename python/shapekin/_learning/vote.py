"""Classifying a shape by a weighted vote of its nearest neighbours."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from shapekin._search.hits import Hits

# A vote's weight falls as this power of the distance. A lower power lets a common label outvote a
# rare one that is much nearer; a higher one leaves everything to the nearest shape.
VOTE_POWER = 6
# Distances below this are rounding, and vote alike.
MIN_DISTANCE = 0.001
# At this chance of an unrelated shape coming as near, the confidence is halved. A higher value
# trusts shapes unlike anything stored; a lower one doubts classes whose members vary much.
DOUBTFUL_CHANCE = 0.001


class Classification(NamedTuple):
    """The label that the `hits` support, with a confidence from 0 to 1.

    The confidence is low if the hits disagree, and if unrelated shapes often come as near. With no
    hits it is 0, and the label is None.
    """

    label: Any
    confidence: float
    hits: Hits

    def __repr__(self) -> str:
        return f"<Classification {self.label!r}, confidence {self.confidence:.2f}>"


def vote(hits: Hits, by: str) -> Classification:
    if not hits:
        return Classification(None, 0.0, hits)
    # A label may be a list, and so cannot be a key itself.
    supporters = defaultdict(list)
    for hit in hits:
        supporters[json.dumps(hit.metadata[by])].append(hit)
    votes = {
        label: sum(max(hit.distance, MIN_DISTANCE) ** -VOTE_POWER for hit in group)
        for label, group in supporters.items()
    }
    winner = max(votes, key=votes.__getitem__)
    nearest = min(supporters[winner], key=lambda hit: hit.distance)
    familiarity = 1 / (1 + nearest.chance / DOUBTFUL_CHANCE)
    agreement = votes[winner] / sum(votes.values())
    return Classification(nearest.metadata[by], agreement * familiarity, hits)
