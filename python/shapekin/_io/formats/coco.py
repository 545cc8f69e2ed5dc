"""COCO annotations, or a model's results: one shape per instance."""

import re
from typing import Any

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import as_points, with_area
from shapekin._io.support.items import Items, ReadOptions, ShapeItem, parse_item
from shapekin._tracing.pixels import check_size
from shapekin._tracing.silhouettes import trace_region

KEPT_FIELDS = ("id", "image_id", "category_id", "iscrowd", "score", "attributes")

# Each count is up to six characters that say more follows, and one that does not.
COMPRESSED_COUNT = "[P-o]{0,6}[0-O]"


def read_document(document: Any, options: ReadOptions) -> Items:
    if isinstance(document, list) or "annotations" not in document:
        document = {"annotations": document if isinstance(document, list) else [document]}
    pictures = {image.get("id"): image for image in document.get("images", [])}
    categories = {category.get("id"): category for category in document.get("categories", [])}

    def instance(annotation: Metadata) -> ShapeItem | str:
        segmentation = annotation.get("segmentation")
        if not segmentation or segmentation == [[]]:
            return "it has no segmentation; a bounding box or key points are not an outline"
        if isinstance(segmentation, dict):
            rings = _trace_runs(segmentation, options)
            if not rings:
                return "its mask is empty"
        else:
            polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
            rings = with_area(_polygon(values) for values in polygons if values)
        category = categories.get(annotation.get("category_id"), {})
        facts = {name: annotation.get(name) for name in KEPT_FIELDS} | {
            "category": category.get("name"),
            "supercategory": category.get("supercategory"),
            "image": pictures.get(annotation.get("image_id"), {}).get("file_name"),
        }
        metadata = {name: value for name, value in facts.items() if value is not None}
        return ShapeItem(rings, metadata=metadata, y_axis="down")

    for annotation in document["annotations"]:
        id = annotation.get("id") if isinstance(annotation, dict) else None
        yield parse_item(id, instance, annotation)


def _polygon(values: list[float]) -> Points:
    coordinates = np.array(values, np.float64)
    if coordinates.size % 2:
        raise ShapeError("its polygon has an odd number of coordinates")
    return as_points(coordinates.reshape(-1, 2))


def _trace_runs(segmentation: Metadata, options: ReadOptions) -> list[Points]:
    """Runs go down the columns, starting with the ground."""
    (height, width), counts = segmentation["size"], segmentation["counts"]
    check_size(height, width)
    counts = _decompress(counts) if isinstance(counts, str) else counts
    if sum(counts) != height * width or min(counts) < 0:
        raise ShapeError("its run lengths do not add up to the size of its picture")
    if len(counts) < 2:
        return []
    # Only the columns that the object spans are unpacked.
    empty, counts = counts[0] // height, [counts[0] % height, *counts[1 : len(counts) // 2 * 2]]
    counts.append(-sum(counts) % height)
    columns = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(-1, height)
    rings = trace_region(columns, options.min_area) if columns.size else []
    # COCO's polygons count from a pixel's corner, not from its centre.
    return [ring[:, ::-1] + (empty + 0.5, 0.5) for ring in rings]


def _decompress(text: str) -> list[int]:
    """COCO's counts in five bits a character, each after the third as a change from two before.

    pycocotools decodes them only into a mask, and leaves part of that unset if they stop short.
    """
    if not re.fullmatch(f"(?:{COMPRESSED_COUNT})++", text):
        raise ShapeError("its compressed run lengths are damaged")
    counts: list[int] = []
    for word in re.findall(COMPRESSED_COUNT, text):
        digits = [(ord(character) - ord("0")) % 32 for character in word]
        value = sum(digit << 5 * place for place, digit in enumerate(digits))
        if digits[-1] >= 16:
            value -= 1 << 5 * len(digits)
        counts.append(value + (counts[-2] if len(counts) > 2 else 0))
    return counts
