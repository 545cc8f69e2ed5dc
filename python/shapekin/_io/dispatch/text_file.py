"""Files ending in .txt, told apart by what they hold."""

from pathlib import Path

from shapekin._io.formats import yolo
from shapekin._io.formats.table.reader import read_table
from shapekin._io.support.items import Items, ReadOptions, read_text


def read(path: Path, options: ReadOptions) -> Items:
    text = read_text(path, options)
    if yolo.is_yolo(text):
        yield from yolo.read_text_file(path, text, options)
    elif text.strip():  # YOLO gives a picture without objects an empty file
        yield from read_table(text, options)
