"""`shapekin classify`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from shapekin._cli.inputs import open_database, split_item
from shapekin._cli.options import (
    By,
    ComparisonFlags,
    Database,
    ReadFlags,
    UseSize,
    given,
    grouped,
)
from shapekin._cli.output import OutputFlags, print_table
from shapekin._cli.queries import Query, QueryFlags, SearchFlags
from shapekin._render.text import as_text

if TYPE_CHECKING:
    from shapekin._learning.classification import Classification, Classifications

PRINTED_LABELS = 5


@grouped
def classify(
    database: Database,
    query: Query,
    *,
    by: By,
    use_size: UseSize = None,
    k: Annotated[
        int | None, Option("-k", "--k", min=1, metavar="N", help="Hits to show; 5 by default.")
    ] = None,
    searching: SearchFlags,
    querying: QueryFlags,
    comparing: ComparisonFlags,
    output: OutputFlags,
    reading: ReadFlags,
) -> None:
    """Name a shape by what the stored shapes' labels teach.

    \b
    Examples:
      shapekin classify leaves.shapes new-leaf.jpg --by species
      shapekin classify leaves.shapes unsorted/ --by folder --csv names.csv
      shapekin classify seeds.shapes tray.png --each --by variety --html names.html
    """
    output.check(database, split_item(query)[0])
    options = given(by=by, use_size=use_size, k=k) | searching.keywords() | comparing.keywords()
    with open_database(database) as db:
        results = db.classify_many(querying.shapes(query, db, reading), **options)
    if output.html:
        from shapekin._web import report

        title = f"Labels from {database.resolve().name}"
        report.write(output.html, title, [report.classifications_section(results)], options)

    def print_results() -> None:
        if querying.are_many(query):
            table = results._table()
            print_table(table.columns, table.rows)
        else:
            _print_one(results[0])

    output.show(results._table, print_results, lambda: _document(results))


def _document(results: "Classifications") -> object:
    records = results._table().records()
    for record, result in zip(records, results, strict=True):
        record["probabilities"] = result._table().records()
    return records


def _print_one(result: "Classification") -> None:
    name = as_text(result.hits.query.key)
    if result.label is None:
        print(f"{name} has no label, since no labelled shape is within the bounds")
        return
    print(f"{name} is {as_text(result.label)}, with confidence {result.confidence:.2f}")
    likeliest = result._table().rows[:PRINTED_LABELS]
    print_table(["label", "probability"], [[label, round(share, 3)] for label, share in likeliest])
    print()
    hits = [[hit.key, hit.metadata[result.by], hit.distance] for hit in result.hits]
    print_table(["nearest", "label", "distance"], hits)
