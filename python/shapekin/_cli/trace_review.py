"""What was traced in each picture, with the pictures that are unlike the rest put first.

Nothing in one picture tells reliably that its trace is wrong. But the photos of a folder are mostly
alike, so one whose trace differs from the others' is the one to look at.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np

from shapekin import Shape
from shapekin._cli.messages import with_flags
from shapekin._io.files import Failure, Outcome
from shapekin._render.table import Table
from shapekin._render.text import three_digits
from shapekin._shape.measurements import measure

# A folder of fewer pictures than this has no usual trace, so its pictures are compared with all. A
# lower count lets one bad trace set the standard, and a higher one mixes unlike folders.
LEAST_PEERS = 4
# A trait is unusual at this many spreads from the median. A lower value marks ordinary specimens,
# and a higher one misses bad traces.
UNUSUAL_SPREADS = 3.5
# The standard deviation of normal data, over their median absolute deviation.
SPREAD_PER_DEVIATION = 1.48


@dataclass
class TracedPicture:
    """The facts of one picture's trace. A page of a stack is a picture of its own."""

    path: Path
    name: str
    page: int | None = None
    shapes: int = 0
    holes: int = 0
    at_border: int = 0
    area: float = 0.0
    # Of the largest shape's outline: 1 for a circle, and less for a long or ragged outline.
    circularity: float = 0.0
    failed: bool = False
    # What was skipped, and why.
    notes: list[str] = field(default_factory=list)
    # How the picture differs from its peers, in words and as a number of spreads.
    unusual: list[str] = field(default_factory=list)
    oddness: float = 0.0

    @property
    def title(self) -> str:
        return self.name if self.page is None else f"{self.name}#page{self.page}"


class _Trait(NamedTuple):
    name: str
    of: Callable[[TracedPicture], float]
    # Traits are compared as logarithms, after this is added so that 0 has one.
    offset: float
    # The least spread of those logarithms. Without it, any difference from a uniform folder would
    # be endlessly odd, and the order of the odd pictures would be lost.
    least_spread: float


_TRAITS = (
    _Trait("shapes", lambda picture: picture.shapes, offset=0, least_spread=0.15),
    _Trait("area", lambda picture: picture.area, offset=1, least_spread=0.15),
    _Trait("circularity", lambda picture: picture.circularity, offset=0, least_spread=0.12),
    _Trait("holes", lambda picture: picture.holes, offset=1, least_spread=0.19),
    _Trait("at the border", lambda picture: picture.at_border, offset=1, least_spread=0.19),
)


def traced_pictures(path: Path, name: str, outcomes: Sequence[Outcome]) -> list[TracedPicture]:
    """The pictures of one file, whose outcomes are keyed from `name`."""
    pages: dict[int | None, TracedPicture] = {}
    shapes: dict[int | None, list[Shape]] = defaultdict(list)
    for outcome in outcomes:
        if isinstance(outcome, Shape):
            page = outcome.metadata.get("page")
            shapes[page].append(outcome)
            pages.setdefault(page, TracedPicture(path, name, page))
            continue
        page = _page_of(outcome.item.removeprefix(name))
        picture = pages.setdefault(page, TracedPicture(path, name, page))
        picture.failed |= isinstance(outcome, Failure)
        picture.notes.append(with_flags(outcome.reason))
    for page, found in shapes.items():
        _measure(pages[page], found)
    return list(pages.values())


def _page_of(item: str) -> int | None:
    """The number in an item's id such as "#page3" or "#page3.dust"."""
    number = item.removeprefix("#page").partition(".")[0]
    return int(number) if number.isdecimal() else None


def _measure(picture: TracedPicture, shapes: list[Shape]) -> None:
    measured = measure(shapes)
    picture.shapes = len(shapes)
    picture.holes = int(measured["holes"].sum())
    picture.at_border = sum(bool(shape.metadata.get("touches_border")) for shape in shapes)
    picture.area = float(measured["area"].sum())
    # Holes are counted apart, so they are kept out of the circularity.
    outline = Shape(shapes[measured["area"].argmax()].points)
    picture.circularity = float(measure([outline])["circularity"][0])


def odd_ones_first(pictures: list[TracedPicture]) -> list[TracedPicture]:
    """The failures, then the traces from most to least unusual, and then what was passed over."""
    traced = [picture for picture in pictures if picture.shapes]
    folders: dict[Path, list[TracedPicture]] = defaultdict(list)
    for picture in traced:
        folders[picture.path.parent].append(picture)
    loners = []
    for members in folders.values():
        if len(members) >= LEAST_PEERS:
            _compare(members, peers=members)
        else:
            loners += members
    if loners and len(traced) > 2:
        _compare(loners, peers=traced)
    return sorted(
        pictures, key=lambda picture: (not picture.failed, not picture.shapes, -picture.oddness)
    )


def _compare(pictures: list[TracedPicture], peers: list[TracedPicture]) -> None:
    for trait in _TRAITS:
        values = [trait.of(peer) for peer in peers]
        usual = median_low(values)
        deviations = np.log(np.add(values, trait.offset) / (usual + trait.offset))
        spread = SPREAD_PER_DEVIATION * float(np.median(np.abs(deviations)))
        for picture in pictures:
            value = trait.of(picture)
            deviation = math.log((value + trait.offset) / (usual + trait.offset))
            oddness = abs(deviation) / max(spread, trait.least_spread)
            picture.oddness = math.hypot(picture.oddness, oddness)
            if oddness > UNUSUAL_SPREADS:
                picture.unusual.append(
                    f"{trait.name} {three_digits(value)} (usually {three_digits(usual)})"
                )


def review_table(pictures: Sequence[TracedPicture]) -> Table:
    columns = ["picture", "shapes", "holes", "at_border", "area", "unusual", "skipped"]
    return Table(
        columns,
        [
            [
                picture.title,
                picture.shapes,
                picture.holes,
                picture.at_border,
                round(picture.area),
                "; ".join(picture.unusual),
                "; ".join(picture.notes),
            ]
            for picture in pictures
        ],
    )
