"""The pictures of a folder that annotations describe, and that are therefore not traced.

An annotated picture is as a rule a photograph of a scene. Tracing it would fail, or would add
outlines that nobody drew to those that somebody did.
"""

import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from shapekin._base.errors import ShapeError
from shapekin._io.support.folders import files_in, nearest_folder, walk, with_folder_renamed
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import read_text

# The files that name the pictures which they annotate.
NAMING_SUFFIXES = (".json", ".xml", ".csv")
# The subfolder in which a data set keeps such files, if they are not beside or above the pictures.
ANNOTATIONS_FOLDER = "annotations"


class AnnotatedPictures:
    """Finds the annotations of the pictures under `root`, during one reading of that folder.

    Only the files under `root` that pass `include` count, since only their shapes are read. Each
    folder is searched once. The formats are imported only when a file may be theirs, so that a
    folder of nothing but pictures does not wait for them.
    """

    def __init__(
        self, root: Path, options: ReadOptions, include: Callable[[Path], bool] | None
    ) -> None:
        self._root = root
        self._options = options
        self._include = include
        self._lock = threading.Lock()
        # For each folder: the annotation file in it that names each picture.
        self._annotations_by_picture: dict[Path, dict[str, Path]] = {}
        # For each folder of pictures: whether it is part of a YOLO data set.
        self._is_yolo_folder: dict[Path, bool] = {}

    def why_not_traced(self, picture: Path) -> str | None:
        if annotations := self._own_file(picture) or self._naming_file(picture):
            return f"its shapes are read from {annotations.name}"
        with self._lock:
            if picture.parent not in self._is_yolo_folder:
                self._is_yolo_folder[picture.parent] = self._is_in_yolo_set(picture)
        if self._is_yolo_folder[picture.parent]:
            return "it has no labels, which in a YOLO data set means that it shows no object"
        return None

    def _counts(self, path: Path) -> bool:
        if not (path.is_file() and path.is_relative_to(self._root)):
            return False
        return self._include is None or self._include(path)

    def _own_file(self, picture: Path) -> Path | None:
        """The LabelMe, YOLO or Cellpose file that is named after the picture."""
        labelme = picture.with_suffix(".json")
        if self._counts(labelme):
            text = self._text(labelme)
            if '"shapes"' in text and '"imagePath"' in text:
                return labelme
        beside = picture.with_suffix(".txt")
        below = picture.parent / "labels" / beside.name
        for labels in (with_folder_renamed(beside, "images", "labels"), beside, below):
            if labels and self._counts(labels) and self._is_yolo(labels):
                return labels
        # Cellpose's label image has the same cells again, so it is read only on request.
        stem = picture.stem if self._options.labels else picture.stem.removesuffix("_cp_masks")
        outlines = picture.with_name(f"{stem}_cp_outlines.txt")
        return outlines if self._counts(outlines) else None

    def _naming_file(self, picture: Path) -> Path | None:
        """The nearest COCO, LabelMe, VIA, CVAT or Label Studio file that names the picture."""
        depth = len(picture.parts) - len(self._root.parts)
        for ancestor in picture.parents[:depth]:
            with self._lock:
                if ancestor not in self._annotations_by_picture:
                    self._annotations_by_picture[ancestor] = self._search(ancestor)
            if annotations := self._annotations_by_picture[ancestor].get(picture.name):
                return annotations
        return None

    def _search(self, folder: Path) -> dict[str, Path]:
        paths = files_in(folder, NAMING_SUFFIXES)
        paths += files_in(folder / ANNOTATIONS_FOLDER, NAMING_SUFFIXES)
        found: dict[str, Path] = {}
        for path in filter(self._counts, paths):
            for address in self._picture_names(path):
                # The address is a URL, or a path on the computer where the file was made.
                name = address.replace("\\", "/").rpartition("/")[2]
                found.setdefault(name, path)
                found.setdefault(unquote(name), path)
        return found

    def _picture_names(self, path: Path) -> list[str]:
        from shapekin._io.dispatch import csv_file, json_file
        from shapekin._io.formats import cvat

        suffix = path.suffix.lower()
        try:
            if suffix == ".xml":
                return cvat.picture_names(path)
            if suffix == ".csv":
                return csv_file.picture_names(path, self._options)
            return json_file.picture_names(path, self._options)
        except (OSError, ShapeError):
            return []  # The fault is reported when the file's own turn comes.

    def _is_in_yolo_set(self, picture: Path) -> bool:
        """Whether YOLO's labels lie where the picture's would, or in another split of its set."""
        if images := nearest_folder(picture, "images"):
            folders = [images.with_name("labels")]
            if _is_split(images):
                folders.append(images.parent.parent / "train" / "labels")
            paths = (path for folder in folders if folder.is_dir() for path in walk(folder))
            if any(self._is_label_file(path) for path in paths):
                return True
        # Beside the pictures, labels make a set only together with the list of their classes.
        return picture.with_name("classes.txt").is_file() and any(
            map(self._is_label_file, files_in(picture.parent, (".txt",)))
        )

    def _is_label_file(self, path: Path) -> bool:
        return path.suffix == ".txt" and self._counts(path) and self._is_yolo(path)

    def _is_yolo(self, path: Path) -> bool:
        from shapekin._io.formats.yolo.lines import is_yolo

        # YOLO gives a picture without objects an empty file.
        is_empty = "labels" in path.parts and path.stat().st_size == 0
        return is_empty or is_yolo(path, self._text(path))

    def _text(self, path: Path) -> str:
        try:
            return read_text(path, self._options)
        except (OSError, ShapeError):
            return ""  # The fault is reported when the file's own turn comes.


def _is_split(images: Path) -> bool:
    """Whether a folder of images is that of a split, as in `test/images`."""
    from shapekin._io.formats.yolo.dataset import SPLITS

    return images.parent.name.lower() in SPLITS
