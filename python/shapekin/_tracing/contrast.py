"""The step that all kinds of picture share: from a picture of contrast to its objects.

The *contrast* of a pixel is how much it differs from the background, as a byte. The *level* is the
contrast above which a pixel belongs to an object.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from shapekin._base.types import Points
from shapekin._core import tracing
from shapekin._tracing.dust import DustLimits
from shapekin._tracing.options import TracingOptions
from shapekin._tracing.pixels import Bytes


class Contrast(NamedTuple):
    values: Bytes  # (height, width)
    level: float
    dust: DustLimits
    # A hole is real if most of its pixels have at most this contrast. Any other is only shading.
    clear_level: float = 255
    # How many of the picture's pixels lie along the side of one value.
    block: int = 1


class Silhouette(NamedTuple):
    """One object."""

    rings: list[Points]  # The outer ring comes first, and then the rings inside it.
    area: float
    touches_border: bool


@dataclass
class Trace:
    """The objects of a picture, and counts of what was left out."""

    objects: list[Silhouette] = field(default_factory=list)
    specks: int = 0
    pinholes: int = 0
    border_strips: int = 0
    smaller_objects: int = 0


def trace_contrast(contrast: Contrast, options: TracingOptions) -> Trace:
    """The objects above the level, in the picture's own coordinates."""
    block = contrast.block
    piece, hole = (
        (limit.share, limit.least / block**2, limit.most / block**2)
        for limit in contrast.dust.under(options)
    )
    values = np.ascontiguousarray(contrast.values)
    found, specks, pinholes = tracing.trace(
        values, contrast.level, contrast.clear_level, (piece, hole)
    )
    objects = [Silhouette(*fields) for fields in found]
    if block > 1:
        objects = [_enlarged(silhouette, block) for silhouette in objects]
    return Trace(objects, specks, 0 if options.fill_holes else pinholes)


def _enlarged(silhouette: Silhouette, block: int) -> Silhouette:
    rings = [(ring + 0.5) * block - 0.5 for ring in silhouette.rings]
    return Silhouette(rings, silhouette.area * block**2, silhouette.touches_border)
