"""Files that belong with another: a Shapefile's parts, and the picture that labels describe."""

import os
from pathlib import Path

from shapekin._errors import ShapeError
from shapekin.readers._source import Options, read_text

PICTURE_SUFFIXES = [".jpg", ".png", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"]
PICTURE_SUFFIXES += [".jfif", ".jp2", ".pbm", ".pgm", ".pnm", ".ppm"]
SHAPEFILE_PARTS = (".cpg", ".dbf", ".prj", ".qix", ".sbn", ".sbx", ".shx")


def is_part_of_shapefile(path: Path) -> bool:
    return path.suffix.lower() in SHAPEFILE_PARTS and any(
        path.with_suffix(suffix).is_file() for suffix in (".shp", ".SHP")
    )


def picture_of_labels(labels: Path) -> Path | None:
    """The picture of the same name, beside a YOLO file or at the same place under images/."""
    for place in (labels, *_moved(labels, "labels", "images")):
        for suffix in (*PICTURE_SUFFIXES, *map(str.upper, PICTURE_SUFFIXES)):
            if place.with_suffix(suffix).is_file():
                return place.with_suffix(suffix)
    return None


def annotations_of(picture: Path, root: Path, options: Options) -> Path | None:
    """The LabelMe or YOLO file under `root` that holds this picture's shapes."""
    from shapekin.readers.yolo import is_yolo

    stem = str(picture).removesuffix(picture.suffix)
    candidates = [f"{stem}.json", f"{stem}.txt"]
    candidates += [str(path.with_suffix(".txt")) for path in _moved(picture, "images", "labels")]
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


def _moved(path: Path, old: str, new: str) -> list[Path]:
    """The path with its last folder named `old` renamed, if it has one."""
    before, found, after = str(path).rpartition(f"{os.sep}{old}{os.sep}")
    return [Path(before + os.sep, new, after)] if found else []
