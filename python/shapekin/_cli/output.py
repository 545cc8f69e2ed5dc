"""Results on the terminal, as JSON, and in CSV and HTML files."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from shapekin import ShapeDatabase
from shapekin._cli.inputs import stored_shape
from shapekin._render.table import Table, json_text
from shapekin._render.text import as_text, three_digits

# Where output is piped, rows are never folded.
UNLIMITED_WIDTH = 1_000_000


Json = Annotated[bool, Option("--json", help="Print JSON in place of the table.")]
Csv = Annotated[
    Path | None, Option("--csv", help="Also write a table for a spreadsheet.", metavar="FILE")
]
Html = Annotated[
    Path | None, Option("--html", help="Also write one page with pictures.", metavar="FILE")
]


@dataclass
class OutputFlags:
    json: Json = False
    csv: Csv = None
    html: Html = None

    def check(self, *inputs: Path) -> None:
        """Refuse now what would otherwise fail after the work, or destroy its input."""
        targets = [target for target in (self.csv, self.html) if target]
        for target in targets:
            check_target(target, inputs)
        if len(set(_resolved(targets))) < len(targets):
            raise ValueError("--csv and --html name the same file. Give each its own")

    def show(
        self,
        full: Callable[[], Table],
        summary: Callable[[], None],
        document: Callable[[], object] | None = None,
    ) -> None:
        """Write the full table wherever it is wanted, and print it or its summary.

        `document` is the JSON of a result that holds more than its table's rows.
        """
        full = cache(full)
        if self.csv:
            text = full().to_csv()
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
            encoding = "ascii" if text.isascii() else "utf-8-sig"
            self.csv.write_text(text, encoding, errors="backslashreplace", newline="")
        if self.json:
            print(json_text(document() if document else full().records()))
        else:
            summary()


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse a file that could not be written, or that is among a command's inputs."""
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", target.parent)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), target)
    if target.exists() and any(map(target.resolve().is_relative_to, _resolved(inputs))):
        raise ValueError(f"{target} is an input, and would be lost. Name another file")


def with_metadata(table: Table, db: ShapeDatabase) -> Table:
    """The table, with the stored metadata of the key in each row."""
    column = table.columns.index("key")
    table.metadata = [stored_shape(db, row[column]).metadata for row in table.rows]
    return table


def _resolved(paths: Iterable[Path]) -> list[Path]:
    return [path.resolve() for path in paths]


def print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if not rows:
        return
    from rich import box, console, table, text

    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(columns):
        is_number = any(type(row[position]) in (int, float) for row in rows)
        side: console.JustifyMethod = "right" if is_number else "left"
        grid.add_column(name, justify=side, no_wrap=is_number, overflow="fold")
    for row in rows:
        cells = (three_digits(cell) if isinstance(cell, float) else as_text(cell) for cell in row)
        grid.add_row(*map(text.Text, cells))
    console.Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(grid)
