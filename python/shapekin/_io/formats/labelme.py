"""LabelMe annotations. Pieces with the same label and `group_id` are one shape.

LabelMe makes a mask by painting the pieces in the order of the file. So a piece that is labelled
as background erases the pieces before it, which is how its users draw holes.
"""

import base64
import io
import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import shapely

from shapekin._base.errors import ShapeError
from shapekin._base.types import Bools, Points
from shapekin._io.support.annotations import line_item, region_item, stated_size
from shapekin._io.support.curves import ellipse
from shapekin._io.support.documents import JsonObject, as_object, as_pairs, list_at, text_at
from shapekin._io.support.items import Items, ShapeItem, library_errors, parse_item
from shapekin._io.support.masks import check_mask_size, trace_pixels
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import Polygon, region_rings

AREA_TYPES = ("polygon", "circle", "mask")
LINE_TYPES = ("line", "linestrip")
BOX_TYPES = ("rectangle", "oriented_rectangle")

# The two labels that LabelMe's own converters give a meaning.
BACKGROUND_LABEL = "_background_"
IGNORED_LABEL = "__ignore__"

KEPT_FIELDS = ("label", "group_id", "description", "flags", "score")


def recognises(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def picture_names(document: Any) -> list[str]:
    return [text_at(document, "imagePath")]


def read_document(document: Any, options: ReadOptions) -> Items:
    pieces = list_at(document, "shapes")
    size = stated_size(document.get("imageWidth"), document.get("imageHeight"))
    background = _Background(pieces, options)

    def instance(positions: list[int]) -> ShapeItem | str:
        first = as_object(pieces[positions[0]], "a shape")
        if reason := _why_no_outline(first):
            return reason
        facts = {name: first.get(name) for name in KEPT_FIELDS}
        facts |= {"category": first.get("label"), "image": document.get("imagePath")}
        if _shape_type(first) in LINE_TYPES:
            return line_item([_points(pieces[position]) for position in positions], facts, options)
        painted = [_polygon(pieces[position], options) for position in positions]
        left = list(map(background.erase, painted, positions))
        if not any(left) and region_rings(painted):
            return f"it is wholly covered by {BACKGROUND_LABEL}"
        return region_item(left, facts, size)

    groups: dict[Hashable, list[int]] = {}
    for position, piece in enumerate(pieces):
        groups.setdefault(_group_of(piece) or position, []).append(position)
    for positions in groups.values():
        yield parse_item(None, instance, positions)


class _Background:
    """The areas that are labelled as background, and where each comes in the file."""

    def __init__(self, pieces: list[Any], options: ReadOptions) -> None:
        self._polygons: list[Polygon] = []
        self._positions: list[int] = []
        for position, piece in enumerate(pieces):
            is_background = isinstance(piece, dict) and piece.get("label") == BACKGROUND_LABEL
            if is_background and _shape_type(piece) in AREA_TYPES + BOX_TYPES:
                # Without this piece any other might be wrong, so its fault is the whole file's.
                self._polygons.append(_polygon(piece, options))
                self._positions.append(position)
        self._boxes = shapely.STRtree([_bounding_box(polygon) for polygon in self._polygons])

    def erase(self, polygon: Polygon, position: int) -> Polygon:
        """What is left of the piece at this position, once the later background is painted."""
        if not self._polygons:
            return polygon
        nearby = self._boxes.query(_bounding_box(polygon))
        later = [self._polygons[index] for index in nearby if self._positions[index] > position]
        return region_rings([polygon], minus=later) if later else polygon


def _bounding_box(polygon: Polygon) -> shapely.Geometry:
    return shapely.MultiPoint(np.concatenate([np.empty((0, 2)), *polygon])).envelope


def _shape_type(piece: JsonObject) -> str:
    # The first releases had only polygons, and wrote no type.
    return str(piece.get("shape_type") or "polygon").strip().lower()


def _group_of(piece: object) -> Hashable | None:
    """What the pieces of one shape have in common, or None for a piece that stands alone."""
    if not isinstance(piece, dict) or piece.get("group_id") is None or _why_no_outline(piece):
        return None
    return str(piece.get("label")), str(piece["group_id"]), _shape_type(piece) in LINE_TYPES


def _why_no_outline(piece: JsonObject) -> str | None:
    label = piece.get("label")
    shape_type = _shape_type(piece)
    if label == BACKGROUND_LABEL:
        return f"it is {BACKGROUND_LABEL}, which only erases the shapes before it"
    if label == IGNORED_LABEL:
        return f"it is labelled {IGNORED_LABEL}, which LabelMe counts as no object"
    if shape_type in BOX_TYPES:
        return f"{label!r} is a bounding box, not an outline"
    if shape_type not in AREA_TYPES + LINE_TYPES:
        return f"{label!r} is of type {shape_type!r}, not an outline"
    return None


def _points(piece: JsonObject) -> Points:
    return as_pairs(piece.get("points"), "'points'")


def _polygon(piece: JsonObject, options: ReadOptions) -> Polygon:
    points = _points(piece)
    shape_type = _shape_type(piece)
    if shape_type == "circle":
        if len(points) > 2:
            raise ShapeError("a circle needs its centre and one point on it")
        # A circle that was begun and never drawn out has only its centre.
        return [ellipse(points[0], math.dist(*points)) if len(points) == 2 else points]
    if shape_type == "mask":
        if not len(points):
            raise ShapeError("a mask needs the corners of its box")
        # LabelMe pastes the mask at whole pixels.
        corner = np.trunc(points.min(axis=0))
        return [ring + corner for ring in trace_pixels(_decode(text_at(piece, "mask")), options)]
    if shape_type == "rectangle" and len(points) == 2:
        (left, top), (right, bottom) = points
        return [np.array([[left, top], [right, top], [right, bottom], [left, bottom]])]
    return [points]


def _decode(text: str) -> Bools:
    """A mask from a PNG file in base 64."""
    # Unlike `Image.open`, this class has no limit of its own on the number of pixels.
    from PIL.PngImagePlugin import PngImageFile

    with library_errors("its mask is not a PNG picture"):
        image = PngImageFile(io.BytesIO(base64.b64decode(text)))
    check_mask_size(image.height, image.width)
    with library_errors("its mask is damaged"):
        grey = image.convert("L")
    return np.asarray(grey) > 0
