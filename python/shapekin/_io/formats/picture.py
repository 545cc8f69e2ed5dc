"""Picture files: photos, scans, masks and label images."""

from itertools import chain, islice
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option, Remedy
from shapekin._io.support.images import Page, read_pages
from shapekin._io.support.items import BrokenItem, Items, OtherItem, ReadOptions, ShapeItem
from shapekin._tracing.labels import holds_labels, trace_labels
from shapekin._tracing.silhouettes import Silhouette, find_objects

# The largest object must hold this share of the foreground for a picture to be one shape.
DOMINANT = 0.6

# Beside an object that holds this share of the foreground, a scrap within HAIRLINE pixels has
# broken off it, as a stalk does. Lower or wider joins objects that only lie close.
SOLITARY = 0.95
HAIRLINE = 4.0

# A sliver on the frame that reaches less than this share into the picture is the scanner's edge.
SCAN_EDGE = 0.02


def read(path: Path, options: ReadOptions, one: bool = False) -> Items:
    pages = read_pages(path, indices=bool(options.labels))
    first = list(islice(pages, 2))
    if len(first) == 1:
        yield from _read_page(first[0], options, one)
        return
    for number, page in enumerate(chain(first, pages), 1):
        if (page.pixels == page.pixels[0, 0]).all():
            yield OtherItem(f"page{number}", "the page is blank")
            continue
        try:
            shapes = _read_page(page, options, one)
        except ShapeError as error:
            yield BrokenItem(f"page{number}", error.message)
            continue
        for position, found in enumerate(shapes, 1):
            found.id = f"page{number}.{found.id or position}"
            found.metadata["page"] = number
            yield found


def read_one(path: Path, options: ReadOptions) -> Items:
    return read(path, options, one=True)


def _read_page(page: Page, options: ReadOptions, one: bool) -> list[ShapeItem]:
    if options.labels:
        if page.is_lossy:
            raise ShapeError("JPEG blurs the values of a label image. Save it as PNG or TIFF")
        shapes = [
            ShapeItem(rings, id=str(label), metadata={"label": label}, y_axis="down")
            for label, rings in trace_labels(page.pixels, options.min_area)
        ]
        if not shapes:
            raise ShapeError("the label image is blank")
        return shapes
    values = page.pixels if page.indices is None else page.indices
    if options.labels is None and not page.is_lossy and holds_labels(values):
        raise ShapeError(
            "it is a label image. Use ",
            Option("labels", True, function="read"),
            " for one shape per label, or ",
            Option("labels", False),
            " to treat it as a picture",
        )
    objects = find_objects(page.pixels, options.background, options.min_area)
    if len(objects) > 1:
        objects = [piece for piece in objects if not _is_scan_edge(piece, page)] or objects
    groups = [objects] if len(objects) == 1 else _group(objects, one)
    return [
        ShapeItem([ring for piece in group for ring in piece.rings], y_axis="down")
        for group in groups
    ]


def _is_scan_edge(piece: Silhouette, page: Page) -> bool:
    size, outline = np.array(page.pixels.shape[1::-1]), piece.rings[0] + 0.5
    depths = np.r_[outline.max(axis=0) / size, 1 - outline.min(axis=0) / size]
    touches = np.r_[outline.min(axis=0), size - outline.max(axis=0)] < 1
    return bool((touches & (depths < SCAN_EDGE)).any())


def _group(objects: list[Silhouette], one: bool) -> list[list[Silhouette]]:
    """The pieces of each shape."""
    largest = max(objects, key=lambda piece: piece.area)
    share = largest.area / sum(piece.area for piece in objects)
    if one:
        if share < DOMINANT:
            raise ShapeError(
                f"it holds {len(objects)} objects, and one shape was expected. ",
                Remedy.READ_EVERY_SHAPE,
            )
        return [objects]
    if share < SOLITARY:
        return [[piece] for piece in objects]

    from scipy.spatial import KDTree

    outline = KDTree(largest.rings[0])
    whole: list[Silhouette] = []
    groups = []
    for piece in objects:
        gap = np.min(outline.query(piece.rings[0], distance_upper_bound=HAIRLINE)[0])
        if gap > HAIRLINE:
            groups.append([piece])
        else:
            groups += [] if whole else [whole]
            whole.append(piece)
    return groups
