"""The ways to display a result, as base classes.

A result says what it looks like in `_scene`, and what its rows are in `_table`. The libraries that
draw and tabulate are slow to import, so they load on first use.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from shapekin._render.scene import Scene
    from shapekin._render.table import Table


class Drawable:
    """Draws itself in a notebook.

    It is no abstract base class, because that would slow down `isinstance(value, Shape)`.
    """

    __slots__ = ()

    def _scene(self) -> "Scene":
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        from shapekin._render.svg import to_svg

        return to_svg(self._scene())


class Plottable(Drawable):
    """Draws itself with matplotlib, too."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw this result with matplotlib.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> ax = sk.align([[0, 0], [4, 0], [0, 3]], [[0, 0], [8, 0], [0, 6]]).plot()
        >>> ax.figure.savefig("alignment.png")
        """
        from shapekin._render.axes import draw_scene

        return draw_scene(self._scene(), ax)


class Tabular(Plottable, ABC):
    """Lists itself as a table, too."""

    @abstractmethod
    def _table(self) -> "Table": ...

    def to_frame(self) -> "DataFrame":
        """List this result as a pandas table.

        Returns
        -------
        pandas.DataFrame
            A row for each hit, pair of points, part or clustered shape.

        Examples
        --------
        >>> alignment = sk.align([[0, 0], [4, 0], [0, 3]], [[0, 0], [8, 0], [0, 6]])
        >>> list(alignment.to_frame().columns)
        ['point', 'a_x', 'a_y', 'b_x', 'b_y', 'residual', 'inlier']
        """
        return self._table().to_frame()
