"""Seeded outlines and poses for the tests."""

import numpy as np


def xy(z):
    return np.c_[z.real, z.imag]


def blob(seed, count=200):
    """A smooth outline with a few limbs and no symmetry."""
    rng = np.random.default_rng(seed)
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    orders = np.arange(2, 9)
    waves = np.cos(np.outer(angle, orders) + rng.uniform(0, 2 * np.pi, len(orders)))
    return xy(np.exp(waves @ rng.normal(scale=0.45 / orders) + 1j * angle))


def ellipse(width=1.0, height=1.0, centre=(0, 0), count=200):
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[width * np.cos(angle), height * np.sin(angle)] + centre


def rectangle(width=1.0, height=1.0):
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], dtype=float)


def posed(points, degrees=0.0, scale=1.0, offset=(0, 0), mirrored=False):
    """Flip left to right if mirrored, then turn, scale and move."""
    z = np.asarray(points) @ [-1 if mirrored else 1, 1j]
    return xy(z * scale * np.exp(1j * np.radians(degrees))) + offset


def bent(points, seed, strength=0.08):
    """A smooth deformation; point i of the result is the partner of point i."""
    rng = np.random.default_rng(seed)
    return points + strength * np.sin(
        points @ rng.normal(scale=1.5, size=(2, 2)) + rng.random(2) * 6
    )
