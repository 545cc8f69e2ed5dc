"""The pages of a TIFF file, which tifffile decodes."""

import math
import struct
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from shapekin._base.errors import ShapeError
from shapekin._io.support.calibration import Calibration, imagej_calibration, ome_calibration
from shapekin._io.support.items import library_errors
from shapekin._io.support.pages import Page, swaps_axes, upright
from shapekin._tracing.pixels import MAX_CHANNELS, check_size

DAMAGED = "the TIFF file is damaged"
CUT_SHORT = f"{DAMAGED} (it is truncated)"

JPEG_COMPRESSIONS = (COMPRESSION.JPEG, COMPRESSION.OJPEG, COMPRESSION.ALT_JPEG)
ALPHA_SAMPLES = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
# The number of samples that hold a pixel's colour, where that is more than one.
COLOUR_SAMPLES: dict[int, int] = {
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


class _Directory(NamedTuple):
    """What the tags of one page say, as plain values."""

    # tifffile's five axes: samples stored apart, depth, height, width, and samples stored together.
    shape: tuple[int, ...]
    tile_pixels: int
    data_end: int
    bits: int
    photometric: int
    has_alpha: bool
    is_jpeg: bool
    # Whether the page is a thumbnail, an overview or a transparency mask of another page.
    is_auxiliary: bool
    palette: np.ndarray | None
    orientation: int
    resolution: tuple[float, float]


def tiff_pages(file: IO[bytes], indices: bool) -> Iterator[Page]:
    """Each page, or slice of a stack. `indices` gives the stored values and not the colours."""
    with _open(file) as tiff:
        with library_errors(DAMAGED):
            page_count = len(tiff.pages)
        _check_last_page_is_last(tiff)
        calibration = _calibration(tiff)
        for number in range(page_count):
            with library_errors(DAMAGED):
                page = tiff.pages[number].aspage()
                directory = _directory(page)
            if number > 0 and directory.is_auxiliary:
                continue
            _check_directory(directory, tiff.filehandle.size)
            aspect, size = calibration.pixel_shape(*directory.resolution)
            for samples in _slices(tiff, page, directory, page_count):
                pixels, palette_indices = _colours(samples, directory, indices)
                decoded = Page(pixels, palette_indices, directory.is_jpeg, aspect, size)
                yield upright(decoded, directory.orientation)


def tiff_size(file: IO[bytes]) -> tuple[int, int]:
    """The first page's width and height, as a viewer shows it."""
    with _open(file) as tiff, library_errors(DAMAGED):
        directory = _directory(tiff.pages.first)
    height, width = directory.shape[2:4]
    return (height, width) if swaps_axes(directory.orientation) else (width, height)


def _open(file: Any) -> tifffile.TiffFile:
    # As OME, tifffile would open the other files that this one names.
    with library_errors(DAMAGED):
        return tifffile.TiffFile(file, is_ome=False)


def _check_last_page_is_last(tiff: tifffile.TiffFile) -> None:
    """tifffile only logs that a page points past the file's end, and stops there."""
    position = tiff.pages.next_page_offset
    if position is None or not tiff.pages:
        raise ShapeError(f"{DAMAGED} (it has no pages)")
    tiff.filehandle.seek(position)
    pointer = tiff.filehandle.read(tiff.tiff.offsetsize).ljust(tiff.tiff.offsetsize, b"\0")
    if struct.unpack(tiff.tiff.offsetformat, pointer)[0] >= tiff.filehandle.size:
        raise ShapeError(CUT_SHORT)


def _calibration(tiff: tifffile.TiffFile) -> Calibration:
    with library_errors(DAMAGED):
        imagej_unit = (tiff.imagej_metadata or {}).get("unit")
        ome_description = tiff.pages.first.description if tiff.pages.first.is_ome else None
    return ome_calibration(ome_description) if ome_description else imagej_calibration(imagej_unit)


def _directory(page: tifffile.TiffPage) -> _Directory:
    """In a damaged file a tag may be of any type, so tifffile's properties raise any error."""
    segments = zip(page.dataoffsets, page.databytecounts, strict=False)
    x_resolution, y_resolution = page.resolution
    return _Directory(
        shape=tuple(map(int, page.shaped)),
        tile_pixels=int(page.tiledepth) * int(page.tilelength) * int(page.tilewidth),
        data_end=max((int(offset) + int(size) for offset, size in segments), default=0),
        bits=int(np.max(page.bitspersample)),
        photometric=int(page.photometric),
        has_alpha=len(page.extrasamples) > 0 and page.extrasamples[0] in ALPHA_SAMPLES,
        is_jpeg=page.compression in JPEG_COMPRESSIONS,
        is_auxiliary=bool(page.is_reduced or page.is_mask),
        palette=None if page.colormap is None else np.reshape(page.colormap, (3, -1)).T.astype(int),
        orientation=int(page.tags.valueof("Orientation", 1)),
        resolution=(float(x_resolution), float(y_resolution)),
    )


def _check_directory(directory: _Directory, file_size: int) -> None:
    separate_samples, depth, height, width, joint_samples = directory.shape
    if min(directory.shape) < 1:
        raise ShapeError(f"{DAMAGED} (a page has no pixels)")
    # A page is decoded whole, so its depth and its further channels count towards the limit.
    pictures = depth * math.ceil(separate_samples * joint_samples / MAX_CHANNELS)
    check_size(pictures * height, width)
    check_size(directory.tile_pixels, 1)
    if directory.data_end > file_size:
        raise ShapeError(CUT_SHORT)


def _slices(
    tiff: tifffile.TiffFile, page: tifffile.TiffPage, directory: _Directory, page_count: int
) -> Iterator[np.ndarray]:
    """The page's pictures, each as (height, width, samples)."""
    height, width = directory.shape[2:4]
    with library_errors(DAMAGED):
        count = _stack_length(tiff, page) if page_count == 1 else 1
    if count > 1 and page.dataoffsets[0] + count * page.nbytes > tiff.filehandle.size:
        raise ShapeError(CUT_SHORT)
    for number in range(count):
        with library_errors(DAMAGED):
            if number == 0:
                values = page.asarray(squeeze=False, maxworkers=1)
            else:
                tiff.filehandle.seek(page.dataoffsets[0] + number * page.nbytes)
                stored_type = np.dtype(page.dtype).newbyteorder(tiff.byteorder)
                values = tiff.filehandle.read_array(stored_type, page.size)
            values = values.reshape(directory.shape)
        if values.dtype.kind not in "biuf":
            raise ShapeError(
                f"its pixels are of the type {values.dtype.name}, and not real numbers"
            )
        for volume_slice in np.moveaxis(values, 0, -1):
            yield volume_slice.reshape(height, width, -1)


def _stack_length(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> int:
    """ImageJ, MetaMorph and tifffile can store a whole stack behind a single page's tags."""
    if not page.is_final:
        return 1
    if tiff.is_imagej:
        return max(1, int((tiff.imagej_metadata or {}).get("images", 1)))
    if (tiff.is_shaped or tiff.is_stk) and tiff.series[0].is_truncated:
        return max(1, tiff.series[0].size // page.size)
    return 1


def _colours(
    samples: np.ndarray, directory: _Directory, indices: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The pixels as grey or RGB, with any alpha; and their indices, if a palette gave them."""
    if samples.dtype == bool:
        samples = samples.astype(np.uint8)
    count = COLOUR_SAMPLES.get(directory.photometric, 1)
    if samples.shape[2] < count:
        raise ShapeError(f"{DAMAGED} (it has too few samples for its colours)")
    if indices and count == 1:
        return samples[:, :, 0], None

    colour = samples[:, :, :count]
    palette_indices = None
    if count > 1:
        colour = _rgb(colour, directory)
    elif directory.photometric == PHOTOMETRIC.PALETTE and directory.palette is not None:
        palette_indices = samples[:, :, 0]
        colour = _from_palette(palette_indices, directory.palette)
    else:
        if samples.shape[2] > 1 and not directory.has_alpha:
            # These are a microscope's channels, and an object may show in any of them.
            colour = samples.mean(axis=2, dtype=np.float32, keepdims=True)
        if directory.photometric == PHOTOMETRIC.MINISWHITE:
            colour = _white(samples, directory) - colour
        if directory.bits < 8:
            colour = colour * (255 // _white(samples, directory))
    if directory.has_alpha and samples.shape[2] > count:
        return np.dstack([colour, samples[:, :, count]]), None
    return colour, palette_indices


def _white(samples: np.ndarray, directory: _Directory) -> int:
    """The greatest value that a sample can have."""
    if samples.dtype.kind == "f":
        return 1
    return int(min(2 ** max(directory.bits, 1) - 1, np.iinfo(samples.dtype).max))


def _rgb(colour: np.ndarray, directory: _Directory) -> np.ndarray:
    if directory.photometric == PHOTOMETRIC.SEPARATED:
        paper = 1 - colour / np.float32(_white(colour, directory))
        light: np.ndarray = np.rint(255 * paper[:, :, :3] * paper[:, :, 3:]).astype(np.uint8)
        return light
    if directory.photometric == PHOTOMETRIC.CIELAB:
        # The lightness alone is traced, since the other two samples are not amounts of light.
        return colour[:, :, :1]
    # tifffile has already turned a JPEG's YCbCr into RGB.
    is_ycbcr = directory.photometric == PHOTOMETRIC.YCBCR and not directory.is_jpeg
    if is_ycbcr and colour.dtype == np.uint8:
        image = Image.frombytes("YCbCr", (colour.shape[1], colour.shape[0]), colour.tobytes())
        return np.asarray(image.convert("RGB"))
    return colour


def _from_palette(indices: np.ndarray, palette: np.ndarray) -> np.ndarray:
    if indices.dtype.kind != "u" or indices.max() >= len(palette):
        raise ShapeError(f"{DAMAGED} (its palette lacks some of its colours)")
    # A palette should have 16 bits, but some programs write 8.
    colours = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
    is_grey = (colours == colours[:, :1]).all()
    return np.take(colours[:, :1] if is_grey else colours, indices, axis=0)
