"""Which module reads each kind of file, and which libraries it needs."""

from shapekin._io.support.folders import PICTURE_SUFFIXES

# The module in `shapekin._io` that reads each suffix. It is imported when such a file is first met.
PICTURE_READER = "formats.picture"
READERS = {
    **dict.fromkeys(PICTURE_SUFFIXES, PICTURE_READER),
    **dict.fromkeys((".geojson", ".geojsonl", ".geojsons", ".json"), "dispatch.json_file"),
    **dict.fromkeys((".gpkg", ".shp"), "formats.gis"),
    **dict.fromkeys((".kml", ".kmz"), "formats.kml"),
    **dict.fromkeys((".npy", ".npz"), "formats.numpy_arrays"),
    **dict.fromkeys((".svg", ".svgz"), "formats.svg.reader"),
    **dict.fromkeys((".tab", ".tsv", ".xy"), "formats.table.reader"),
    ".csv": "dispatch.csv_file",
    ".dxf": "formats.dxf.reader",
    ".roi": "formats.imagej.reader",
    ".tps": "formats.tps",
    ".txt": "dispatch.text_file",
    ".wkt": "formats.wkt",
    ".xml": "formats.cvat",
    ".zip": "dispatch.zip_file",
}

# The module whose `write` makes each suffix.
WRITERS = {
    ".csv": "formats.table.writer",
    ".dxf": "formats.dxf.writer",
    ".geojson": "formats.geojson",
    ".svg": "formats.svg.writer",
    ".tps": "formats.tps",
    ".zip": "formats.imagej.writer",
}

# What to install for each optional library that a reader or writer may find missing.
EXTRAS = {"ezdxf": "ezdxf", "pyogrio": "pyogrio pyproj", "pyproj": "pyproj", "roifile": "roifile"}


def missing_library(error: ModuleNotFoundError) -> str | None:
    """The end of a sentence that says what to install, if an optional library is missing."""
    library = str(error.name).split(".")[0]
    if library not in EXTRAS:
        return None
    return f"needs {library}. Install it with: pip install {EXTRAS[library]}"
