"""Zip files: ImageJ's RoiSet.zip, and CVAT's exports and Shapefiles as they are downloaded."""

from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from shapekin._io.formats import cvat
from shapekin._io.support.archives import check_unpacked_size, read_member, users_members
from shapekin._io.support.items import ForeignFileError, Items, library_errors
from shapekin._io.support.options import ReadOptions


def read(path: Path, options: ReadOptions) -> Items:
    with library_errors("it is not a zip file, or is damaged"):
        archive = ZipFile(path)
    with archive:
        members = users_members(archive)
        names = [member.filename for member in members]
        # These two readers need optional libraries, so each is imported only for its own files.
        if any(name.lower().endswith(".roi") for name in names):
            from shapekin._io.formats.imagej import reader as imagej

            yield from imagej.read_archive(archive, members, options)
        elif shapefiles := [name for name in names if name.lower().endswith(".shp")]:
            from shapekin._io.formats import gis

            yield from gis.read_archive(archive, shapefiles, options)
        elif exports := [member for member in members if _is_cvat_export(member.filename)]:
            yield from _read_cvat(archive, exports, options)
        elif names:
            raise ForeignFileError(
                "it holds no ImageJ regions, CVAT annotations or Shapefiles. Unpack it first"
            )


def _is_cvat_export(name: str) -> bool:
    return PurePosixPath(name).name == cvat.EXPORTED_NAME


def _read_cvat(archive: ZipFile, exports: list[ZipInfo], options: ReadOptions) -> Items:
    check_unpacked_size(exports)
    for member in exports:
        cvat.check_prolog(read_member(archive, member, cvat.PROLOG_BYTES))
        yield from cvat.read_root(cvat.parse(read_member(archive, member)), options)
