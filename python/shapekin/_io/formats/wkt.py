"""Files of well-known text (WKT): one shape for each geometry."""

import re
from pathlib import Path

from shapekin._io.support.items import ForeignFileError, Items
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text
from shapekin._io.support.wkt import read_lines

# The same suffix is used for the description of a coordinate system, as in `GEOGCS["WGS 84", ...`.
COORDINATE_SYSTEM = re.compile(r"\s*[A-Z_]+\[")


def read(path: Path, options: ReadOptions) -> Items:
    text = read_text(path, options, per_point=",")
    if COORDINATE_SYSTEM.match(text):
        raise ForeignFileError("it describes a coordinate system, and holds no geometry")
    return read_lines(text, options)
