"""`shapekin morphospace`."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from typer import BadParameter, Option

from shapekin._cli.inputs import open_database
from shapekin._cli.options import Database, MaxRotation, WhereFlag, given, grouped, where_of
from shapekin._cli.output import OutputFlags, print_table
from shapekin._render.text import printable

if TYPE_CHECKING:
    from shapekin import Morphospace
    from shapekin._morphospace.permanova import Permanova

# By default, scores are written for the axes that hold this share of the variance. All of them make
# a file several times the size, whose further columns are mostly noise.
WRITTEN_VARIANCE = 0.99
PRINTED_AXES = 6
PRINTED_PAIRS = 28  # all those of eight groups


@grouped
def morphospace(
    database: Database,
    *,
    by: Annotated[
        str | None,
        Option(metavar="FIELD", help="Test whether these groups differ, and draw their means."),
    ] = None,
    color: Annotated[
        str | None, Option(metavar="FIELD", help="Colour the plot by this; --by by default.")
    ] = None,
    permutations: Annotated[
        int | None, Option(min=1, metavar="N", help="Shuffles for the test; 999 by default.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the shuffles; 0 by default.")] = None,
    axes: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Axes to write; by default, 99% of the variance."),
    ] = None,
    mirror: Annotated[
        bool | None,
        Option("--mirror/--no-mirror", help="Whether to flip shapes; by default the data decide."),
    ] = None,
    where: WhereFlag = None,
    max_rotation: MaxRotation = None,
    output: OutputFlags,
) -> None:
    """Show how the stored shapes vary, and how groups differ.

    \b
    Examples:
      shapekin morphospace leaves.shapes --by species --html leaves.html
      shapekin morphospace teeth.shapes --max-rotation 20 --csv scores.csv
    """
    output.check(database)
    testing = given(permutations=permutations, seed=seed)
    if testing and by is None:
        raise BadParameter("it is for the test, which needs --by", param_hint=f"--{min(testing)}")
    if color is not None and not output.html:
        raise BadParameter("it is for the plot, which needs --html", param_hint="--color")
    options = given(mirror=mirror, where=where_of(where), max_rotation=max_rotation)
    with open_database(database) as db:
        space = db.morphospace(**options)
    test = None if by is None else space.permanova(by, **testing)
    if output.html:
        from shapekin._web import report

        section = report.morphospace_section(space, color or by, test)
        title = f"Morphospace of {database.resolve().name}"
        report.write(output.html, title, [section], options | testing)
    enough = int(np.searchsorted(space.variance_ratio.cumsum(), WRITTEN_VARIANCE)) + 1
    # Two axes are always wanted, for a plot.
    written = min(axes or max(enough, 2), space.scores.shape[1])
    output.show(
        lambda: space._table(written),
        lambda: _print_summary(space, test),
        lambda: _document(space, written, test),
    )


def _document(space: "Morphospace", axes: int, test: "Permanova | None") -> object:
    result: dict[str, Any] = {"variance_ratio": space.variance_ratio[:axes].tolist()}
    if test:
        names = "by", "groups", "sizes", "missing", "r2", "f", "p", "permutations"
        result["permanova"] = {name: getattr(test, name) for name in names}
        result["permanova"]["pairs"] = test._table().records() if test._has_pairs else None
    return result | {"shapes": space._table(axes).records()}


def _print_summary(space: "Morphospace", test: "Permanova | None") -> None:
    print(f"Morphospace of {space._caption()}")
    print_table(["axis", "variance", "cumulative"], space._variance_rows(PRINTED_AXES))
    if test:
        print(f"\nPERMANOVA {printable(test._summary())}")
    if test and test._has_pairs and len(test.groups) > 2:
        pairs = test._table()
        print_table(pairs.columns, pairs.rows[:PRINTED_PAIRS])
        if (more := len(pairs.rows) - PRINTED_PAIRS) > 0:
            print(f"--json and --html list the other {more:,} pairs")
