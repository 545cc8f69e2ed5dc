"""LabelMe annotations. Pieces with the same label and `group_id` are one shape."""

import base64
import io
import math
from collections.abc import Hashable

import numpy as np
from PIL import Image

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import as_points, ellipse, with_area
from shapekin._io.support.items import Items, ReadOptions, ShapeItem, parse_item
from shapekin._tracing.silhouettes import trace_region

AREAS = ("polygon", "circle", "mask")
LINES = ("line", "linestrip")


def read_document(document: Metadata, options: ReadOptions) -> Items:
    groups: dict[Hashable, list[Metadata]] = {}
    for position, piece in enumerate(document["shapes"]):
        kind, group = _kind(piece), piece.get("group_id")
        alone = group is None or kind not in AREAS + LINES
        name = position if alone else (piece.get("label"), group, kind in AREAS)
        groups.setdefault(name, []).append(piece)
    for pieces in groups.values():
        yield parse_item(None, _instance, pieces, document.get("imagePath"), options)


def _kind(piece: Metadata) -> str:
    return str(piece.get("shape_type") or "polygon").strip().lower()


def _instance(pieces: list[Metadata], picture: str | None, options: ReadOptions) -> ShapeItem | str:
    first, kind = pieces[0], _kind(pieces[0])
    if kind not in AREAS + LINES:
        what = "a bounding box" if "rect" in kind else f"of type {kind!r}"
        return f"{first.get('label')!r} is {what}, not an outline"
    contours = [points for piece in pieces for points in _contours(piece, options)]
    closed = kind in AREAS or bool(options.closed)
    facts = {name: first.get(name) for name in ("label", "group_id", "description", "flags")}
    facts |= {"category": first.get("label"), "image": picture}
    metadata = {name: value for name, value in facts.items() if value not in (None, "", {})}
    return ShapeItem(with_area(contours) if closed else contours, closed, None, metadata, "down")


def _contours(piece: Metadata, options: ReadOptions) -> list[Points]:
    points = as_points(piece["points"])
    if _kind(piece) == "circle":
        if len(points) != 2:
            raise ShapeError("a circle needs its centre and one point on it")
        return [ellipse(points[0], math.dist(*points))]
    if _kind(piece) == "mask":
        with Image.open(io.BytesIO(base64.b64decode(piece["mask"])), formats=["PNG"]) as image:
            mask = np.asarray(image.convert("L")) > 0
        return [ring + points.min(axis=0) for ring in trace_region(mask, options.min_area)]
    return [points]
