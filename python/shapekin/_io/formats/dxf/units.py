"""The unit of length that a drawing states."""

from typing import NamedTuple

from ezdxf.document import Drawing


class Unit(NamedTuple):
    name: str | None
    # What the coordinates are multiplied by, where the drawing's own unit has no name in shapekin.
    factor: float = 1


# The values of $INSUNITS. Those from 21 on are US survey units, two millionths longer than ours.
UNITS = {
    1: Unit("in"),
    2: Unit("ft"),
    3: Unit("mi"),
    4: Unit("mm"),
    5: Unit("cm"),
    6: Unit("m"),
    7: Unit("km"),
    8: Unit("mil", 0.001),
    9: Unit("mil"),
    10: Unit("yd"),
    11: Unit("nm", 0.1),
    12: Unit("nm"),
    13: Unit("um"),
    14: Unit("dm"),
    15: Unit("m", 10),
    16: Unit("m", 100),
    17: Unit("km", 1e6),
    21: Unit("ft"),
    22: Unit("in"),
    23: Unit("yd"),
    24: Unit("mi"),
}
# The first value that stands for each unit exactly.
CODES = {
    unit.name: code for code, unit in reversed(UNITS.items()) if unit.name and unit.factor == 1
}


def unit_of(drawing: Drawing) -> Unit:
    return UNITS.get(drawing.header.get("$INSUNITS", 0), Unit(None))
