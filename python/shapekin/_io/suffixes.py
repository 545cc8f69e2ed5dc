"""Which module reads each kind of file, and which libraries it needs."""

from shapekin._io.support.folders import PICTURE_SUFFIXES

# The module in `shapekin._io` that reads each suffix. It is imported when such a file is first met.
PICTURE_READER = "formats.picture"
READERS = {
    **dict.fromkeys(PICTURE_SUFFIXES, PICTURE_READER),
    **dict.fromkeys((".csv", ".tab", ".tsv", ".xy"), "formats.table.reader"),
    **dict.fromkeys((".geojson", ".geojsonl", ".geojsons", ".json"), "dispatch.json_file"),
    **dict.fromkeys((".gpkg", ".shp"), "formats.gis"),
    **dict.fromkeys((".svg", ".svgz"), "formats.svg.reader"),
    ".dxf": "formats.dxf.reader",
    ".roi": "formats.imagej",
    ".tps": "formats.tps",
    ".txt": "dispatch.text_file",
    ".zip": "dispatch.zip_file",
}

# What to install for each optional library that a reader may find missing.
EXTRAS = {
    "ezdxf": "ezdxf shapely",
    "pyogrio": "pyogrio pyproj shapely",
    "pyproj": "pyproj",
    "roifile": "roifile",
    "shapely": "shapely",
}
