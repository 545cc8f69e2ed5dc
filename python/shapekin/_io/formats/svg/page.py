"""The unit of an SVG page."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

# The units that give a drawing a true size, and the CSS pixels in each.
PIXELS_PER_UNIT = {"mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96.0, "pt": 96 / 72}
POINTS_PER_PICA = 12
LENGTH = re.compile(r"\s*(\+?\d*\.?\d+(?:e[-+]?\d+)?)\s*(mm|cm|in|pt|pc)\s*", re.IGNORECASE)


class PageUnit(NamedTuple):
    name: str | None
    # What the coordinates that usvg gives are multiplied by, to be in that unit.
    factor: float


def take_unit(root: Element) -> PageUnit:
    """The unit of the page's size. Where it can, this makes usvg work in that unit.

    usvg has single precision, so a way through pixels would turn 80 mm into 79.99999.
    """
    sides = {side: LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")}
    stated = {side: length for side, length in sides.items() if length}
    if not stated:
        return PageUnit(None, 1)
    unit = next(iter(stated.values()))[2].lower().replace("pc", "pt")
    if "viewBox" not in root.attrib:
        return PageUnit(unit, 1 / PIXELS_PER_UNIT[unit])
    for side in sides:
        if side in stated:
            root.set(side, repr(_in_unit(stated[side], unit)))
        else:
            # The other side follows from the proportions of the view box.
            root.attrib.pop(side, None)
    return PageUnit(unit, 1)


def _in_unit(length: re.Match[str], unit: str) -> float:
    number = float(length[1])
    own = length[2].lower()
    if own == "pc":
        number = number * POINTS_PER_PICA
        own = "pt"
    return number * (PIXELS_PER_UNIT[own] / PIXELS_PER_UNIT[unit])
