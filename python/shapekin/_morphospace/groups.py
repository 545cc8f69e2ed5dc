"""The groups into which a field of the metadata divides the shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shapekin._base.errors import check_field, option_error
from shapekin._base.metadata import DIGEST_FIELD
from shapekin._base.types import Floats, Integers, Metadata
from shapekin._render.palette import Categories
from shapekin._render.text import first_few

MAX_FIELDS_IN_MESSAGE = 12
# The most groups whose pairs are tested, or whose means are drawn. More make over 20,000 pairs,
# which take minutes, and their means are a blot.
MAX_COMPARED_GROUPS = 200


def groups_by(metadata: Sequence[Metadata], field: Any, option: str) -> Categories:
    """`option` is the argument in which the user named the field."""
    check_field(option, field)
    groups = Categories.of([item.get(field) for item in metadata])
    if not groups.values:
        others = sorted({name for item in metadata for name in item} - {field, DIGEST_FIELD})
        listed = first_few([repr(name) for name in others], MAX_FIELDS_IN_MESSAGE)
        advice = f"The other fields are {listed}" if others else "Store it with annotate"
        raise option_error(option, f"names {field!r}, in which no shape has a value. {advice}")
    return groups


def group_means(rows: Floats, numbers: Integers) -> Floats:
    """The mean of the rows that have each number, from 0 up. Those with -1 are left out."""
    sums = np.zeros((numbers.max() + 2, rows.shape[1]))
    np.add.at(sums, numbers + 1, rows)
    means: Floats = sums[1:] / np.bincount(numbers + 1)[1:, None]
    return means
