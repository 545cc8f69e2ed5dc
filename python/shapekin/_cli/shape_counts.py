"""Noticing that a few files gave far more shapes than the others, as a badly traced photo does."""

from collections.abc import Mapping
from pathlib import PurePath
from statistics import median_low

from shapekin._io.support.folders import has_picture_suffix
from shapekin._render.text import counted, first_few

# A picture gave far more shapes if it gave this many times the usual number. A lower ratio remarks
# on the ordinary spread of cell counts, and a higher one misses a specimen that broke into three.
FAR_MORE = 3
# Such pictures are a few if they are at most this share of all. A higher share remarks on a folder
# that simply has two kinds of picture, and a lower one is silent in a small folder.
FEW_SHARE = 1 / 3
NAMES_SHOWN = 3


def uneven_counts_note(shape_counts: Mapping[str, int]) -> str | None:
    """The line to print about each file's number of shapes, or None if nothing stands out.

    Only pictures count, since other files state their shapes and `trace` has nothing to show.
    """
    counts = {
        name: count
        for name, count in shape_counts.items()
        if count > 0 and has_picture_suffix(PurePath(name))
    }
    if not counts:
        return None
    usual = median_low(counts.values())
    odd = [name for name, count in counts.items() if count >= FAR_MORE * usual]
    if not odd or len(odd) > FEW_SHARE * len(counts):
        return None
    odd.sort(key=counts.__getitem__, reverse=True)
    listed = first_few([f"{name} ({counts[name]:,})" for name in odd], NAMES_SHOWN)
    return (
        f"{counted(len(odd), 'picture')} gave far more shapes than the usual {usual:,}: {listed}. "
        "See what was traced with: shapekin trace PATH --html FILE"
    )
