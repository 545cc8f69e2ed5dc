"""Zip files: ImageJ's RoiSet.zip, or Shapefiles as they are downloaded."""

from pathlib import Path
from zipfile import ZipFile

from shapekin._io.support.folders import is_litter
from shapekin._io.support.items import ForeignFileError, Items, ReadOptions


def read(path: Path, options: ReadOptions) -> Items:
    with ZipFile(path) as archive:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not any(map(is_litter, name.split("/")))
        ]
        if any(name.lower().endswith(".roi") for name in names):
            from shapekin._io.formats import imagej

            yield from imagej.read_archive(archive, names, options)
        elif shapefiles := [name for name in names if name.lower().endswith(".shp")]:
            from shapekin._io.formats import gis

            yield from gis.read_archive(archive, shapefiles, options)
        else:
            raise ForeignFileError("it holds no ImageJ regions or Shapefiles. Unpack it first")
