"""Picture files: photos, scans, masks and label images."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from shapekin._errors import ShapeError
from shapekin.readers._silhouette import check_size, find_objects
from shapekin.readers._source import Found, Items, Options

# The largest object must hold this share of the foreground for a picture to be one shape.
DOMINANT = 0.6


def read(path: Path, options: Options) -> Items:
    for found in find_objects(decode(path), options.background, options.min_area):
        yield Found(found.rings, y_axis="down")


def read_one(path: Path, options: Options) -> Items:
    objects = find_objects(decode(path), options.background, options.min_area)
    areas = [found.area for found in objects]
    if max(areas) < DOMINANT * sum(areas):
        raise ShapeError(
            f"it holds {len(objects)} objects, and one shape was expected. "
            "Use shapekin.read() to get them all"
        )
    yield Found([ring for found in objects for ring in found.rings], y_axis="down")


def decode(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        check_size(image.height, image.width)
        ImageOps.exif_transpose(image, in_place=True)
        if image.has_transparency_data:
            return np.asarray(image.convert("RGBA"))
        if image.mode == "1":
            return np.asarray(image.convert("L"))
        if image.mode in ("CMYK", "P"):
            return np.asarray(image.convert("RGB"))
        return np.asarray(image)
