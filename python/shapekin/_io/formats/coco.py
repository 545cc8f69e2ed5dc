"""COCO annotations, or a model's results: one shape for each annotation.

A shape is the mask that `annToMask` of pycocotools makes: the union of the annotation's polygons
within its picture, or the pixels of its run lengths.
"""

from itertools import chain
from typing import Any

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Integers, Points
from shapekin._io.support.annotations import (
    SimpleRing,
    region_item,
    rings_item,
    simple_rings,
    stated_size,
)
from shapekin._io.support.documents import (
    JsonObject,
    as_numbers,
    as_object,
    as_pairs,
    first_record,
    list_at,
    objects_at,
    text_at,
)
from shapekin._io.support.items import Items, ShapeItem, parse_item
from shapekin._io.support.masks import trace_run_lengths
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.regions import Polygon

KEPT_FIELDS = ("id", "image_id", "category_id", "iscrowd", "score", "attributes")

# The annotations whose polygons are checked together. With fewer, the time goes into calling NumPy
# and Shapely; more only hold more memory.
BATCH_SIZE = 1000

# In compressed run lengths, each character from "0" on is a digit of five bits, lowest digit first.
# A sixth bit says that another digit follows, and the top bit of the last digit is the sign.
DIGIT_BITS = 5
MORE_FOLLOWS = 1 << DIGIT_BITS
SIGN = MORE_FOLLOWS >> 1
# This many digits hold any 32-bit length.
MAX_DIGITS = 7


def recognises(document: object) -> bool:
    if isinstance(document, dict) and isinstance(document.get("annotations"), list):
        return True
    first = first_record(document)
    return isinstance(first, dict) and (
        "segmentation" in first or first.keys() >= {"image_id", "bbox"}
    )


def picture_names(document: Any) -> list[str]:
    return [text_at(image, "file_name") for image in objects_at(_as_dataset(document), "images")]


def read_document(document: Any, options: ReadOptions) -> Items:
    dataset = _as_dataset(document)
    pictures = {text_at(image, "id"): image for image in objects_at(dataset, "images")}
    categories = {text_at(entry, "id"): entry for entry in objects_at(dataset, "categories")}

    def instance(value: object, simple: SimpleRing | None) -> ShapeItem | str:
        annotation = as_object(value, "an annotation")
        segmentation = annotation.get("segmentation")
        if not segmentation or segmentation == [[]]:
            return _why_no_outline(annotation)
        picture = pictures.get(text_at(annotation, "image_id"), {})
        category = categories.get(text_at(annotation, "category_id"), {})
        facts = {name: annotation.get(name) for name in KEPT_FIELDS}
        facts["category"] = category.get("name")
        facts["supercategory"] = category.get("supercategory")
        facts["image"] = picture.get("file_name")
        if isinstance(segmentation, dict):
            return rings_item(_trace(segmentation, options), facts)
        size = stated_size(picture.get("width"), picture.get("height"))
        if simple and (size is None or size.holds(*simple.box)):
            return rings_item([simple.points], facts)
        return region_item(_polygons(list_at(annotation, "segmentation"), options), facts, size)

    annotations = list_at(dataset, "annotations")
    for start in range(0, len(annotations), BATCH_SIZE):
        batch = annotations[start : start + BATCH_SIZE]
        outlines = _simple_outlines(batch)
        for position, annotation in enumerate(batch):
            id = annotation.get("id") if isinstance(annotation, dict) else None
            yield parse_item(id, instance, annotation, outlines.get(position))


def _as_dataset(document: Any) -> JsonObject:
    """A model's results are only a list of annotations, or a single one."""
    if isinstance(document, list):
        return {"annotations": document}
    return document if "annotations" in document else {"annotations": [document]}


def _simple_outlines(annotations: list[Any]) -> dict[int, SimpleRing]:
    """By position, the annotations that are one polygon and need no repair, as nine in ten are."""
    polygons = {}
    for position, annotation in enumerate(annotations):
        match annotation:
            case {"segmentation": [list(numbers)]} if len(numbers) >= 6 and len(numbers) % 2 == 0:
                polygons[position] = numbers
    try:
        coordinates = as_numbers(list(chain.from_iterable(polygons.values())), "a polygon")
    except ShapeError:
        return {}  # Taken one at a time, the annotations show which of them is broken.
    if not polygons or coordinates.ndim != 1:
        return {}
    counts = np.array([len(numbers) // 2 for numbers in polygons.values()])
    rings = zip(polygons, simple_rings(coordinates.reshape(-1, 2), counts), strict=True)
    return {position: ring for position, ring in rings if ring}


def _why_no_outline(annotation: JsonObject) -> str:
    if "segments_info" in annotation:
        return "it is panoptic, so its outlines are in a label image. Read that picture"
    if "segmentations" in annotation:
        return "it is a track through a video, which is not read from COCO files"
    return "it has no segmentation; a bounding box or key points are not an outline"


def _polygons(segmentation: list[Any], options: ReadOptions) -> list[Polygon]:
    """COCO has a list of pieces. Some converters write the numbers or pairs of a single piece."""
    is_numbers = not isinstance(segmentation[0], list | dict)
    is_pairs = all(isinstance(piece, list) and len(piece) == 2 for piece in segmentation)
    if is_numbers or is_pairs:
        segmentation = [segmentation]
    return [
        _trace(piece, options) if isinstance(piece, dict) else [as_pairs(piece, "its polygon")]
        for piece in segmentation
    ]


def _trace(runs: JsonObject, options: ReadOptions) -> list[Points]:
    size = as_numbers(runs.get("size"), "'size'")
    if size.shape != (2,):
        raise ShapeError("the 'size' of its mask is not a height and a width")
    height, width = size.tolist()
    counts = runs.get("counts")
    lengths = _decompress(counts) if isinstance(counts, str) else as_numbers(counts, "'counts'")
    # COCO's runs go down the columns, so they are the rows of the transposed mask.
    return [ring[:, ::-1] for ring in trace_run_lengths(lengths, width, height, options)]


def _decompress(text: str) -> Integers:
    """The run lengths. From the fourth on, each is written as its change from two runs before.

    pycocotools decodes them only into a whole mask, and leaves part of that unset if they stop
    short.
    """
    damaged = ShapeError("its compressed run lengths are damaged")
    if not (text and text.isascii()):
        raise damaged
    # A character before "0" wraps around to a large code.
    codes = np.frombuffer(text.encode(), np.uint8) - np.uint8(ord("0"))
    if codes.max() >= 2 * MORE_FOLLOWS or codes[-1] & MORE_FOLLOWS:
        raise damaged
    last_digits = np.flatnonzero(codes < MORE_FOLLOWS)
    first_digits = np.concatenate([[0], last_digits[:-1] + 1])
    digit_counts = last_digits - first_digits + 1
    if digit_counts.max() > MAX_DIGITS:
        raise damaged
    places = np.arange(len(codes)) - np.repeat(first_digits, digit_counts)
    digits = (codes % MORE_FOLLOWS).astype(np.int64)
    lengths: Integers = np.add.reduceat(digits << DIGIT_BITS * places, first_digits)
    lengths -= (codes[last_digits] >= SIGN).astype(np.int64) << DIGIT_BITS * digit_counts
    lengths[1::2] = np.cumsum(lengths[1::2])
    lengths[2::2] = np.cumsum(lengths[2::2])
    return lengths
