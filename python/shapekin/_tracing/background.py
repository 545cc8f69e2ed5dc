"""The ground of a picture: its colour, the fall of light across it, and its noise."""

from functools import cache, reduce
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Floats
from shapekin._core import tracing

Background: TypeAlias = Literal["light", "dark"]
Bytes: TypeAlias = NDArray[np.uint8]  # (height, width, channels), or (n, channels)

# The light is fitted to a grid of this many points a side, by polynomials of this degree.
# Lower cannot follow a lamp's spot; higher swings about behind the object.
GRID = 32
DEGREE = 5
# How strongly terms beyond a vignette's are held to zero, in samples.
STIFFNESS = 0.012
# The share of the frame that is surely ground. Higher takes in objects that touch the frame.
TRUSTED = 0.4
# The typical error, over the greatest among that share.
TYPICAL = 1.4
# Uneven light must leave less than this share of the error of one flat colour. Higher bends the
# ground to fit noise; lower leaves a gradient for the level to trip over.
UNEVEN = 0.8
# A sample is ground within this many typical errors of the fit, or within LEAST_ERROR.
INLIER = 4.0
LEAST_ERROR = 5.0
# Each fit's extra stiffness, and the share of the objects' contrast that then still counts as
# ground. A stiff sheet cannot follow objects, and the leeway lets it reach ground unlike the frame.
ROUNDS = ((1e4, 0.3), (1e2, 0.3), (1e1, 0.25), (1, 0.15), (1, 0.0), (1, 0.0))


class Ground(NamedTuple):
    colours: NDArray[np.float32]  # a coarse picture of it
    noise: float = 0.0  # its typical contrast with that

    @classmethod
    def plain(cls, colour: Bytes, noise: float = 0.0) -> "Ground":
        return cls(colour.astype(np.float32).reshape(1, 1, -1), noise)

    def contrast(self, pixels: Bytes) -> Bytes:
        return tracing.contrast(pixels, self.colours)

    def is_straddled(self, pixels: Bytes, level: float) -> bool:
        """Whether objects have parts both lighter and darker than the ground."""
        if self.colours.max() <= level or self.colours.min() >= 255 - level:
            return False
        lighter = (_sample(pixels) - self.colours) @ np.full(pixels.shape[2], 1 / pixels.shape[2])
        counts = np.count_nonzero(lighter > level), np.count_nonzero(lighter < -level)
        return bool(min(counts) > 0.02 * sum(counts))


def frame_of(pixels: np.ndarray) -> np.ndarray:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def median_colour(colours: Bytes) -> Bytes:
    median: Bytes = np.sort(colours, axis=0, kind="stable")[(len(colours) - 1) // 2]
    return median


def stated_colour(pixels: Bytes, background: Background) -> Bytes:
    """The colour of the light, or the dark, part of the frame."""
    frame, low, high = frame_of(pixels), pixels.min(), pixels.max()
    is_light = frame.mean(axis=1) > (int(low) + int(high)) / 2
    ground = frame[is_light == (background == "light")]
    if len(ground):
        return median_colour(ground)
    return np.full(pixels.shape[2], high if background == "light" else low)


def find_ground(pixels: Bytes, colour: Bytes, share: float = 1.0) -> Ground:
    """The ground that is roughly of that colour, and holds up to that share of the frame."""
    frame = frame_of(pixels)
    if np.count_nonzero(frame == colour) >= min(share, 0.5) * frame.size:
        return Ground.plain(colour)
    samples = _sample(pixels).reshape(GRID**2, -1).astype(np.float64)
    terms, stiffness, around = _model()

    def errors(expected: Floats | Bytes) -> tuple[Floats, float]:
        error = reduce(np.maximum, np.abs(samples - expected).T)  # faster than max(axis=1)
        return error, TYPICAL * float(np.sort(error[around])[int(TRUSTED * share * len(around))])

    error, flat_noise = errors(colour)
    if flat_noise <= TYPICAL:
        return Ground.plain(colour, flat_noise)
    # Light changes gradually along the frame, and an object begins with a jump.
    jumps = np.abs(samples[around] - samples[np.roll(around, 1)]).max(axis=1)
    stretch = np.cumsum(jumps > 2 * max(INLIER * np.median(jumps), LEAST_ERROR))
    stretch[stretch == stretch[-1]] = 0
    chosen = around[np.isin(stretch, stretch[error[around] <= flat_noise])]
    for stiffer, leeway in ROUNDS:
        known = terms[chosen]
        weights = np.linalg.solve(known.T @ known + stiffer * stiffness, known.T @ samples[chosen])
        fitted = np.clip(terms @ weights, 0, 255)
        error, noise = errors(fitted)
        limit = max(INLIER * noise, LEAST_ERROR, leeway * np.sort(error)[-len(error) // 20])
        chosen = np.flatnonzero(error <= limit)
    if noise < UNEVEN * flat_noise:
        return Ground(fitted.astype(np.float32).reshape(GRID, GRID, -1), noise)
    return Ground.plain(colour, flat_noise)


def _sample(pixels: Bytes) -> Bytes:
    rows, columns = (np.arange(GRID) * (size - 1) // (GRID - 1) for size in pixels.shape[:2])
    samples: Bytes = pixels[rows[:, None], columns]
    return samples


@cache
def _model() -> tuple[Floats, Floats, np.ndarray]:
    """Each term at each grid point, the cost of using it, and the points around the frame."""
    line = np.polynomial.legendre.legvander(np.linspace(-1, 1, GRID), DEGREE)
    degrees = np.add.outer(range(DEGREE + 1), range(DEGREE + 1)).ravel()
    terms = np.kron(line, line)[:, degrees <= DEGREE].astype(np.float64)
    costs = np.where(degrees > 2, STIFFNESS * degrees**2, 1e-9)[degrees <= DEGREE]
    at = np.arange(GRID**2).reshape(GRID, GRID)
    around = np.concatenate([np.rot90(at, turns)[0, :-1] for turns in range(4)])
    return terms, np.diag(costs), around
