"""Plots, notebook pictures, tables and reports.

Each result is laid out once, as a `Scene`, which matplotlib and SVG both draw. This module has only
the methods that results inherit, and imports the rest on first use.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from shapekin._show.scene import Scene

# More make a dendrogram too tall for a screen or a printed page.
MAX_LEAVES = 40


class Drawable:
    """Draws itself in a notebook."""

    __slots__ = ()

    def _scene(self) -> "Scene":
        from shapekin._show.views import view

        return view(self)

    def _repr_svg_(self) -> str:
        from shapekin._show.svg import to_svg

        return to_svg(self._scene())


class Plottable(Drawable):
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw this on matplotlib axes, new ones by default, and return them."""
        from shapekin._show.axes import draw_scene

        return draw_scene(self._scene(), ax)


class Tabular(Plottable):
    def to_frame(self) -> "DataFrame":
        """A pandas table, with a row for each hit, pair of points, part or clustered shape."""
        from shapekin._show.tables import table

        return table(self).to_frame()


class Hierarchical(Tabular):
    def plot(self: Any, ax: "Axes | None" = None, *, max_leaves: int = MAX_LEAVES) -> "Axes":
        """Draw a dendrogram on matplotlib axes, new ones by default, and return them.

        Up to `max_leaves` shapes are each a leaf. Beyond that, the largest clusters are.
        """
        from shapekin._show.axes import draw_scene
        from shapekin._show.dendrogram import dendrogram

        return draw_scene(dendrogram(self, max_leaves), ax)
