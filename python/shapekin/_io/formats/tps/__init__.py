"""TPS files, as tpsDig writes them: one shape for each specimen."""

from shapekin._io.formats.tps.reader import read
from shapekin._io.formats.tps.writer import write

__all__ = ["read", "write"]
