"""Files that belong with another: the picture that labels describe."""

import os
from pathlib import Path

from shapekin._base.errors import ShapeError
from shapekin._io.support.folders import with_folder_renamed
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text


def annotations_of(picture: Path, root: Path, options: ReadOptions) -> Path | None:
    """The LabelMe or YOLO file under `root` that holds this picture's shapes."""
    from shapekin._io.formats.yolo import is_yolo

    stem = str(picture).removesuffix(picture.suffix)
    candidates = [f"{stem}.json", f"{stem}.txt"]
    candidates += [
        str(path.with_suffix(".txt")) for path in with_folder_renamed(picture, "images", "labels")
    ]
    for path in map(Path, filter(os.path.isfile, candidates)):
        try:
            text = read_text(path, options) if path.is_relative_to(root) else ""
        except (OSError, ShapeError):
            continue  # reported when its own turn comes
        if path.suffix == ".json":
            if '"shapes"' in text and '"imagePath"' in text:
                return path
        elif is_yolo(text) or ("labels" in path.parts and path.stat().st_size == 0):
            return path
    return None
