"""Label Studio's brush masks, which are RGBA pictures in a run-length code of their own.

The code is a stream of bits. Its header has the number of values (32 bits), the width of a value
less one (5 bits), and four widths of a count less one (4 bits each). Each packet then has a bit
that says whether it repeats one value or lists several, two bits that choose the width of its
count, the count less one, and the value or values.
"""

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats, Points
from shapekin._io.support.annotations import PictureSize
from shapekin._io.support.masks import check_mask_size, trace_runs
from shapekin._io.support.options import ReadOptions

CHANNELS = 4
DAMAGED = "the run lengths of its brush mask are damaged"


class _Bits:
    """A stream of bits, highest first."""

    def __init__(self, data: bytes) -> None:
        # Slices of text are the quickest way that Python has to cut a long number.
        self._digits = f"{int.from_bytes(data):0{8 * len(data)}b}"
        self._position = 0

    def read(self, count: int) -> int:
        start = self._position
        self._position += count
        if self._position > len(self._digits):
            raise ShapeError(DAMAGED)
        return int(self._digits[start : self._position], 2)


def trace_brush(code: Floats, size: PictureSize, options: ReadOptions) -> list[Points]:
    """The rings of the mask whose bytes are `code`."""
    check_mask_size(size.height, size.width)
    if code.ndim != 1 or not ((code >= 0) & (code < 256)).all():
        raise ShapeError(DAMAGED)
    bits = _Bits(code.astype(np.uint8).tobytes())
    total = bits.read(32)
    if total != CHANNELS * size.width * size.height:
        raise ShapeError("its brush mask is not of the size of its picture")
    value_width = bits.read(5) + 1
    count_widths = [bits.read(4) + 1 for _ in range(4)]

    # Each value, and the number of values up to the end of its run.
    values: list[int] = []
    ends = [0]
    while ends[-1] < total:
        repeats = bits.read(1)
        count = bits.read(count_widths[bits.read(2)]) + 1
        for length in [count] if repeats else [1] * count:
            values.append(bits.read(value_width))
            ends.append(ends[-1] + length)

    # The mask is the last channel, so a pixel belongs to the run in which the pixel ends.
    pixel_ends = np.minimum(ends, total) // CHANNELS
    starts, stops = pixel_ends[:-1], pixel_ends[1:]
    opacity = np.where(stops > starts, values, 0)
    # The edge of a stroke fades, and the outline is where it is half covered.
    is_object = opacity > opacity.max() / 2
    return trace_runs(starts[is_object], stops[is_object], int(size.width), options)
