"""Small annotation files, and the masks that were read from them."""

import base64
import io
import json

import numpy as np
import shapely
from PIL import Image

from outlines import rectangle
from pictures import area, read_text

SQUARE = rectangle(10, 10)
BESIDE = rectangle(4, 4) + 20
# Three pieces, one of a single pixel and one with a hole. The last runs along the mask's border.
PIECES = np.zeros((30, 40), bool)
PIECES[3:20, 5:25] = PIECES[1, 30] = PIECES[24:, :] = True
PIECES[8:12, 10:14] = False


def read_json(folder, document, **options):
    return read_text(folder / "a.json", json.dumps(document), **options)


def areas(shapes):
    return [round(area(shape), 3) for shape in shapes]


def reasons(shapes):
    return " | ".join(reason for _, reason in shapes.skipped)


def pixels_of(shape, size, centre=0.5):
    """The pixels whose centres the shape covers, in a mask of this (height, width)."""
    y, x = np.indices(size) + centre
    insides = [shapely.contains_xy(shapely.Polygon(ring), x, y) for ring in shape.contours]
    return np.logical_xor.reduce(insides)


def run_lengths(pixels):
    """The lengths of the runs of False and True in turn."""
    changes = np.flatnonzero(np.diff(np.r_[False, pixels.ravel()]))
    return np.diff(np.r_[0, changes, pixels.size]).tolist()


def png_in_base64(mask):
    file = io.BytesIO()
    Image.fromarray(mask).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def brush_code(opacities, size=None):
    """Label Studio's code for a mask, with every other pixel listed and the rest repeated."""
    bits = f"{4 * (size or opacities.size):032b}{7:05b}" + "".join(
        f"{w:04b}" for w in (2, 3, 7, 15)
    )
    for number, opacity in enumerate(opacities.ravel().tolist()):
        if number % 2:
            bits += f"000{3:03b}" + "".join(f"{value:08b}" for value in (255, 9, 0, opacity))
        else:
            bits += f"110{3:08b}{opacity:08b}"
    return [int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)]


def farthest_point(shape, origin):
    """The point farthest from `origin`, among those to the right of it."""
    points = shape.points[shape.points[:, 0] > origin[0]]
    return points[np.hypot(*(points - origin).T).argmax()]
