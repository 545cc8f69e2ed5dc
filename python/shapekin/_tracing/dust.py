"""The sizes below which a piece is dust and a hole is a pinhole."""

import math
from typing import NamedTuple

from shapekin._tracing.options import TracingOptions


class AreaLimit(NamedTuple):
    """A least area: `share` of a reference area, but between `least` and `most` pixels."""

    share: float
    least: float
    most: float = math.inf

    @classmethod
    def exactly(cls, pixels: float) -> "AreaLimit":
        return cls(0, pixels, pixels)


class DustLimits(NamedTuple):
    piece: AreaLimit  # Its reference is the largest piece.
    hole: AreaLimit  # Its reference is the piece around the hole.

    def under(self, options: TracingOptions) -> "DustLimits":
        """These limits, or the user's where there are any."""
        own = None if options.min_area is None else AreaLimit.exactly(options.min_area)
        hole = AreaLimit.exactly(math.inf) if options.fill_holes else own or self.hole
        return DustLimits(own or self.piece, hole)


# A piece or a hole of fewer pixels than this has no shape of its own. A lower value keeps hot
# pixels, and a higher one loses the smallest cells.
LEAST_PIXELS = 5

# A piece under this share of the largest is dust. A lower value keeps crumbs, and a higher one
# loses small objects.
DUST_SHARE = 0.005
# A hole under this share of its piece is a pinhole. A lower value opens glints and the flaws of
# thresholding, and a higher one fills a 2 mm hole in a 100 mm plate.
PINHOLE_SHARE = 0.0002

# In a mask or a drawing, a piece or a hole of this many pixels was meant, however large the rest
# is. Lower values keep the specks that thresholding leaves, and higher ones lose small parts.
DRAWN_PIECE_PIXELS = 64
DRAWN_HOLE_PIXELS = 24

# Where no object stands well clear of the noise, the noise's own peaks reach about this many
# pixels. A lower value finds objects on blank paper, and a higher one loses faint small objects.
NOISE_PEAK_PIXELS = 100

PHOTO_DUST = DustLimits(AreaLimit(DUST_SHARE, LEAST_PIXELS), AreaLimit(PINHOLE_SHARE, LEAST_PIXELS))
NOISY_PHOTO_DUST = DustLimits(
    AreaLimit(DUST_SHARE, NOISE_PEAK_PIXELS), AreaLimit(PINHOLE_SHARE, NOISE_PEAK_PIXELS)
)
DRAWN_DUST = DustLimits(
    AreaLimit(DUST_SHARE, LEAST_PIXELS, DRAWN_PIECE_PIXELS),
    AreaLimit(PINHOLE_SHARE, LEAST_PIXELS, DRAWN_HOLE_PIXELS),
)
# A label or an annotation is an object however small it is, so only its own specks are dust.
ANNOTATION_DUST = DustLimits(
    AreaLimit(DUST_SHARE, 0, DRAWN_PIECE_PIXELS), AreaLimit(PINHOLE_SHARE, 0, DRAWN_HOLE_PIXELS)
)
