"""Files ending in .csv: a table, or the export of the VGG Image Annotator (VIA)."""

from pathlib import Path

from shapekin._io.formats import via
from shapekin._io.formats.table import reader as table
from shapekin._io.support.items import Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text

# VIA's header is looked for in this many bytes. Fewer leave no room for a title above it; more
# only slow the reading of small tables.
HEADER_BYTES = 4096


def read(path: Path, options: ReadOptions) -> Items:
    if _is_via(path, options):
        return via.read_csv(read_text(path, options), options)
    return table.read(path, options)


def picture_names(path: Path, options: ReadOptions) -> list[str]:
    """The pictures that the file annotates, as it names them."""
    return via.csv_picture_names(read_text(path, options)) if _is_via(path, options) else []


def _is_via(path: Path, options: ReadOptions) -> bool:
    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
    return via.is_csv(start.decode(options.encoding, errors="replace"))
