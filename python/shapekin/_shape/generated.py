"""Seeded outlines that stand in for "shapes in general" wherever a model needs examples.

The shipped tables are made from them: after a change here, run the scripts in tools/ again.
"""

from typing import TypeAlias

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from shapekin._base.types import Points

Ring: TypeAlias = NDArray[np.complex128]  # points as x + iy, anticlockwise, with none repeated

POINTS = 256
ANGLES = np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
HARMONICS = np.fft.fftfreq(POINTS, 1 / POINTS)


def generated_outlines(count: int, seed: int) -> list[Points]:
    """Closed outlines of 256 points. A longer list starts with the shorter one of the same seed."""
    rng = RandomState(seed)  # NumPy freezes this generator's stream, and not default_rng's
    kinds = [_blob, _limbed, _star, _limbed]
    rings = (_distorted(kinds[i % len(kinds)](rng), rng) for i in range(count))
    return [ring.view(np.float64).reshape(-1, 2) for ring in rings]


def _waves(rng: RandomState, highest: int, decay: float) -> NDArray[np.float64]:
    """A random periodic function of unit variance, with harmonics from 2 to `highest`."""
    orders = np.arange(2, highest + 1)
    spectrum = np.zeros(POINTS // 2 + 1, complex)
    spectrum[orders] = (rng.randn(len(orders)) + 1j * rng.randn(len(orders))) / orders**decay
    return np.fft.irfft(spectrum) * float(POINTS / np.sqrt(2) / np.linalg.norm(spectrum))


def _blob(rng: RandomState, relief: float = 0.45) -> Ring:
    """A circle whose radius varies smoothly. `relief` bounds the spread of its logarithm."""
    waves = _waves(rng, rng.randint(3, 20), rng.uniform(0.7, 2.0))
    return np.asarray(np.exp(rng.uniform(0.1, 1) * relief * waves + 1j * ANGLES))


def _limbed(rng: RandomState) -> Ring:
    """A body with up to eight tapered, curling limbs, each in a sector of its own."""
    body = _blob(rng, relief=0.2)
    count = rng.randint(1, 9)
    sectors = rng.randint(max(count, 3), 11)
    span = POINTS // sectors
    reach = rng.uniform(0.6, 2.2)
    along = np.linspace(0, 1, 12)
    pieces, done = [], 0
    for sector in np.sort(rng.permutation(sectors)[:count]):
        width = int(span * rng.uniform(0.3, 0.88))
        start = sector * span + rng.randint(span - width)
        right, left = body[start], body[start + width]
        root, across = (right + left) / 2, (left - right) / 2
        turn = np.exp(1j * along * rng.normal(0, 3 / sectors + 0.1))
        heading = turn * np.exp(1j * rng.normal(0, 1.5 / sectors)) * across / abs(across) * -1j
        spine = root + np.cumsum(heading) * reach * rng.uniform(0.3, 1) / len(along)
        taper = 1 - rng.uniform(0, 0.9) * along + rng.uniform(-0.3, 0.5) * np.sin(np.pi * along**2)
        side = across * turn * np.maximum(taper, 0.05)
        pieces += [body[done : start + 1], spine - side, (spine + side)[::-1]]
        done = start + width
    return np.concatenate([*pieces, body[done:]])


def _star(rng: RandomState) -> Ring:
    """A polygon of 3 to 15 corners; half of them have a notch between each two."""
    corners = rng.randint(3, 16)
    depths = [1.0, rng.uniform(0.25, 0.85)] if rng.rand() < 0.5 else [1.0]
    radii = np.tile(depths, corners)
    count, disorder = len(radii), rng.rand()
    angles = (np.arange(count) + disorder * rng.uniform(-0.45, 0.45, count)) * 2 * np.pi / count
    return np.asarray(radii * np.exp(disorder * rng.normal(0, 0.35, count) + 1j * angles))


def _evenly_spaced(ring: Ring) -> Ring:
    path = np.append(ring, ring[0])
    along = np.append(0, np.cumsum(np.abs(np.diff(path))))
    return np.asarray(np.interp(ANGLES * along[-1] / (2 * np.pi), along, path))


def _distorted(ring: Ring, rng: RandomState) -> Ring:
    """The ring squashed, bent, roughened a little and smoothed, as a traced outline would be."""
    ring = _evenly_spaced(ring)
    ring = (ring - ring.mean()) / ring.std() * np.exp(2j * np.pi * rng.rand())
    x, y = ring.real, ring.imag * np.exp(-abs(rng.normal(0, 0.55)))
    # Shears along each axis in turn cannot make the outline cross itself.
    y = y + rng.normal(0, 0.25) * np.sin(x * rng.uniform(0.5, 2) + rng.uniform(0, 2 * np.pi))
    x = x + rng.normal(0, 0.15) * np.sin(y * rng.uniform(0.5, 2.5) + rng.uniform(0, 2 * np.pi))
    ring = _evenly_spaced(x + 1j * y)
    ring += 0.012 * rng.rand() ** 2 * (_waves(rng, 60, 0.5) + 1j * _waves(rng, 60, 0.5))
    blur = rng.uniform(0.3, 2.5) * 2 * np.pi / POINTS
    return np.fft.ifft(np.fft.fft(ring) * np.exp(-0.5 * (blur * HARMONICS) ** 2))
