"""The files that belong to a Shapefile, and are not read or reported on their own."""

from pathlib import Path

# Attributes, encodings, coordinate systems, indexes, and metadata and styles of ArcGIS and QGIS.
PART_SUFFIXES = (
    *(".aih", ".ain", ".atx", ".cpg", ".cst", ".dbf", ".fbn", ".fbx", ".fix", ".ixs", ".mxs"),
    *(".prj", ".qix", ".qmd", ".qml", ".qpj", ".sbn", ".sbx", ".shx", ".shp.xml"),
)


def is_part_of_shapefile(path: Path) -> bool:
    name = path.name.lower()
    if not name.endswith(PART_SUFFIXES):
        return False
    suffix = next(suffix for suffix in PART_SUFFIXES if name.endswith(suffix))
    stem = path.name[: -len(suffix)]
    return any(path.with_name(stem + main).is_file() for main in (".shp", ".SHP"))
