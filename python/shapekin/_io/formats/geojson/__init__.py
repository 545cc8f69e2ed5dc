"""GeoJSON: one shape for each feature."""

from shapekin._io.formats.geojson.reader import read_document
from shapekin._io.formats.geojson.writer import write

__all__ = ["read_document", "write"]
