"""Outlines as Fourier series, in which a change of pose is a multiplication.

An outline is a complex function of the share t of its length, and its *harmonics* are the
coefficients of exp(2πikt) for each order k. An open curve is traced there and back, so that it is a
ring too; starting that ring halfway round reverses the curve.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapekin._base.arrays import summit_offsets
from shapekin._base.types import Bools, Complexes, Floats, Integers
from shapekin._core.semilandmarks import standard_samples
from shapekin._shape.shape import Shape

# The highest order. A lower one cannot tell a leaf's tip from its base; a higher one adds noise.
MAX_ORDER = 24
ORDERS = np.r_[1 : MAX_ORDER + 1, -1 : -MAX_ORDER - 1 : -1]
# Points round a ring, and starts that are tried on it. Both must be several to the shortest wave.
SAMPLES = 256
STARTS = 128


def harmonics_of(shapes: Sequence[Shape], closed: bool) -> Complexes:
    """A row for each shape's main contour, with no position, size or winding."""
    count = SAMPLES if closed else SAMPLES // 2 + 1
    samples = standard_samples([shape._packed for shape in shapes], count)
    rings = samples if closed else np.hstack([samples, samples[:, -2:0:-1]])
    return np.fft.fft(rings, norm="forward")[:, ORDERS]


def outline_of(harmonics: Complexes, closed: bool) -> Complexes:
    """Points along the smooth outline or open curve that has these harmonics."""
    shares = np.arange(SAMPLES if closed else SAMPLES // 2 + 1) / SAMPLES
    return _waves(shares) @ harmonics


def mirror_image(harmonics: Complexes) -> Complexes:
    """Flipped from left to right, and run backwards so that the winding stays."""
    return -harmonics.conj()


class Poses(NamedTuple):
    """Poses of outlines: mirrored, then started at another share, then turned by some radians.

    Each array has a row for each outline, and may have a column for each candidate pose.
    """

    mirrored: Bools
    starts: Floats
    rotations: Floats
    harmonics: Complexes  # of the outline in that pose, along a further axis

    def chosen(self, columns: Integers) -> "Poses":
        """One candidate for each outline."""
        return Poses._make(array[np.arange(len(columns)), columns] for array in self)

    def squared_distances(self, targets: Complexes, weights: Floats) -> Floats:
        differences = self.harmonics - targets
        distances: Floats = (differences.real**2 + differences.imag**2) @ weights
        return distances


@dataclass(frozen=True)
class PoseSearch:
    """Finds the poses that bring outlines near a template, with a weight for each harmonic."""

    template: Complexes
    weights: Floats
    closed: bool
    mirror: bool
    max_rotation: float  # in radians

    def best(self, harmonics: Complexes) -> Poses:
        candidates = self.candidates(harmonics, 1)
        distances = candidates.squared_distances(self.template, self.weights)
        return candidates.chosen(distances.argmin(axis=1))

    def candidates(self, harmonics: Complexes, count: int) -> Poses:
        """Up to `count` locally best poses of each outline, and as many of its mirror image."""
        sides = [False, True] if self.mirror else [False]
        found = [self._of_one_side(harmonics, mirrored, count) for mirrored in sides]
        return Poses._make(np.concatenate(arrays, axis=1) for arrays in zip(*found, strict=True))

    def _of_one_side(self, harmonics: Complexes, mirrored: bool, count: int) -> Poses:
        if mirrored:
            harmonics = mirror_image(harmonics)
        weighted = self.template.conj() * self.weights
        if self.closed:
            correlations = (harmonics * weighted) @ _waves(np.arange(STARTS) / STARTS).T
            starts = _highest_peaks(self._agreement(correlations), count) / STARTS
        else:
            starts = np.tile([0.0, 0.5], (len(harmonics), 1))
        shifted = harmonics[:, None] * _waves(starts)
        rotations = np.clip(-np.angle(shifted @ weighted), -self.max_rotation, self.max_rotation)
        shifted *= np.exp(1j * rotations)[..., None]
        return Poses(np.full(starts.shape, mirrored), starts, rotations, shifted)

    def _agreement(self, correlations: Complexes) -> Floats:
        """The real part of each correlation, after the best rotation that is allowed."""
        agreement: Floats = np.abs(correlations)
        if self.max_rotation < np.pi:
            agreement *= np.cos(np.maximum(np.abs(np.angle(correlations)) - self.max_rotation, 0))
        return agreement


def _waves(shares: Floats) -> Complexes:
    """exp(2πikt) for each share t, with the orders k along a further axis."""
    first = np.exp(2j * np.pi * shares)[..., None]
    # Powers are many times cheaper than exponentials.
    positive = np.cumprod(np.broadcast_to(first, (*shares.shape, MAX_ORDER)), axis=-1)
    return np.concatenate([positive, positive.conj()], axis=-1)


def _highest_peaks(rows: Floats, count: int) -> Floats:
    """The fractional places of the peaks in cyclic rows. A row with too few repeats its highest."""
    before, after = np.roll(rows, 1, axis=1), np.roll(rows, -1, axis=1)
    heights = np.where((rows >= before) & (rows >= after), rows, -np.inf)
    row = np.arange(len(rows))[:, None]
    peaks = np.argpartition(-heights, range(count), axis=1)[:, :count]
    peaks = np.where(np.isfinite(heights[row, peaks]), peaks, peaks[:, :1])
    places: Floats = peaks + summit_offsets(rows, peaks)
    return places
