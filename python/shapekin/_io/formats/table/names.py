"""What the name of a column says about it."""

import re

from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.numbers import is_number

PLANE_AXES = {"x": "x", "y": "y", "z": "z", "easting": "x", "northing": "y"}
DEGREE_AXES = dict.fromkeys(("lon", "lng", "long", "longitude"), "x")
DEGREE_AXES |= dict.fromkeys(("lat", "latitude"), "y")
AXES = PLANE_AXES | DEGREE_AXES

# Each way of writing a unit. The Greek mu looks like the micro sign, but is another character.
UNIT_WORDS = {unit: unit for unit in METRES_PER_UNIT}
UNIT_WORDS |= dict.fromkeys(("\u03bcm", "micron", "microns"), "µm")
UNIT_WORDS |= {"inch": "in", "inches": "in", "foot": "ft", "feet": "ft"}
UNIT_WORDS |= {
    prefix + ending: unit
    for prefix, unit in [("micro", "µm"), ("milli", "mm"), ("centi", "cm"), ("", "m")]
    for ending in ("meter", "meters", "metre", "metres")
}

# The words that may stand beside x or y in the name of an axis.
AROUND_AXES = {"coord", "coords", "coordinate", "coordinates", "pos", "position", "value"}
AROUND_AXES |= {"boundary", "contour", "node", "outline", "point", "polygon", "vertex"}
AROUND_AXES |= {"px", "pixel", "pixels", "deg", "degrees", *UNIT_WORDS}

# The words in the names of columns that count points, that name shapes, and that measure objects.
POINT_WORDS = {"coord", "idx", "index", "landmark", "lm", "node", "order", "point", "pt", "row"}
POINT_WORDS |= {"seq", "sequence", "step", "unnamed", "vertex"}
SHAPE_WORDS = {"contour", "file", "filename", "id", "image", "ind", "individual", "key", "label"}
SHAPE_WORDS |= {"name", "object", "outline", "polygon", "roi", "sample", "shape", "specimen"}
MEASURE_WORDS = {"area", "circ", "circularity", "eccentricity", "feret", "major"}
MEASURE_WORDS |= {"minor", "perim", "perimeter", "roundness", "solidity", "volume"}

# A cell that is longer than this is a sentence, and not the name of a column.
LONGEST_NAME = 80

WORD = re.compile(r"[^\W\d_]+|\d+")
CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words(name: str) -> list[str]:
    return WORD.findall(CAMEL_CASE_BREAK.sub(" ", name).lower())


def axis_of(name: str) -> str | None:
    """The axis that a name stands for: "x" for "X (mm)" or "longitude", and "x3" for "x_3"."""
    core = [word for word in words(name[:LONGEST_NAME]) if word not in AROUND_AXES]
    numbers = [word for word in core if word.isdecimal()]
    letters = [word for word in core if not word.isdecimal()]
    if len(letters) != 1 or len(numbers) > 1:
        return None
    axis = AXES.get(letters[0].removesuffix("coord"))
    return f"{axis}{int(numbers[0])}" if axis and numbers else axis


def is_header(cells: list[str]) -> bool:
    """Whether a row names an x and a y column."""
    # Most rows that are asked about are data, and a wide table's are long.
    if sum(map(is_number, cells[:8])) > 1 or any(len(cell) >= LONGEST_NAME for cell in cells):
        return False
    named = set()
    for axis in filter(None, map(axis_of, cells)):
        named.add(axis[0])
        if named >= {"x", "y"}:
            return True
    return False


def is_in_degrees(name: str) -> bool:
    return not DEGREE_AXES.keys().isdisjoint(words(name))


def units_of(name: str) -> str | None:
    """The unit in the name of an axis."""
    parts = words(name)
    # "in" and "pt" are units only at the end, and not in "x in pixels" or "pt_x".
    parts = [word for word in parts[:-1] if word not in ("in", "pt")] + parts[-1:]
    return next((UNIT_WORDS[word] for word in parts if word in UNIT_WORDS), None)


def counts_points(name: str) -> bool:
    named = set(words(name))
    return not named or (bool(named & POINT_WORDS) and not named & (SHAPE_WORDS - {"id"}))


def names_shapes(name: str) -> bool:
    return not SHAPE_WORDS.isdisjoint(words(name))


def measures_objects(name: str) -> bool:
    return not MEASURE_WORDS.isdisjoint(words(name))
