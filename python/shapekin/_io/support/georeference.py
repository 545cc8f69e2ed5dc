"""The text that says where on the Earth a shape lay, and putting the shape back there.

Databases store this text, so its two forms must stay readable for ever:

- `chord LONGITUDE LATITUDE CRS`: the points are in the chord projection about that centre, in
  degrees on the datum of that geographic CRS.
- `crs CRS`: the points are the coordinates of that projected CRS, with x first.

A CRS is a code such as `EPSG:4326`, or WKT if it has none.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._io.support.crs import WGS84_NAME, degrees_per_unit_of, named_system, transformation
from shapekin._io.support.projection import CENTRE_DECIMALS, unproject
from shapekin._shape.shape import Shape

_FORMS = re.compile(r"(?:crs|chord (-?\d{1,3}\.\d+) (-?\d{1,2}\.\d+)) (.+)", re.DOTALL)


class Georeference(NamedTuple):
    crs: str
    # The longitude and latitude about which the shape was projected, if it was.
    centre: Sequence[float] | None = None

    def __str__(self) -> str:
        if self.centre is None:
            return f"crs {self.crs}"
        longitude, latitude = self.centre
        return f"chord {longitude:.{CENTRE_DECIMALS}f} {latitude:.{CENTRE_DECIMALS}f} {self.crs}"

    @classmethod
    def parse(cls, text: str) -> "Georeference":
        """The georeference that a text states. It may have come from a file that was edited."""
        if (match := _FORMS.fullmatch(text)) is None:
            raise ShapeError(f"its georeference {text[:60]!r} is of no known form")
        longitude, latitude, crs = match.groups()
        if longitude and not named_system(crs).geographic:
            raise ShapeError(f"its georeference {text[:60]!r} names no geographic system")
        transformation(crs, WGS84_NAME)  # This refuses a system that is not on the Earth.
        return cls(crs, (float(longitude), float(latitude)) if longitude else None)


def georeference_of(shape: Shape) -> Georeference:
    """The georeference of a shape that has one."""
    try:
        return Georeference.parse(shape._georeference or "")
    except ShapeError as error:
        raise ShapeError(f"{shape.key!r} cannot be put back on its map: ", error.message) from None


def on_earth(contours: Sequence[Points], georeferences: Sequence[Georeference]) -> list[Points]:
    """Each contour in WGS 84 longitude and latitude. A point that is off its map is infinite."""
    groups = defaultdict(list)
    for position, georeference in enumerate(georeferences):
        groups[georeference.crs, georeference.centre is not None].append(position)

    placed = list(contours)
    for (crs, was_projected), positions in groups.items():
        counts = [len(contours[position]) for position in positions]
        points = np.concatenate([contours[position] for position in positions])
        if was_projected:
            centres = np.array([georeferences[position].centre for position in positions])
            degrees = unproject(points, centres.repeat(counts, axis=0), named_system(crs).ellipsoid)
            points = degrees / degrees_per_unit_of(crs)
        points = transformation(crs, WGS84_NAME)(points)
        for position, part in zip(positions, split_points(points, counts), strict=True):
            placed[position] = part
    return placed


def split_points(points: Points, counts: Sequence[int]) -> list[Points]:
    """Consecutive runs of the points, with these lengths. This is quicker than `np.split`."""
    ends = np.cumsum(counts).tolist()
    return [points[end - count : end] for count, end in zip(counts, ends, strict=True)]
