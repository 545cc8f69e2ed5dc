"""A shape database: search, match and cluster outlines."""

from importlib import import_module
from typing import TYPE_CHECKING

from shapekin._core import __version__
from shapekin._errors import DatabaseError, ShapeError
from shapekin._shape import Shape

# These load on first use, so that importing the package costs little more than importing NumPy.
_HOMES = {
    "Alignment": "_align",
    "Clustering": "_clustering",
    "Correspondence": "_correspond",
    "Hit": "_hits",
    "Hits": "_hits",
    "ShapeDatabase": "_database",
    "align": "_align",
    "align_three": "_align",
    "cluster": "_clustering",
    "read": "readers",
}

__all__ = [
    "Alignment",
    "Clustering",
    "Correspondence",
    "DatabaseError",
    "Hit",
    "Hits",
    "Shape",
    "ShapeDatabase",
    "ShapeError",
    "__version__",
    "align",
    "align_three",
    "cluster",
    "read",
]

if TYPE_CHECKING:
    from shapekin._align import Alignment, align, align_three
    from shapekin._clustering import Clustering, cluster
    from shapekin._correspond import Correspondence
    from shapekin._database import ShapeDatabase
    from shapekin._hits import Hit, Hits
    from shapekin.readers import read
else:  # hidden from type checkers, which would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'shapekin' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"shapekin.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
