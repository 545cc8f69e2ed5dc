"""Zip files: ImageJ's RoiSet.zip, or Shapefiles as they are downloaded."""

from pathlib import Path
from zipfile import ZipFile

from shapekin.readers._folder import is_litter
from shapekin.readers._source import ForeignFileError, Items, Options


def read(path: Path, options: Options) -> Items:
    with ZipFile(path) as archive:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not any(map(is_litter, name.split("/")))
        ]
        if any(name.lower().endswith(".roi") for name in names):
            from shapekin.readers import imagej

            yield from imagej.read_archive(archive, names, options)
        elif shapefiles := [name for name in names if name.lower().endswith(".shp")]:
            from shapekin.readers import gis

            yield from gis.read_archive(archive, shapefiles, options)
        else:
            raise ForeignFileError("it holds no ImageJ regions or Shapefiles. Unpack it first")
