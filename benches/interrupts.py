"""How long each long call can keep Ctrl-C waiting.

    python benches/interrupts.py [--size 100000] [--seconds 4] [--only large|many]

A timer signal arrives every 10 ms, and its handler notes when Python lets it run. The longest gap
is the longest that Ctrl-C would go unnoticed. A call that outlasts `--seconds` is interrupted, and
the time that it takes to end is measured too. It needs no data, and does not run on Windows.
"""

import argparse
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

import shapekin as sk
from shapekin._clustering.linkage import linkage_tree
from shapekin._clustering.superparamagnetic import temperature_levels
from shapekin._search.graph.nodes import NeighborLists
from shapekin._search.graph.shape_graph import NEIGHBORS
from shapekin._shape.generated import generated_outlines

TICK_SECONDS = 0.01
# Just under the limit, since `morph` adds a few.
HUGE_VERTICES = 19_990_000

Case = tuple[str, Callable[[], object]]


class Tick(NamedTuple):
    clock: float
    cpu: float
    place: str

    @classmethod
    def now(cls, place: str) -> "Tick":
        return cls(time.perf_counter(), time.process_time(), place)


def measure(call: Callable[[], object], seconds: float) -> str:
    """The cells of a call's row. The gap in CPU time does not grow when the machine is busy."""
    ticks = [Tick.now("the start")]

    def tick(_: int, frame: FrameType) -> None:
        ticks.append(Tick.now(f"{frame.f_code.co_name}:{frame.f_lineno}"))
        if ticks[-1].clock - ticks[0].clock > seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, lambda *_: None)  # for a signal that is on its way
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, tick)
    try:
        signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        stopping = "finished"
    except KeyboardInterrupt:
        stopping = f"{time.perf_counter() - ticks[-1].clock:.2f}"
    ticks.append(Tick.now("the end"))
    gaps = np.diff([one.clock for one in ticks])
    cpu_gaps = np.diff([one.cpu for one in ticks])
    place = ticks[gaps.argmax() + 1].place
    return f"{gaps.sum():.1f} | {gaps.max():.2f} | {cpu_gaps.max():.2f} | {place} | {stopping}"


def wavy_ring(count: int) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radius = 1 + 0.3 * np.sin(3 * angle) + 0.1 * np.cos(7 * angle + 1)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)]


def scattered(count: int) -> sk.Shape:
    """A shape of this many small contours."""
    places = np.random.default_rng(0).uniform(0, 4 * count**0.5, (count, 1, 2))
    return sk.Shape.from_contours(wavy_ring(12) + places)


def calls_on_one_shape(name: str, shape: sk.Shape, db: sk.ShapeDatabase) -> Iterator[Case]:
    contours = shape.contours
    yield f"`Shape`, {name}", lambda: sk.Shape.from_contours(contours)
    yield f"`add` and `match`, {name}", lambda: add_and_match(shape)
    yield f"partial `match`, {name}", lambda: db.match(shape, partial=True)
    yield f"`align` and `transfer`, {name}", lambda: sk.align(shape, shape).transfer(shape.points)


def add_and_match(shape: sk.Shape) -> None:
    db = sk.ShapeDatabase()
    db.add(shape)
    db.match(wavy_ring(50), partial=True)
    db.duplicates()


def calls_on_large_shapes() -> Iterator[Case]:
    a, b = generated_outlines(2, seed=0)
    db = sk.ShapeDatabase()
    db.add(a)
    slowest = {"exact": True, "segments": 128, "merge_limit": 8}
    yield "`align(exact=True, segments=128)`", lambda: sk.align(a, b, **slowest)
    pieces = scattered(2000)
    yield "`correspond`, 2,000 contours", lambda: db.correspond(pieces, pieces).transfer(a)
    huge = sk.Shape(wavy_ring(HUGE_VERTICES))
    yield from calls_on_one_shape("20 million vertices", huge, db)
    yield "`correspond`, 20 million vertices", lambda: db.correspond(huge, huge).parts
    yield "`morph`, 20 million vertices", lambda: sk.align(huge, a).morph(0.5)
    yield from calls_on_one_shape("300,000 contours", scattered(300_000), db)


def calls_on_many_shapes(size: int, folder: Path) -> Iterator[Case]:
    shapes = [sk.Shape(points) for points in generated_outlines(size, seed=0)]
    piece = sk.Shape(shapes[0].points[:100], closed=False)
    db = sk.ShapeDatabase(folder / "varied")
    yield "`add_many`, to the end", lambda: db.add_many(shapes)
    yield "`save`, to the end", lambda: db.save(folder / "saved")
    yield "exact partial `match`", lambda: db.match(piece, partial=True, exact=True)
    yield "exact `match_many`", lambda: db.match_many(shapes, exact=True)
    yield "partial `match_many`", lambda: db.match_many(shapes, partial=True)
    yield "exact syntactic `match`", lambda: db.match(shapes[0], method="syntactic", exact=True)
    yield "`neighbors`", lambda: db.neighbors(10)
    yield "`duplicates`, to the end", db.duplicates
    # Finding the neighbours would take minutes, so those of random points stand in for them.
    points = np.random.default_rng(0).normal(size=(size, 3))
    distances, others = KDTree(points).query(points, NEIGHBORS + 1)
    nearest = NeighborLists(others[:, 1:].astype(np.int32), distances[:, 1:].astype(np.float32))
    yield "`cluster` after the neighbours, to the end", lambda: linkage_tree(nearest)
    yield "`cluster` by temperature", lambda: temperature_levels(nearest, seed=0)
    copies = sk.ShapeDatabase()
    copies.add_many([shapes[0]] * size)
    yield "partial `match` among copies, bounded", lambda: copies.match(piece, max_rotation=30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="shapes in the database")
    parser.add_argument("--seconds", type=float, default=4, help="when to interrupt a call")
    parser.add_argument("--only", choices=["large", "many"], help="large shapes, or many shapes")
    arguments = parser.parse_args()
    print("| Call | Ran, s | Longest gap, s | In CPU s | Where | Time to stop, s |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        groups = {
            "large": calls_on_large_shapes(),
            "many": calls_on_many_shapes(arguments.size, Path(folder)),
        }
        for group in [arguments.only] if arguments.only else groups:
            for name, call in groups[group]:
                seconds = np.inf if name.endswith("to the end") else arguments.seconds
                print(f"| {name} | {measure(call, seconds)} |", flush=True)


if __name__ == "__main__":
    main()
