"""Turning batches of shapes into segments."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from shapekin._base.batches import MAX_BATCH_ITEMS
from shapekin._base.errors import ShapeError
from shapekin._core.search import SegmentBuilder
from shapekin._core.shape import contour_spans
from shapekin._shape.pose import framed
from shapekin._shape.shape import Shape
from shapekin._store.segments import LiveSegment, SegmentFiles, Stamp

# A segment is built in memory, at about 5 KB a shape. Smaller ones make a partial search slower.
MAX_SEGMENT_SHAPES = 1 << 17
# Ctrl-C cannot stop another thread, so only a batch of at most this many contours is given to one.
# More delay Ctrl-C; fewer make shapes with a few holes wait for their descriptors.
MAX_BACKGROUND_CONTOURS = 4 * MAX_BATCH_ITEMS


class SegmentWriter:
    """Describes one batch on other threads while the caller prepares the next.

    Its segments start after the row `start.after`, and are stamped with that stamp's commit.
    """

    def __init__(self, files: SegmentFiles, start: Stamp, to_disk: bool) -> None:
        self._files = files
        self._start = start
        self._to_disk = to_disk
        self._builder = SegmentBuilder()
        self._count = 0
        self._thread = ThreadPoolExecutor(1, "shapekin-index")
        self._busy: Future[None] | None = None
        self.made: list[LiveSegment] = []

    def add(self, rows: Sequence[int], shapes: Sequence[Shape]) -> None:
        """The rows must rise, within a batch and from each batch to the next."""
        if self._count + len(rows) > MAX_SEGMENT_SHAPES:
            self.finish_segment(rows[0] - 1)
        self._wait()
        self._count += len(rows)
        # A small batch is the last one, or has large shapes.
        is_full = len(rows) > MAX_BATCH_ITEMS // 2
        if is_full and _contour_count(shapes) <= MAX_BACKGROUND_CONTOURS:
            self._busy = self._thread.submit(_describe, self._builder, rows, shapes)
        else:
            _describe(self._builder, rows, shapes)

    def finish_segment(self, last: int) -> None:
        """End a segment at the row `last`."""
        self._wait()
        stamp = self._start._replace(last=last)
        built = self._files.in_memory(self._builder, stamp)
        self.made.append((self._to_disk and self._files.write(built)) or built)
        self._count = 0
        self._start = stamp._replace(after=last)

    def _wait(self) -> None:
        if self._busy is not None:
            self._busy.result()

    def close(self) -> None:
        self._thread.shutdown()


def check_describable(shapes: Sequence[Shape]) -> None:
    """Describe shapes and throw the result away.

    A shape that is committed before it is indexed could otherwise make every later search fail.
    """
    for shape in shapes:
        try:
            SegmentBuilder().add_shapes([1], [framed(shape)])
        except RuntimeError as error:
            raise ShapeError(f"{shape!r} cannot be indexed, because of {error}") from error


def _contour_count(shapes: Sequence[Shape]) -> int:
    return sum(len(contour_spans(shape._packed)) for shape in shapes)


def _describe(builder: SegmentBuilder, rows: Sequence[int], shapes: Sequence[Shape]) -> None:
    try:
        builder.add_shapes(rows, [framed(shape) for shape in shapes])
    except RuntimeError:
        check_describable(shapes)  # This names the shape that is to blame.
        raise
