"""Text files as strings, within the stated limits."""

from pathlib import Path

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._io.support.options import ReadOptions
from shapekin._shape.shape import MAX_VERTICES

MAX_TEXT_BYTES = 800_000_000


def read_text(path: Path, options: ReadOptions, per_point: str = "\n") -> str:
    """`per_point` is what the format writes once for each point."""
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise ShapeError(f"it has {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Split it")
    # Escapes keep apart names that differ only in bytes of another encoding.
    text = path.read_text(options.encoding, errors="backslashreplace")
    if "\0" in text:
        raise ShapeError(
            "it is not UTF-8 text. If it was saved as UTF-16, pass ", Option("encoding", "utf-16")
        )
    if size > MAX_VERTICES and text.count(per_point) > MAX_VERTICES:
        raise ShapeError(f"it has more points than the limit of {MAX_VERTICES:,}. Split it")
    return text
