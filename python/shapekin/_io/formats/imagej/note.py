"""What `write` notes in a ROI, so that `read` can give the shape back as it was.

A ROI has no units, no y axis but the picture's, and only a short name. The rest goes into one of
the ROI's properties, which ImageJ keeps when it saves the ROI again.
"""

import json
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points, YAxis
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.curves import LARGEST_NUMBER
from shapekin._io.support.documents import (
    as_object,
    number_at,
    object_at,
    parse_json,
    text_at,
)
from shapekin._io.support.written import NOTE_NAME, check_frame

# ImageJ writes each property on a line, as "name: value".
PROPERTY_LINE = re.compile(rf"^{NOTE_NAME}: (.*)$", re.MULTILINE)
# ImageJ drops backslashes and garbles other letters than ASCII, so all but these are quoted.
PLAIN_CHARACTERS = ' "#()+,/:[]{}'

# The fields of a ROI that say which plane of a stack it lies on. Each counts from 1; 0 is unset.
POSITION_FIELDS = ("position", "c_position", "z_position", "t_position")


class Placement(NamedTuple):
    """Where a shape is drawn on ImageJ's picture."""

    # The shape's own coordinates of the picture's top left corner.
    left: float
    top: float
    pixels_per_unit: float
    y_axis: YAxis | None

    def to_pixels(self, points: Points) -> Points:
        pixels: Points = (points - (self.left, self.top)) * self._scales()
        return pixels

    def from_pixels(self, pixels: Points) -> Points:
        points: Points = pixels / self._scales() + (self.left, self.top)
        return points

    def _scales(self) -> Points:
        scale = self.pixels_per_unit
        return np.array([scale, -scale if self.y_axis == "up" else scale])


class Note(NamedTuple):
    key: str
    # The name that the ROI was given. If it has another now, the user has renamed it.
    name: str
    closed: bool
    placement: Placement
    units: str | None
    georeference: str | None
    metadata: Metadata


def as_properties(note: Note) -> str:
    members = note._asdict() | {"placement": note.placement._asdict()}
    members["metadata"] = coerced_json(note.metadata)
    return f"{NOTE_NAME}: {quote(json.dumps(members, separators=(',', ':')), PLAIN_CHARACTERS)}\n"


def note_in(properties: str) -> Note | None:
    line = PROPERTY_LINE.search(properties)
    if line is None:
        return None
    what = f"its property {NOTE_NAME!r}"
    members = as_object(parse_json(unquote(line[1]), what), what)
    place = object_at(members, "placement")
    placement = Placement(
        left=number_at(place, "left"),
        top=number_at(place, "top"),
        pixels_per_unit=number_at(place, "pixels_per_unit"),
        y_axis=place.get("y_axis"),
    )
    units = text_at(members, "units") or None
    georeference = text_at(members, "georeference") or None
    check_frame(placement.y_axis, units, georeference)
    if placement.pixels_per_unit < 1 / LARGEST_NUMBER:
        raise ShapeError(f"{what} is damaged")
    return Note(
        key=text_at(members, "key"),
        name=text_at(members, "name"),
        closed=bool(members.get("closed")),
        placement=placement,
        units=units,
        georeference=georeference,
        metadata=dict(object_at(members, "metadata")),
    )
