"""How far looked-up chances are from exact ones, for the parts of real shapes.

    python benches/cpf_error.py FOLDER

FOLDER has one subfolder of pictures for each class. Each probed part is compared with the whole
reference set, which gives the distance at which its exact CPF takes each value; the tables are then
asked for the chance of that distance.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import shapekin as sk
from shapekin._core.correspond import CpfTables, compute_tables
from shapekin._pairwise.cpf_tables import built_in_shapes, built_in_tables, reference_parts

SHAPES, PROBES = 400, 1000
CHANCES = np.array([1e-1, 1e-2, 1e-3, 1e-4, 2e-5])

Codes = NDArray[np.float32]


def report(title: str, tables: CpfTables, reference: Codes, probes: Codes) -> None:
    mirror = np.repeat(np.float32([1, -1]), reference.shape[1] // 2)
    reference = np.vstack([reference, reference * mirror])
    squares = (reference**2).sum(axis=1)
    ranks = np.ceil(CHANCES * len(reference)).astype(int)
    radii = [np.sort(squares - 2 * (reference @ code))[ranks - 1] + code @ code for code in probes]

    print(f"\n{title}, {len(reference):,} parts with their mirror images\n")
    print("| Exact chance | Median factor off | 90th percentile | Looked up / exact, median |")
    print("|---|---|---|---|")
    for rank, distances in zip(ranks, np.transpose(radii), strict=True):
        exact = rank / len(reference)
        errors = np.array(tables.log_chances(probes, distances.tolist())) - np.log(exact)
        typical, high = np.exp(np.percentile(np.abs(errors), [50, 90]))
        print(f"| {exact:.1g} | {typical:.2f} | {high:.2f} | {np.exp(np.median(errors)):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="The error of looked-up against exact CPFs.")
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*/*"))
    if len(paths) < 2:
        parser.error("expected pictures in subfolders, one for each class")
    chosen = np.random.default_rng(0).permutation(len(paths))[:SHAPES]
    shapes = [sk.Shape(sk.read(paths[i])[0].points) for i in chosen]
    own, probes = reference_parts(shapes[::2]), reference_parts(shapes[1::2])[:PROBES]
    report("The built-in set", built_in_tables(), reference_parts(built_in_shapes()), probes)
    report("Other shapes of the folder", CpfTables(compute_tables(own)), own, probes)


if __name__ == "__main__":
    main()
