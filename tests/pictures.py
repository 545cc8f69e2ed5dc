"""Drawing test pictures, and measuring what was read from them."""

import numpy as np
import shapely
from PIL import Image, ImageDraw

import shapekin as sk
from outlines import blob


def fitted(points, size=200, margin=12):
    points = points - points.min(axis=0)
    return points * (size - 2 * margin) / points.max() + margin


def coverage(*rings, size=200):
    """How much of each pixel the rings cover, by the even-odd rule."""
    fine = np.zeros((4 * size, 4 * size), bool)
    for ring in rings:
        image = Image.new("1", fine.shape)
        ImageDraw.Draw(image).polygon((np.asarray(ring) * 4 + 2).ravel().tolist(), fill=1)
        fine ^= np.asarray(image.convert("L")) > 0
    return fine.reshape(size, 4, size, 4).mean(axis=(1, 3))


def disc(x, y, radius, size=200):
    rows, columns = np.mgrid[:size, :size]
    return np.hypot(columns - x, rows - y) < radius


def area(shape):
    """By the even-odd rule."""
    region = shapely.Polygon()
    for ring in shape.contours:
        region ^= shapely.make_valid(shapely.Polygon(ring))
    return region.area


def gap(a, b):
    """The farthest that either ring strays from the other."""
    return shapely.hausdorff_distance(shapely.LinearRing(a), shapely.LinearRing(b))


def overlap(shapes, mask):
    """The intersection over the union of a mask and the pixels that the shapes cover."""
    rows, columns = np.indices(mask.shape)
    traced = np.zeros_like(mask)
    for ring in (ring for shape in shapes for ring in shape.contours):
        traced ^= shapely.contains_xy(shapely.Polygon(ring), columns, rows)
    return (traced & mask).sum() / (traced | mask).sum()


def photo(tone, background, noise=2.0, cover=None):
    """An 8-bit photo of `cover`, which is COVER by default. The tones may be colours or arrays."""
    cover = COVER if cover is None else cover
    if np.shape(tone)[-1:] == (3,) or np.shape(background)[-1:] == (3,):
        cover = cover[:, :, None]
    picture = cover * np.asarray(tone) + (1 - cover) * np.asarray(background)
    return np.clip(np.random.default_rng(0).normal(picture, noise), 0, 255).astype(np.uint8)


def read_text(path, text, **options):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return sk.read(path, **options)


OUTLINE = fitted(blob(3))
COVER = coverage(OUTLINE)
MASK = COVER > 0.5
