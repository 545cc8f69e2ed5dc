"""Seeded shapes that stand in for "shapes in general" wherever a model needs examples.

The `generator` crate makes them, and describes their families, genera, classes and instances.
"""

from typing import NamedTuple

import numpy as np

from shapekin._base.polylines import points_along
from shapekin._base.types import Points
from shapekin._core.vector import generate

POINTS = 256


class Recipe(NamedTuple):
    """The seeds of one shape. Two shapes are related as far as their leading seeds are equal."""

    family_seed: int
    genus_seed: int
    class_seed: int
    instance_seed: int
    closed: bool = True
    badly_traced: bool = False


def generated_outlines(count: int, seed: int) -> list[Points]:
    """Unrelated outlines of 256 points. A longer list starts with the shorter one of its seed."""
    own_seeds = range(seed << 32, (seed << 32) + count)
    rings = generate([Recipe(own, own, own, own) for own in own_seeds])
    return [points_along(ring, True, np.arange(POINTS) / POINTS) for ring in rings]
