"""Picture files: photos, scans, masks and label images."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Mention, Message, Option, Remedy
from shapekin._base.types import Metadata
from shapekin._io.support.items import (
    LEFT_OUT_ID,
    BrokenItem,
    ForeignFileError,
    Items,
    OtherItem,
    ShapeItem,
)
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.pages import Page
from shapekin._render.text import counted
from shapekin._tracing.contrast import Silhouette, Trace
from shapekin._tracing.labels import holds_labels, is_photo, trace_labels
from shapekin._tracing.silhouettes import find_objects

# Where one shape is expected, the largest object must hold this share of all objects' area. A lower
# share takes a plate of specimens for one, and a higher one refuses a leaf beside its scale.
DOMINANT_SHARE = 0.6

# Beside an object that holds this share of all objects' area, a scrap within HAIRLINE_PIXELS has
# broken off it, as a stalk does. A lower share or a wider gap joins objects that only lie close,
# and a higher share or a narrower gap makes a shape of the stalk.
SOLITARY_SHARE = 0.95
HAIRLINE_PIXELS = 4.0


def read(path: Path, options: ReadOptions, one: bool = False) -> Items:
    # This import is put off so that an array is read without loading Pillow.
    from shapekin._io.support.images import read_pages

    return page_items(read_pages(path, indices=bool(options.labels)), options, one)


def read_one(path: Path, options: ReadOptions) -> Items:
    return read(path, options, one=True)


def page_items(pages: Iterator[Page], options: ReadOptions, one: bool = False) -> Items:
    """The items of a picture, or of a stack of them. `one` says that one shape is expected."""
    first_pages = list(islice(pages, 2))
    if len(first_pages) == 1:
        yield from _read_page(first_pages[0], options, one)
        return
    for number, page in enumerate(chain(first_pages, pages), 1):
        name = f"page{number}"
        if _is_blank(page.pixels):
            yield OtherItem(name, "the page is blank")
            continue
        try:
            items = _read_page(page, options, one)
        except ForeignFileError as error:
            yield OtherItem(name, error.message)
            continue
        except ShapeError as error:
            yield BrokenItem(name, error.message)
            continue
        for position, item in enumerate(items, 1):
            if isinstance(item, ShapeItem):
                item.id = f"{name}.{item.id or position}"
                item.metadata["page"] = number
                yield item
            else:
                yield item._replace(id=f"{name}.{item.id}")


def _is_blank(pixels: np.ndarray) -> bool:
    return bool(not pixels.any() if pixels.dtype == bool else (pixels == pixels[0, 0]).all())


def _read_page(page: Page, options: ReadOptions, one: bool) -> list[ShapeItem | OtherItem]:
    if options.labels:
        shapes, trace = _read_labels(page, options)
    else:
        _check_is_not_labels(page, options)
        trace = find_objects(page.pixels, options.tracing())
        groups = [trace.objects] if options.one_shape else _group(trace.objects, one)
        shapes = [_shape_item(group, page) for group in groups]
    reason = _describe_left_out(trace)
    return [*shapes, OtherItem(LEFT_OUT_ID, reason)] if reason else [*shapes]


def _read_labels(page: Page, options: ReadOptions) -> tuple[list[ShapeItem], Trace]:
    # A folder of label images often holds their photos too, so those are passed over.
    if page.is_lossy:
        raise ForeignFileError(
            "it is a JPEG, which blurs the values of a label image. Save labels as PNG or TIFF"
        )
    if is_photo(page.pixels):
        raise ForeignFileError(
            "it is a photo, and not a label image. Trace it without ", Option("labels", True)
        )
    merge = options.one_shape and not options.largest
    regions, left_out = trace_labels(page.pixels, options.tracing(), merge)
    if not regions:
        raise ShapeError("the label image is blank")
    shapes = []
    for label, objects in regions.items():
        shape = _shape_item(objects, page)
        if not merge:
            shape.id = str(label)
            shape.metadata = {"label": label} | shape.metadata
        shapes.append(shape)
    return shapes, left_out


def _check_is_not_labels(page: Page, options: ReadOptions) -> None:
    if options.labels is not None or options.threshold is not None or page.is_lossy:
        return
    if holds_labels(page.pixels if page.indices is None else page.indices):
        raise ShapeError(
            "it is a label image. Use ",
            Option("labels", True, function="read"),
            " for one shape per label, or ",
            Option("labels", False),
            " to treat it as a picture",
        )


def _shape_item(objects: list[Silhouette], page: Page) -> ShapeItem:
    rings = [ring for found in objects for ring in found.rings]
    metadata: Metadata = {"touches_border": any(found.touches_border for found in objects)}
    if page.aspect != 1:
        rings = [ring * (1, page.aspect) for ring in rings]
        metadata["pixel_aspect"] = page.aspect
    if page.pixel_size:
        metadata["pixel_size"] = page.pixel_size.width
        metadata["pixel_unit"] = page.pixel_size.unit
    return ShapeItem(rings, metadata=metadata, y_axis="down")


def _describe_left_out(trace: Trace) -> Message | None:
    """One line for all that the trace left out, with the option that keeps it."""
    dust = [
        phrase
        for count, phrase in (
            (trace.specks, f"{counted(trace.specks, 'speck')} of dust"),
            (trace.pinholes, counted(trace.pinholes, "pinhole")),
            (trace.border_strips, f"{counted(trace.border_strips, 'strip')} along the border"),
        )
        if count
    ]
    parts: list[str | Mention] = []
    if dust:
        parts += [f"{', '.join(dust)}, which ", Option("min_area", 0), " keeps"]
    if trace.smaller_objects:
        smaller = counted(trace.smaller_objects, "smaller object")
        parts += ["; " if dust else "", f"{smaller}, because of ", Option("largest", True)]
    return Message(*parts) if parts else None


def _group(objects: list[Silhouette], one: bool) -> list[list[Silhouette]]:
    """The pieces of each shape."""
    if len(objects) == 1:
        return [objects]
    largest = max(objects, key=lambda found: found.area)
    share = largest.area / sum(found.area for found in objects)
    if one:
        if share < DOMINANT_SHARE:
            raise ShapeError(
                f"it holds {len(objects)} objects, and one shape was expected. ",
                Remedy.READ_EVERY_SHAPE,
                ", or choose with ",
                Option("largest", True, function="read"),
                " or ",
                Option("one_shape", True),
            )
        return [objects]
    if share < SOLITARY_SHARE:
        return [[found] for found in objects]

    from scipy.spatial import KDTree

    outline = KDTree(largest.rings[0])
    main_group: list[Silhouette] = []
    groups = []
    for found in objects:
        gap = np.min(outline.query(found.rings[0], distance_upper_bound=HAIRLINE_PIXELS)[0])
        if gap > HAIRLINE_PIXELS:
            groups.append([found])
            continue
        if not main_group:
            groups.append(main_group)
        main_group.append(found)
    return groups
