"""A scene as SVG that can stand alone or inside a page."""

from html import escape

import numpy as np

from shapekin._show.scene import Curves, Dots, Label, Mark, Scene
from shapekin._show.text import printable
from shapekin._types import Points

PIXELS_PER_POINT = 4 / 3
# Coordinates are written as whole numbers of this many to the point, which keeps paths short.
STEPS = 10


def to_svg(scene: Scene) -> str:
    width, height = scene.width, scene.height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" '
        f'width="{width * PIXELS_PER_POINT:.0f}" height="{height * PIXELS_PER_POINT:.0f}" '
        f'viewBox="0 0 {_whole(width)} {_whole(height)}" fill-rule="evenodd" '
        f'stroke-linejoin="round" font-family="DejaVu Sans, Verdana, sans-serif">'
        f"<title>{escape(printable(scene.description))}</title>"
        '<rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(map(_element, scene.marks))}</svg>"
    )


def _element(mark: Mark) -> str:
    match mark:
        case Curves(contours, closed, stroke, width, fill, dashed):
            steps = "".join(_steps(contour) + "z" * closed for contour in contours)
            dashes = f' stroke-dasharray="{_whole(2 * width)} {_whole(1.5 * width)}"' * dashed
            return (
                f'<path d="{steps}" fill="{fill or "none"}" stroke="{stroke or "none"}" '
                f'stroke-width="{_whole(width)}"{dashes}/>'
            )
        case Dots(centres, colour, radius, ring):
            paint = f'fill="none" stroke="{colour}"' if ring else f'fill="{colour}"'
            circles = "".join(
                f'<circle cx="{_whole(x)}" cy="{_whole(y)}" r="{_whole(radius)}"/>'
                for x, y in centres
            )
            return f'<g {paint} stroke-width="{STEPS}">{circles}</g>'
        case Label(x, y, text, anchor, colour, size):
            return (
                f'<text x="{_whole(x)}" y="{_whole(y + 0.35 * size)}" text-anchor="{anchor}" '
                f'fill="{colour}" font-size="{_whole(size)}">{escape(printable(text))}</text>'
            )


def _whole(length: float) -> int:
    return round(length * STEPS)


def _steps(contour: Points) -> str:
    whole = np.rint(contour * STEPS).astype(int)
    moves = " ".join(map(str, np.diff(whole, axis=0).ravel().tolist())).replace(" -", "-")
    return f"M{whole[0, 0]} {whole[0, 1]}l{moves or '0 0'}"
