"""`shapekin evaluate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from shapekin._cli.inputs import open_database
from shapekin._cli.options import (
    By,
    Database,
    MaxRotation,
    Mirror,
    UseSize,
    WhereFlag,
    given,
    grouped,
    where_of,
)
from shapekin._cli.output import OutputFlags, print_table
from shapekin._render.text import as_text, counted

if TYPE_CHECKING:
    from shapekin import Evaluation

PRINTED_LABELS = 30
PRINTED_SUSPECTS = 10


@grouped
def evaluate(
    database: Database,
    *,
    by: By,
    groups: Annotated[
        str | None,
        Option(metavar="FIELD", help="Keep these together, such as the leaves of one plant."),
    ] = None,
    folds: Annotated[
        int | None, Option(min=2, metavar="N", help="Parts to leave out in turn; 10 by default.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the folds; 0 by default.")] = None,
    use_size: UseSize = None,
    mirror: Mirror = None,
    where: WhereFlag = None,
    max_rotation: MaxRotation = None,
    output: OutputFlags,
) -> None:
    """Measure how well labels can be told from shape, and find wrong ones.

    \b
    Examples:
      shapekin evaluate leaves.shapes --by species --groups plant
      shapekin evaluate leaves.shapes --by folder --html confusion.html --csv leaves.csv
    """
    output.check(database)
    options = given(by=by, groups=groups, folds=folds, seed=seed, use_size=use_size)
    options |= given(mirror=mirror, where=where_of(where), max_rotation=max_rotation)
    with open_database(database) as db:
        result = db.evaluate(**options)
        if output.html:
            from shapekin._web import report

            section = report.evaluation_section(result, db.__getitem__)
            report.write(output.html, f"Labels in {database.resolve().name}", [section], options)
    output.show(result._table, lambda: _print_summary(result), lambda: _document(result))


def _document(result: "Evaluation") -> object:
    names = "by", "accuracy", "baseline", "labels", "suspects"
    tables = {"confusion": result.confusion.tolist(), "shapes": result._table().records()}
    return {name: getattr(result, name) for name in names} | tables


def _print_summary(result: "Evaluation") -> None:
    print(f"{as_text(result.by)}: {result._summary()}")
    labels = result._labels_table()
    print_table(labels.columns, labels.rows[:PRINTED_LABELS])
    if (more := len(labels.rows) - PRINTED_LABELS) > 0:
        print(f"--json and --html list the other {counted(more, 'label')}")
    if result.suspects:
        suspects = result._suspects_table(PRINTED_SUSPECTS)
        print(f"\n{counted(len(result.suspects), 'suspect')}, the likeliest to be wrong first")
        print_table(suspects.columns, suspects.rows)
