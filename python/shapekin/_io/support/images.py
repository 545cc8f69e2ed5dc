"""Picture files as arrays, upright and in the colours that a viewer shows."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence

from shapekin._base.errors import ShapeError
from shapekin._tracing.pixels import BAND_PIXELS, bands, check_layout, check_size

# Only formats that Pillow decodes itself: for EPS it would start another program.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")

_giant_picture = threading.Lock()


class Page(NamedTuple):
    pixels: np.ndarray
    indices: np.ndarray | None = None  # into a palette of colours, which may stand for labels
    is_lossy: bool = False


def read_pages(path: Path, indices: bool) -> Iterator[Page]:
    """Each page of a stack or frame of an animation. `indices` leaves a palette unapplied."""
    with path.open("rb") as file:
        image = _identify(file)
        if image is None:
            yield from _read_scientific_tiff(path)
            return
        # A camera's further pictures are previews and depth maps.
        for page in [image] if image.format == "MPO" else ImageSequence.Iterator(image):
            if not _is_thumbnail(page):
                check_size(page.height, page.width)
                with _own_limit(page):
                    decoded = _decode(page, indices)
                yield decoded


def upright_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        image = _identify(file)
        if image is None:
            raise ShapeError(f"{path.name} is not a picture")
        turned = image.format != "TIFF" and "exif" in image.info and _orientation(image) > 4
        return (image.height, image.width) if turned else image.size


def _identify(file: IO[bytes]) -> Image.Image | None:
    """`Image.open` without its limit on pixels, which is below the size of a large scan."""
    start = file.read(16)
    Image.preinit()
    for name in FORMATS:
        if name not in Image.OPEN:
            Image.init()
        opener, accepts = Image.OPEN.get(name, (None, None))
        if opener and accepts and accepts(start) is True:
            file.seek(0)
            try:
                return opener(file, "")
            except SyntaxError:  # how Pillow says that it does not know this variant
                if name == "TIFF":
                    return None
                raise
    raise ShapeError("it is not a picture, nor of another format that holds shapes")


def _own_limit(image: Image.Image) -> AbstractContextManager[None]:
    limit = Image.MAX_IMAGE_PIXELS
    fits = limit is not None and image.width * image.height <= limit
    return nullcontext() if fits else _without_pillow_limit()


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    with _giant_picture:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _is_thumbnail(page: Image.Image) -> bool:
    tags = getattr(page, "tag_v2", {})
    return page.tell() > 0 and bool(tags.get(ExifTags.Base.NewSubfileType, 0) & 1)


def _orientation(image: Image.Image) -> int:
    return int(image.getexif().get(ExifTags.Base.Orientation, 1))


def _decode(image: Image.Image, indices: bool) -> Page:
    is_lossy, is_gif = image.format in ("JPEG", "MPO"), image.format == "GIF"
    image.load()
    if image.info and _orientation(image) != 1:
        image = ImageOps.exif_transpose(image)
    mode, palette = image.mode, image.getpalette() or []
    if mode.startswith(("I", "F")) or (mode == "P" and indices):
        pass  # the values themselves
    elif image.has_transparency_data:
        mode = "LA" if mode in ("1", "L", "LA") else "RGBA"
    elif mode in ("1", "L") or (mode == "P" and palette[::3] == palette[1::3] == palette[2::3]):
        mode = "L"
    else:
        mode = "RGB"
    coloured = (image.mode, mode) == ("P", "RGB") and not is_gif
    return Page(_as_array(image, mode), _as_array(image, "P") if coloured else None, is_lossy)


def _as_array(image: Image.Image, mode: str) -> np.ndarray:
    """A large picture goes a band at a time, which saves two copies of the whole."""

    def convert(part: Image.Image) -> np.ndarray:
        if (part.mode, mode) == ("P", "L"):  # several times faster than Pillow's conversion
            greys = bytes((part.getpalette() or [])[::3]).ljust(256, b"\0")
            return np.frombuffer(part.tobytes().translate(greys), np.uint8).reshape(part.height, -1)
        return np.asarray(part if part.mode == mode else part.convert(mode))

    if image.width * image.height <= 8 * BAND_PIXELS:
        return convert(image)
    corner = convert(image.crop((0, 0, 1, 1)))
    pixels = np.empty((image.height, image.width, *corner.shape[2:]), corner.dtype)
    for rows in bands(image.height, image.width):
        pixels[rows] = convert(image.crop((0, rows.start, image.width, rows.stop)))
    return pixels


def _read_scientific_tiff(path: Path) -> Iterator[Page]:
    """The sample types that Pillow lacks, such as the 64-bit ones that NumPy users save."""
    import tifffile

    with tifffile.TiffFile(path) as file:
        if not file.pages:
            raise ShapeError("the TIFF file is damaged: it has no pages")
        for page in file.pages:
            check_layout(page.shape)
            yield Page(page.asarray())
