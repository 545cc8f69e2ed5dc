"""The size of a pixel in the specimen, as ImageJ and OME state it in a TIFF file."""

import math
import re
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree

from shapekin._io.support.pages import PixelSize, pixel_aspect

# The unit of OME's sizes where none is stated, and the other ways in which programs spell it.
MICROMETRE = "µm"
MICROMETRE_SPELLINGS = ("um", "micron", "microns", "\N{GREEK SMALL LETTER MU}m")


class Calibration(NamedTuple):
    # ImageJ names a unit, and keeps the number of pixels in that unit as each page's resolution.
    imagej_unit: str | None = None
    ome_size: PixelSize | None = None
    ome_aspect: float = 1.0

    def pixel_shape(
        self, x_resolution: float, y_resolution: float
    ) -> tuple[float, PixelSize | None]:
        """A pixel's height over its width, and its size if that is known.

        A resolution alone gives no size, since most programs write 72 to the inch regardless.
        """
        if self.ome_size:
            return self.ome_aspect, self.ome_size
        aspect = pixel_aspect(x_resolution, y_resolution)
        if self.imagej_unit and x_resolution > 0:
            return aspect, PixelSize(1 / x_resolution, self.imagej_unit)
        return aspect, None


def imagej_calibration(unit: object) -> Calibration:
    if unit in (None, "", "pixel", "pixels"):
        return Calibration()
    # ImageJ writes a letter outside ASCII as Java's escape for it.
    name = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), str(unit))
    return Calibration(imagej_unit=_usual_name(name))


def ome_calibration(description: str) -> Calibration:
    """The calibration in OME-XML. It is empty if the XML states none, or cannot be read."""
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        images = ElementTree.fromstring(description).findall(".//{*}Pixels")
        pixels = images[0].attrib
        width = float(pixels["PhysicalSizeX"])
        height = float(pixels.get("PhysicalSizeY", width))
        unit = pixels.get("PhysicalSizeXUnit", MICROMETRE)
        # Pages are not told apart by image, so a size must hold for all of the file's images.
        holds_for_all = all(
            image.get("PhysicalSizeX") == pixels["PhysicalSizeX"] for image in images
        )
        if holds_for_all and 0 < width < math.inf:
            shares_unit = pixels.get("PhysicalSizeYUnit", MICROMETRE) == unit
            aspect = pixel_aspect(height, width) if shares_unit else 1.0
            return Calibration(ome_size=PixelSize(width, _usual_name(unit)), ome_aspect=aspect)
    return Calibration()


def _usual_name(unit: str) -> str:
    return MICROMETRE if unit in MICROMETRE_SPELLINGS else unit
