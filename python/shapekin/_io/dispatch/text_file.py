"""Files ending in .txt, told apart by what they hold."""

from pathlib import Path

from shapekin._io.formats import cellpose
from shapekin._io.formats.table.reader import read_table
from shapekin._io.formats.yolo.dataset import CLASS_LIST_NAMES
from shapekin._io.formats.yolo.lines import is_yolo
from shapekin._io.formats.yolo.reader import read_labels
from shapekin._io.support.items import ForeignFileError, Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text


def read(path: Path, options: ReadOptions) -> Items:
    if path.name in CLASS_LIST_NAMES:
        raise ForeignFileError("it holds the names of YOLO's classes")
    text = read_text(path, options)
    if cellpose.recognises(path, text):
        yield from cellpose.read_lines(text, options)
    elif is_yolo(path, text):
        yield from read_labels(path, text, options)
    # YOLO gives a picture without objects an empty file, which is no broken table.
    elif text.strip():
        yield from read_table(text, options)
