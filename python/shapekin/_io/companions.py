"""The files that belong with a Shapefile."""

from pathlib import Path

SHAPEFILE_PARTS = (".cpg", ".dbf", ".prj", ".qix", ".sbn", ".sbx", ".shx")


def is_part_of_shapefile(path: Path) -> bool:
    return path.suffix.lower() in SHAPEFILE_PARTS and any(
        path.with_suffix(suffix).is_file() for suffix in (".shp", ".SHP")
    )
