"""Telling a sheet with parts laid out on it from a plate with cut-outs.

The two can be drawn exactly alike, so a rectangle is taken for a sheet only on good evidence.
"""

import math
import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

# A rectangle fills this share of its least bounding rectangle, and a circle this share of the
# circle with its perimeter. Lower takes in rounded plates and polygons; higher fails on rounding.
EXACT_SHARE = 0.995
# Cut-outs that take less than this share of a rectangle are not worth a message. Lower remarks on
# every plate with two slots; higher is silent about a sheet that is nearly empty.
NOTABLE_SHARE = 0.02
SHEET_LAYER = re.compile(r"(?i)(?<![a-z])(sheet|stock|material|bed)(?![a-z])")


class Verdict(Enum):
    PLATE = auto()
    UNSURE = auto()
    SHEET = auto()


class Content(NamedTuple):
    """A loop just inside the one that is judged."""

    region: BaseGeometry
    layer: str
    holes: int


def judge(region: BaseGeometry, layer: str, contents: Sequence[Content]) -> Verdict:
    """Whether an outermost loop is a sheet."""
    if not contents or not _is_rectangle(region):
        return Verdict.PLATE
    # Circles prove nothing: a circle in a circle is a counterbore as often as it is a washer.
    shaped = [content for content in contents if not _is_round(content.region)]
    is_named = SHEET_LAYER.search(layer) and all(content.layer != layer for content in contents)
    if (shaped and is_named) or sum(content.holes for content in shaped) > 1:
        return Verdict.SHEET
    is_notable = sum(content.region.area for content in shaped) > NOTABLE_SHARE * region.area
    if is_named or (len(shaped) > 1 and is_notable) or any(content.holes for content in contents):
        return Verdict.UNSURE
    return Verdict.PLATE


def _is_rectangle(region: BaseGeometry) -> bool:
    # Shapely divides by zero on the way to a sound result.
    with np.errstate(all="ignore"):
        return bool(region.area > EXACT_SHARE * shapely.oriented_envelope(region).area)


def _is_round(region: BaseGeometry) -> bool:
    return 4 * math.pi * region.area > EXACT_SHARE * region.length**2
