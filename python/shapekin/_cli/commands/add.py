"""`shapekin add`."""

import errno
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from shapekin import ShapeDatabase, ShapeError, read
from shapekin._base.disk import create_whole
from shapekin._cli.messages import say, say_skipped, with_flags
from shapekin._cli.options import Database, OnError, ReadFlags, assignment, grouped
from shapekin._cli.output import Json
from shapekin._cli.shape_counts import uneven_counts_note
from shapekin._render.table import json_text
from shapekin._render.text import counted

COUNTS = ("added", "replaced", "moved", "removed", "unchanged")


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
    reading: ReadFlags,
) -> None:
    """Add what is new or changed in files and folders.

    The database is created if it does not exist.

    \b
    Examples:
      shapekin add leaves.shapes scans/
      shapekin add leaves.shapes 2024/ --prefix 2024/ --set site=A
      shapekin add cells.shapes masks/ --labels --on-error skip
    """
    fields = dict(assignment(text, "--set") for text in metadata or [])
    options = reading.keywords()
    # A wrong path or option is refused here, before a database is made.
    sources = [read(path, on_error=on_error, prefix=prefix, **options) for path in paths]

    def sync_into(folder: Path) -> tuple[Any, int]:
        with ShapeDatabase(folder) as db:
            try:
                synced = db.sync(*sources, metadata=fields, moved=moved)
            except ShapeError as error:
                advice = ". Nothing was added; --on-error skip adds the rest"
                raise ShapeError(error.message, advice) from None
            total = len(db)
        if not any(getattr(synced, name) for name in COUNTS) and not (total and synced.skipped):
            say_skipped(synced.skipped)
            raise ShapeError(f"no shapes were found in {', '.join(map(str, paths))}")
        return synced, total

    try:
        # A new database is filled under another name, so that a failure leaves none behind.
        synced, total = (
            sync_into(database) if database.exists() else create_whole(database, sync_into)
        )
    except OSError as error:
        if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
            raise
        synced, total = sync_into(database)  # Another process has made it in the meantime.
    say_skipped(synced.skipped)
    if note := uneven_counts_note(synced.shapes_per_file):
        say(note)
    counts = {name: getattr(synced, name) for name in COUNTS}
    if json:
        skipped = [{"item": item, "reason": with_flags(why)} for item, why in synced.skipped]
        print(json_text(counts | {"skipped": skipped, "shapes": total}))
    else:
        done = [f"{count:,} {name}" for name, count in counts.items() if count or name == "added"]
        print(f"{', '.join(done)}. The database holds {counted(total, 'shape')}.")
