"""`shapekin trace`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from shapekin import ShapeError
from shapekin._cli.options import PictureFlags, grouped
from shapekin._cli.output import OutputFlags, print_table
from shapekin._cli.trace_review import TracedPicture, odd_ones_first, review_table, traced_pictures
from shapekin._io.files import absolute
from shapekin._io.sequence import read_files
from shapekin._io.suffixes import READERS
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.folders import has_picture_suffix
from shapekin._io.support.options import ReadOptions
from shapekin._render.text import counted

# The terminal lists this many pictures. The other outputs list all of them.
MAX_ROWS_PRINTED = 20


@grouped
def trace(
    path: Annotated[Path, Argument(metavar="PATH", help="A picture, or a folder of them.")],
    *,
    tracing: PictureFlags,
    output: OutputFlags,
) -> None:
    """Show what is traced in each picture, those unlike the rest first.

    Nothing is stored. With --html, each picture is shown with its outlines drawn over it. Once they
    look right, give the same options to add.

    \b
    Examples:
      shapekin trace scans/ --html traces.html
      shapekin trace otoliths/ --largest --fill-holes --html traces.html
    """
    path = path.expanduser()
    path.stat()
    root = absolute(path)
    options = ReadOptions(**tracing.keywords())
    # The report may well be written into the folder again, so only pictures are guarded.
    targets = [
        target for target in (output.csv, output.html) if target and has_picture_suffix(target)
    ]
    output.check(*targets, *([] if root.is_dir() else [root]))

    pictures = odd_ones_first(_trace_all(root, options))
    if not pictures:
        raise ShapeError(f"no pictures were found in {path}")
    if output.html:
        from shapekin._web import overlays, report

        section = overlays.traces_section(pictures, options)
        report.write(output.html, f"Traces of {root.name}", [section], options.given())
    output.show(lambda: review_table(pictures), lambda: _print_summary(pictures, output))


def _trace_all(root: Path, options: ReadOptions) -> list[TracedPicture]:
    is_folder = root.is_dir()
    # A file that is named on its own is tried as a picture unless its suffix says otherwise.
    is_other_format = (
        not is_folder and root.suffix.lower() in READERS and not has_picture_suffix(root)
    )
    if is_other_format:
        return []
    pictures = []
    for file, outcomes in read_files(root, options, only=has_picture_suffix if is_folder else None):
        name = file.relative_to(root).as_posix() if is_folder else file.name
        pictures += traced_pictures(file, coerced_json(name), outcomes)
    return pictures


def _print_summary(pictures: list[TracedPicture], output: OutputFlags) -> None:
    table = review_table(pictures[:MAX_ROWS_PRINTED])
    print_table(table.columns, table.rows)
    if len(pictures) > MAX_ROWS_PRINTED:
        print(f"and {len(pictures) - MAX_ROWS_PRINTED:,} more")
    shapes = sum(picture.shapes for picture in pictures)
    failed = sum(picture.failed for picture in pictures)
    unusual = sum(bool(picture.unusual) for picture in pictures)
    advice = "" if output.html else " See the outlines with --html FILE."
    print(
        f"{counted(len(pictures), 'picture')} gave {counted(shapes, 'shape')}: {failed:,} failed, "
        f"and {unusual:,} unlike the rest.{advice}"
    )
