"""The ground of a picture: its colour, the fall of light across it, and its noise."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapekin._core import tracing
from shapekin._types import Floats

Background: TypeAlias = Literal["light", "dark"]
Bytes: TypeAlias = NDArray[np.uint8]  # (height, width, channels), or (n, channels)

# The light is fitted to a grid of this many points a side.
GRID = 48
# The share of the frame that the first fit trusts. Higher takes in objects that touch the frame.
TRUSTED = 0.6
# Uneven light must leave less than this share of the error of one flat colour. Higher bends the
# ground to fit noise; lower leaves a gradient for the level to trip over.
UNEVEN = 0.8
# A sample is ground within this many typical errors of the fit, or within LEAST_ERROR.
INLIER = 4.0
LEAST_ERROR = 3.0


class Ground(NamedTuple):
    surfaces: list[list[float]]  # for each channel, the weights of 1, u, v, u², uv and v²
    noise: float = 0.0  # its typical contrast with that

    @classmethod
    def plain(cls, colour: Bytes) -> "Ground":
        return cls([[value, 0, 0, 0, 0, 0] for value in colour.tolist()])

    def contrast(self, pixels: Bytes) -> Bytes:
        return tracing.contrast(pixels, self.surfaces)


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
    if np.count_nonzero(frame == colour) >= min(share, TRUSTED) * frame.size or not share:
        return Ground.plain(colour)

    height, width = pixels.shape[:2]
    steps = np.linspace(0, 1, GRID)
    rows, columns = (np.rint(steps * (size - 1)).astype(int) for size in (height, width))
    samples = pixels[rows[:, None], columns].reshape(GRID**2, -1).astype(np.float64)
    u, v = np.tile((columns + 0.5) / width, GRID), np.repeat((rows + 0.5) / height, GRID)
    terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=1)
    on_frame = np.pad(np.zeros((GRID - 2, GRID - 2), bool), 1, constant_values=True).ravel()

    def errors(expected: Floats | Bytes) -> tuple[Floats, float]:
        error = np.abs(samples - expected).max(axis=1)
        along_frame = np.sort(error[on_frame])
        return error, float(along_frame[int(TRUSTED * share * len(along_frame))])

    error, flat_noise = errors(colour)
    if flat_noise <= 1:
        return Ground.plain(colour)._replace(noise=flat_noise)
    chosen = on_frame & (error <= flat_noise)
    for fit in range(6):
        weights = np.linalg.lstsq(terms[chosen], samples[chosen], rcond=1e-4)[0]
        error, noise = errors(np.clip(terms @ weights, 0, 255))
        # The frame alone settles what is ground before the inside has a say.
        chosen = (
            on_frame & (error <= noise) if fit < 2 else error <= max(INLIER * noise, LEAST_ERROR)
        )
    if noise < UNEVEN * flat_noise:
        return Ground(weights.T.tolist(), noise)
    return Ground.plain(colour)._replace(noise=flat_noise)
