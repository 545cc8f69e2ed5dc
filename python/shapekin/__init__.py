"""A shape database: search, match and cluster outlines."""

from importlib import import_module
from typing import Any

from shapekin._core import __version__
from shapekin._errors import DatabaseError, ShapeError
from shapekin._shape import Shape

# These load on first use, so that importing the package costs little more than importing NumPy.
_HOMES = {
    "Alignment": "_align",
    "align": "_align",
    "align_three": "_align",
    "Clustering": "_clustering",
    "cluster": "_clustering",
    "Correspondence": "_correspond",
    "Hit": "_hits",
    "Hits": "_hits",
    "ShapeDatabase": "_database",
    "read": "readers",
}

__all__ = ["DatabaseError", "Shape", "ShapeError", "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'shapekin' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"shapekin.{_HOMES[name]}"), name)
    return globals()[name]
