"""The commands: their arguments, their help, and the library calls that they make."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from shapekin._cli import summaries
from shapekin._cli.inputs import one_shape, open_database, split_item, stored_shape
from shapekin._cli.messages import say_skipped
from shapekin._cli.options import Comparing, Mirror, Reading, assignment, given, grouped
from shapekin._cli.output import Csv, Html, Json, Output
from shapekin._core import __version__
from shapekin._database import ShapeDatabase
from shapekin._errors import ShapeError
from shapekin._show import tables
from shapekin._show.tables import DIGEST_FIELD, Table, json_text
from shapekin._show.text import counted
from shapekin.readers import read

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Database = Annotated[Path, Argument(metavar="DB", help="The database, which is a folder.")]
OnError = Annotated[
    Literal["raise", "skip"], Option(help="Stop at a broken file, or skip and list it.")
]


def _version(wanted: bool) -> None:
    if wanted:
        print(f"shapekin {__version__}")
        raise Exit


@app.callback()
def shapekin(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Search, match and cluster outlines from pictures, tables, maps and drawings.

    \b
    Examples:
      shapekin add leaves.shapes scans/
      shapekin match leaves.shapes new-leaf.jpg --html hits.html
    """


@app.command()
@grouped
def add(
    database: Database,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files and folders.")],
    *,
    prefix: Annotated[str, Option(help="Put this before every key.", metavar="TEXT")] = "",
    metadata: Annotated[
        list[str] | None,
        Option("--set", help="Give every shape this metadata.", metavar="FIELD=VALUE"),
    ] = None,
    on_error: OnError = "raise",
    moved: Annotated[
        bool, Option("--moved", help="The files were added from another place, which is now gone.")
    ] = False,
    json: Json = False,
    reading: Reading,
) -> None:
    """Add what is new or changed in files and folders.

    The database is created if it does not exist.

    \b
    Examples:
      shapekin add leaves.shapes scans/
      shapekin add leaves.shapes 2024/ --prefix 2024/ --set site=A
      shapekin add cells.shapes masks/ --labels --on-error skip
    """
    from shapekin._cli.update import Update

    fields, options = dict(assignment(text, "--set") for text in metadata or []), reading.keywords()
    if fields.keys() & {"source", DIGEST_FIELD}:
        raise ValueError("--set cannot change a shape's source. Choose another name for the field")
    for path in paths:
        read(path, **options)  # a wrong path or option is refused before a database is made
    with ShapeDatabase(database) as db:
        try:
            tally = Update(db, options, prefix, fields, on_error, moved).run(paths)
        except ShapeError as error:
            raise ShapeError(f"{error}. Nothing was added; --on-error skip adds the rest") from None
        total = len(db)
    say_skipped(tally.skipped)
    counts = {name: count for name, count in asdict(tally).items() if name != "skipped"}
    if not any(counts.values()) and not (total and tally.skipped):
        raise ShapeError(f"no shapes were found in {', '.join(map(str, paths))}")
    if json:
        skipped = [item._asdict() for item in tally.skipped]
        print(json_text(counts | {"skipped": skipped, "shapes": total}))
    else:
        done = [f"{count:,} {name}" for name, count in counts.items() if count or name == "added"]
        print(f"{', '.join(done)}. The database holds {counted(total, 'shape')}.")


@app.command()
@grouped
def match(
    database: Database,
    query: Annotated[str, Argument(metavar="QUERY", help="A file, FILE#ITEM or a folder.")],
    *,
    k: Annotated[
        int | None,
        Option("-k", "--k", min=1, metavar="N", help="Hits: 10, or all within --max-distance."),
    ] = None,
    partial: Annotated[
        bool | None, Option(help="The query or the stored shapes are cut, hidden or pieces.")
    ] = None,
    rerank: Annotated[
        bool | None, Option("--rerank", help="Use how the stored shapes relate to one another.")
    ] = None,
    exact: Annotated[bool | None, Option("--exact", help="Compare with every shape.")] = None,
    max_distance: Annotated[
        float | None, Option(help="Leave out hits beyond this.", metavar="DISTANCE")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(help="Leave this shape out; may be repeated.", metavar="KEY")
    ] = None,
    each: Annotated[bool, Option("--each", help="Match each shape in the file.")] = False,
    key: Annotated[bool, Option("--key", help="QUERY is the key of a stored shape.")] = False,
    on_error: OnError = "raise",
    comparing: Comparing,
    output: Output,
    reading: Reading,
) -> None:
    """Find the stored shapes that are most like a query.

    \b
    Examples:
      shapekin match leaves.shapes new-leaf.jpg -k 5 --html hits.html
      shapekin match pots.shapes sherd.csv --open --where site=A
      shapekin match leaves.shapes plate.png --each --csv hits.csv
    """
    output.check(database, split_item(query)[0])
    search = given(partial=partial, rerank=rerank, exact=exact, max_distance=max_distance)
    search |= comparing.keywords() | given(exclude=exclude)
    count = 10 if k is None and max_distance is None else k
    many = not key and (each or os.path.isdir(query))  # noqa: PTH112 ("" is no folder)
    with open_database(database) as db:
        if key:
            search["exclude"] = [*(exclude or []), query]
            results = [db.match(stored_shape(db, query), count, **search)]
        elif many:
            queries = read(query, on_error=on_error, **reading.keywords())
            results = db.match_many(queries, count, **search)
            say_skipped(queries.skipped)
        else:
            results = [db.match(one_shape(query, reading.keywords()), count, **search)]
    if not results:
        raise ShapeError(f"no shapes were found in {query}")
    if output.html:
        from shapekin._show import report

        title = f"Matches in {database.resolve().name}"
        report.write(output.html, title, report.hits_sections(results), search)
    output.show(
        lambda: tables.queries_table(results) if many else tables.hits_table(results[0]),
        lambda: summaries.print_hits(*results),
    )


