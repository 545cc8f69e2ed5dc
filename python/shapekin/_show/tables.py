"""Results as rows, and rows as pandas, CSV or JSON."""

import csv
import io
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from shapekin._hits import Hits
from shapekin._types import Metadata, Points

if TYPE_CHECKING:
    from pandas import DataFrame

    from shapekin._align import Alignment
    from shapekin._clustering import Clustering
    from shapekin._correspond import Correspondence

# The metadata field in which `shapekin add` notes how a picture was when it was read.
DIGEST_FIELD = "source_digest"

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?")


@dataclass
class Table:
    """`metadata`, if there is any, has an item for each row."""

    columns: Sequence[str]
    rows: list[Sequence[Any]]
    metadata: list[Metadata] = field(default_factory=list)

    def flat(self) -> "Table":
        """With a column for each field of the metadata."""
        if not self.metadata:
            return self
        fields = dict.fromkeys(name for item in self.metadata for name in item)
        fields.pop(DIGEST_FIELD, None)
        columns = list(self.columns)
        for name in fields:
            while name in columns:
                name = f"metadata.{name}"
            columns.append(name)
        pairs = zip(self.rows, self.metadata, strict=True)
        return Table(columns, [[*row, *map(item.get, fields)] for row, item in pairs])

    def to_frame(self) -> "DataFrame":
        try:
            from pandas import DataFrame
        except ImportError as error:
            raise ImportError(
                "to_frame needs pandas. Install it with: pip install pandas"
            ) from error
        flat = self.flat()
        return DataFrame(flat.rows, columns=list(flat.columns))

    def to_csv(self) -> str:
        flat, text = self.flat(), io.StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in [flat.columns, *flat.rows])
        return text.getvalue()

    def to_json(self) -> str:
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        for record, metadata in zip(records, self.metadata, strict=False):
            record["metadata"] = {k: value for k, value in metadata.items() if k != DIGEST_FIELD}
        return json_text(records)


def json_text(value: Any) -> str:
    return json.dumps(_finite(value), indent=2)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def table(result: Any) -> Table:
    from shapekin._align import Alignment
    from shapekin._correspond import Correspondence

    match result:
        case Hits():
            return hits_table(result)
        case Alignment():
            return alignment_table(result)
        case Correspondence():
            return parts_table(result)
    return cluster_table(result)


def hits_table(hits: Hits) -> Table:
    measures = ["key", "distance", "chance", "expected", "mirrored", "rotation", "scale"]
    return Table(
        ["rank", *measures, "query_coverage", "hit_coverage"],
        [
            [rank, *(getattr(hit, name) for name in measures), *hit.coverage]
            for rank, hit in enumerate(hits, 1)
        ],
        [hit.metadata for hit in hits],
    )


def queries_table(results: Sequence[Hits]) -> Table:
    """The hits of several queries, one after another."""
    whole = Table([], [])
    for hits in results:
        one = hits_table(hits)
        whole.columns = ["query", *one.columns]
        whole.rows += [[hits.query.key, *row] for row in one.rows]
        whole.metadata += one.metadata
    return whole


def alignment_table(alignment: "Alignment") -> Table:
    numbers = np.c_[alignment.points_a, alignment.points_b, alignment.residuals].tolist()
    pairs = enumerate(zip(numbers, alignment.inliers.tolist(), strict=True), 1)
    columns = ["point", "a_x", "a_y", "b_x", "b_y", "residual", "inlier"]
    return Table(columns, [[number, *row, inlier] for number, (row, inlier) in pairs])


def parts_table(correspondence: "Correspondence") -> Table:
    """Each part's chance, its share of either shape's outline, and its ends."""
    parts = correspondence.parts
    lengths = np.array([[_length(part.a), _length(part.b)] for part in parts])
    shares = (lengths / lengths.sum(axis=0)).tolist()
    ends = [f"{side}_{end}_{axis}" for side in "ab" for end in ("start", "end") for axis in "xy"]
    rows: list[Sequence[Any]] = []
    for number, ((a, b, chance), share) in enumerate(zip(parts, shares, strict=True), 1):
        matched = a is not None and b is not None
        rows.append(
            [number, matched, chance, *share, correspondence.mirrored, *_ends(a), *_ends(b)]
        )
    return Table(["part", "matched", "chance", "a_share", "b_share", "mirrored", *ends], rows)


def _length(stretch: Points | None) -> float:
    return 0.0 if stretch is None else float(np.hypot(*np.diff(stretch, axis=0).T).sum())


def _ends(stretch: Points | None) -> list[Any]:
    return [None] * 4 if stretch is None else stretch[[0, -1]].ravel().tolist()


def cluster_table(clustering: "Clustering") -> Table:
    pairs = zip(clustering.keys, clustering.labels.tolist(), strict=True)
    rows: list[Sequence[Any]] = [
        [key, label, key == clustering.medoids[label]] for key, label in pairs
    ]
    return Table(["key", "cluster", "is_medoid"], rows)


def cluster_members(clustering: "Clustering") -> list[list[Any]]:
    """The keys of each cluster, its medoid first."""
    members = [[medoid] for medoid in clustering.medoids]
    for key, label in zip(clustering.keys, clustering.labels.tolist(), strict=True):
        if key != clustering.medoids[label]:
            members[label].append(key)
    return members


def duplicates_table(groups: Sequence[Sequence[str]]) -> Table:
    return Table(["group", "key"], [[i, key] for i, keys in enumerate(groups) for key in keys])
