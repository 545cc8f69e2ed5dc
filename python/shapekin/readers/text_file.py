"""Files ending in .txt, told apart by what they hold."""

from pathlib import Path

from shapekin.readers import table, yolo
from shapekin.readers._source import Items, Options, read_text


def read(path: Path, options: Options) -> Items:
    text = read_text(path, options)
    if yolo.is_yolo(text):
        yield from yolo.read_text_file(path, text, options)
    elif text.strip():  # YOLO gives a picture without objects an empty file
        yield from table.read_table(text, options)