@app.command()
@grouped
def correspond(
    a: Annotated[str, Argument(metavar="A", help="A file, or FILE#ITEM.")],
    b: Annotated[str, Argument(metavar="B", help="Another or, with --db, a key.")],
    *,
    database: Annotated[
        Path | None, Option("--db", metavar="DB", help="Take B from this database.")
    ] = None,
    measure: Annotated[
        Literal["chance", "ssd"] | None,
        Option(help="Rank parts by chance, as by default, or by distance."),
    ] = None,
    mirror: Mirror = None,
    output: Output,
    reading: Reading,
) -> None:
    """Show which parts of two shapes belong together.

    \b
    Examples:
      shapekin correspond sherd.png vessel.png --html parts.html
      shapekin correspond new-leaf.jpg oak/12.jpg --db leaves.shapes
    """
    output.check(split_item(a)[0], database or split_item(b)[0])
    options = given(measure=measure, mirror=mirror)
    with open_database(database) if database else ShapeDatabase() as db:
        first = one_shape(a, reading.keywords())
        second = stored_shape(db, b) if database else one_shape(b, reading.keywords())
        found = db.correspond(first, second, **options)
    if output.html:
        from shapekin._show import report

        title = f"{first.key} and {second.key}"
        report.write(output.html, title, [report.correspondence_section(found)], options)
    output.show(lambda: tables.parts_table(found), lambda: summaries.print_parts(found))


@app.command()
@grouped
def cluster(
    database: Database,
    *,
    n_clusters: Annotated[
        int | None,
        Option("-n", "--n-clusters", min=1, metavar="N", help="Chosen from the shapes by default."),
    ] = None,
    algorithm: Annotated[
        Literal["linkage", "temperature"] | None, Option(help="The default is linkage.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For random steps; 0 by default.")] = None,
    comparing: Comparing,
    output: Output,
) -> None:
    """Group the stored shapes by form.

    \b
    Examples:
      shapekin cluster leaves.shapes --html clusters.html
      shapekin cluster leaves.shapes -n 12 --where site=A --csv clusters.csv
    """
    output.check(database)
    options = given(n_clusters=n_clusters, algorithm=algorithm, seed=seed) | comparing.keywords()
    with open_database(database) as db:
        found = db.cluster(**options)
        if output.html:
            from shapekin._show import report

            title = f"Clusters in {database.resolve().name}"
            report.write(output.html, title, [report.clustering_section(found)], options)
        output.show(
            lambda: _with_metadata(tables.cluster_table(found), db),
            lambda: summaries.print_clusters(found),
        )


@app.command()
@grouped
def duplicates(
    database: Database,
    *,
    max_distance: Annotated[
        float | None,
        Option(help="By default, only copies of one outline count.", metavar="DISTANCE"),
    ] = None,
    comparing: Comparing,
    output: Output,
) -> None:
    """List the groups of copies of one shape, in any pose.

    \b
    Examples:
      shapekin duplicates parts.shapes --max-scale 1.01
      shapekin duplicates masks.shapes --max-distance 0.1 --html copies.html
    """
    output.check(database)
    options = given(max_distance=max_distance) | comparing.keywords()
    with open_database(database) as db:
        groups = db.duplicates(**options)
        if output.html:
            from shapekin._show import report

            section = report.duplicates_section(groups, db.__getitem__)
            report.write(
                output.html, f"Duplicates in {database.resolve().name}", [section], options
            )
        output.show(
            lambda: _with_metadata(tables.duplicates_table(groups), db),
            lambda: summaries.print_duplicates(groups),
        )


def _with_metadata(table: Table, db: ShapeDatabase) -> Table:
    column = table.columns.index("key")
    table.metadata = [stored_shape(db, row[column]).metadata for row in table.rows]
    return table


@app.command()
def info(database: Database, json: Json = False, csv: Csv = None) -> None:
    """Count the shapes, and list their metadata.

    \b
    Examples:
      shapekin info leaves.shapes
      shapekin info leaves.shapes --csv every-shape.csv
    """
    output = Output(csv=csv)
    output.check(database)
    with open_database(database) as db:
        facts = summaries.database_facts(db)
        output.show(
            lambda: _with_metadata(Table(["key"], [[key] for key in db]), db),
            lambda: print(json_text(facts)) if json else summaries.print_facts(facts),
        )


@app.command()
def demo(
    folder: Annotated[
        Path, Option(help="Where to put the pictures and the report.", metavar="DIR")
    ] = Path("shapekin-demo"),
    html: Html = None,
) -> None:
    """Search letters from several fonts, and write a report.

    \b
    Examples:
      shapekin demo
    """
    from shapekin._cli.demo import run_demo

    Output(html=html).check()
    run_demo(folder, html or folder / "report.html")
