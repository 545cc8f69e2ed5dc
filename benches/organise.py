"""The time and memory of duplicates, the neighbour graph, re-ranking and clustering.

    python benches/organise.py --size 100000 --kind relatives

`relatives` are stretched and bent copies of generated outlines, `copies` are ten outlines in many
poses, and `circles` and `rectangles` are what they say. Memory is the peak of the process beyond
what it held once the shapes were stored, as Unix reports it.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np

import shapekin as sk
from scale import POINTS, Ring, posed, relatives, standardised, xy
from shapekin._shape.generated import generated_outlines

ORIGINALS = 100
QUERIES = 20


def outlines(kind: str, count: int, rng: np.random.Generator) -> Iterator[Ring]:
    originals = [standardised(points @ [1, 1j]) for points in generated_outlines(ORIGINALS, 0)]
    if kind == "relatives":
        return relatives(originals, count, rng)
    make = {
        "copies": lambda: originals[rng.integers(10)],
        "circles": lambda: np.exp(2j * np.pi * np.arange(POINTS) / POINTS),
        "rectangles": lambda: np.array([0, 1, 1, 0]) * rng.uniform(1, 4) + [0, 0, 1j, 1j],
    }[kind]
    return (posed(make(), rng) for _ in range(count))


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    kinds = ["relatives", "copies", "circles", "rectangles"]
    parser.add_argument("--kind", choices=kinds, default="relatives")
    parser.add_argument("--skip", nargs="*", default=[], help="stages to leave out")
    options, rng = parser.parse_args(), np.random.default_rng(0)

    db = sk.ShapeDatabase()
    first = db.add_many(map(xy, outlines(options.kind, options.size, rng))).keys[0]
    queries = [xy(ring) for ring in outlines(options.kind, QUERIES, rng)]
    near = db.match(db[first], 2)[-1].distance / 2
    stages: dict[str, tuple[Callable[[np.ndarray], object], int]] = {
        "duplicates": (lambda _: f"{len(db.duplicates())} groups", 1),
        "within": (lambda _: f"{len(db.duplicates(near))} groups within {near:.3f}", 1),
        "neighbors": (lambda _: f"{db.neighbors(10).nnz} entries", 1),
        "graph": (lambda query: db.match(query, rerank=True)[0], 1),
        "match": (lambda query: db.match(query)[0], QUERIES),
        "rerank": (lambda query: db.match(query, rerank=True)[0], QUERIES),
        "exclude": (lambda query: db.match(query, rerank=True, exclude=first)[0], 3),
        "update": (lambda query: db.match(db[db.add(query)], rerank=True)[0], 3),
        "cluster": (lambda _: db.cluster(), 1),
        "temperature": (lambda _: db.cluster(algorithm="temperature"), 1),
    }
    stored = peak_megabytes()
    print(f"{'stage':12}{'seconds':>10}{'CPU':>10}{'peak MB':>9}")
    for name, (work, repeats) in stages.items():
        if name not in options.skip:
            start = np.array([time.perf_counter(), time.process_time()])
            results = [work(query) for query in queries[:repeats]]
            wall, cpu = ([time.perf_counter(), time.process_time()] - start) / repeats
            memory = peak_megabytes() - stored
            print(f"{name:12}{wall:10.4f}{cpu:10.4f}{memory:9.0f}  {results[-1]}", flush=True)


if __name__ == "__main__":
    main()
