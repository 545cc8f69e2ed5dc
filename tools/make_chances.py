"""Remake the built-in chance tables for whole shapes, from generated outlines.

Run it after any change to the context distance or the syntactic one.
"""

import json

from shapekin import Shape
from shapekin._search.chance import BUILT_IN_TABLES, whole_chance_table
from shapekin._shape.generated import generated_outlines

SHAPES = {"context": 1000, "syntactic": 250}
# Generated outlines are more alike than real ones of different classes. The lowest percentile of
# the real distances is about this many times theirs; `benches/score.py calibration` tests it.
REAL_SPREAD = {"context": 1.04, "syntactic": 1.73}


def main() -> None:
    tables = {}
    for method, count in SHAPES.items():
        shapes = [Shape(points) for points in generated_outlines(count, seed=1998)]
        for kind in ("closed", "open"):
            distances, chances, power = whole_chance_table(shapes, method, closed=kind == "closed")
            distances = [REAL_SPREAD[method] * distance for distance in distances]
            tables[f"{method} {kind}"] = [rounded(distances), rounded(chances), round(power, 3)]
    lines = [f"{json.dumps(kind)}: {json.dumps(table)}" for kind, table in tables.items()]
    BUILT_IN_TABLES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def rounded(values: list[float]) -> list[float]:
    return [float(f"{value:.4g}") for value in values]


if __name__ == "__main__":
    main()
