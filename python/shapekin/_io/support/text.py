"""Text files as strings, within the stated limits."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._io.support.options import ReadOptions
from shapekin._shape.shape import MAX_VERTICES

MAX_TEXT_BYTES = 800_000_000
# A file is scanned in blocks of this many bytes. Larger ones fall out of the processor's cache,
# and with smaller ones the time goes into Python.
BLOCK_BYTES = 1 << 18


def read_text(path: Path, options: ReadOptions, per_point: str = "\n") -> str:
    """The text, with "\\n" ending its lines.

    `per_point` is a character that the format writes once for each point. It is counted before
    the file is loaded, so that too many points are refused at once.
    """
    if checked_size(path) > MAX_VERTICES:
        # Old Macs end a line with a carriage return alone.
        check_mark_count(file_blocks(path), "\n\r" if per_point == "\n" else per_point)
    try:
        # Escapes keep apart names that differ only in bytes of another encoding.
        text = path.read_text(options.encoding, errors="backslashreplace")
    except UnicodeError as error:
        raise ShapeError(
            f"it is not {options.encoding} text ({error}). Pass another ", Option("encoding")
        ) from None
    if "\0" in text:
        raise ShapeError(
            "it is not UTF-8 text. If it was saved as UTF-16, pass ", Option("encoding", "utf-16")
        )
    return text.removeprefix("\ufeff")


def checked_size(path: Path) -> int:
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise ShapeError(f"it has {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Split it")
    return size


def check_point_count(count: int) -> None:
    if count > MAX_VERTICES:
        raise ShapeError(f"it has more points than the limit of {MAX_VERTICES:,}. Split it")


def check_mark_count(blocks: Iterable[bytes], marks: str, marks_per_point: int = 1) -> None:
    """Refuse a text in which any one of the characters `marks` stands for too many points."""
    for counts in running_counts(blocks, marks):
        # There is one mark fewer than there are points, if marks only stand between them.
        check_point_count(max(counts) // marks_per_point + 1)


def running_counts(blocks: Iterable[bytes], marks: str) -> Iterator[list[int]]:
    """After each block, how often each of the characters `marks` has occurred so far."""
    counts = np.zeros(len(marks), np.int64)
    for block in blocks:
        codes = np.frombuffer(block, np.uint8)
        counts += [np.count_nonzero(codes == mark) for mark in marks.encode()]
        yield counts.tolist()


def file_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            yield block


def text_blocks(text: str) -> Iterator[bytes]:
    for start in range(0, len(text), BLOCK_BYTES):
        yield text[start : start + BLOCK_BYTES].encode(errors="replace")
