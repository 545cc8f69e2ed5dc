"""What each command prints for a person to read."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from shapekin._cli.output import print_table
from shapekin._database import ShapeDatabase
from shapekin._hits import Hits
from shapekin._show.tables import DIGEST_FIELD, cluster_members, duplicates_table, parts_table
from shapekin._show.text import as_text, counted, printable, shortened

if TYPE_CHECKING:
    from shapekin._clustering import Clustering
    from shapekin._correspond import Correspondence

EXAMPLES = 3


def print_hits(*results: Hits) -> None:
    for number, hits in enumerate(results):
        print("\n" * (number > 0) + f"{counted(len(hits), 'hit')} for {as_text(hits.query.key)}")
        rows = [[i, h.key, h.distance, h.expected, h.mirrored] for i, h in enumerate(hits, 1)]
        print_table(["rank", "key", "distance", "expected", "mirrored"], rows)


def print_parts(correspondence: "Correspondence") -> None:
    names = f"{correspondence.a.key} (a) and {correspondence.b.key} (b)"
    print(f"Parts of {printable(names)}{', as mirror images' * correspondence.mirrored}")
    rows = [
        [number, chance if matched else "no partner", *(f"{s:.0%}" * (s > 0) for s in (a, b))]
        for number, matched, chance, a, b, *_ in parts_table(correspondence).rows
    ]
    print_table(["part", "chance", "share of a", "share of b"], rows)


def print_clusters(clustering: "Clustering") -> None:
    members = cluster_members(clustering)
    print(f"{counted(len(clustering.keys), 'shape')} in {counted(len(members), 'cluster')}")
    rows = [[i, len(keys), keys[0], _some(keys[1:])] for i, keys in enumerate(members)]
    print_table(["cluster", "size", "medoid", "others"], rows)


def print_duplicates(groups: Sequence[Sequence[str]]) -> None:
    print(f"{counted(len(groups), 'group')} of duplicates")
    print_table(["group", "key"], duplicates_table(groups).rows)


def _some(items: Sequence[str], count: int | None = None) -> str:
    return ", ".join(items[:EXAMPLES]) + ", ..." * ((count or len(items)) > EXAMPLES)


def database_facts(db: ShapeDatabase) -> dict[str, Any]:
    assert db.path is not None
    store = db._store
    count, closed = store.read(lambda now: (now.head.shapes, int((now.closed & now.alive).sum())))
    return {
        "path": str(db.path),
        "shapes": count,
        "closed": closed,
        "open": count - closed,
        "bytes": sum(file.stat().st_size for file in db.path.rglob("*") if file.is_file()),
        "reference_shapes": len(store.catalog.reference()) or None,
        "fields": _fields(db),
    }


def _fields(db: ShapeDatabase) -> dict[str, Any]:
    """For each field that `where` can select by, how many values it has, and the commonest."""
    run = db._store.catalog.connection.run
    counts = run("SELECT field, count(DISTINCT value) FROM fields GROUP BY field")
    commonest = "SELECT value FROM fields WHERE field = ? GROUP BY 1 ORDER BY -count(*), 1 LIMIT ?"
    return {
        field: {
            "values": count,
            "commonest": [json.loads(value) for (value,) in run(commonest, field, EXAMPLES)],
        }
        for field, count in counts
        if field != DIGEST_FIELD
    }


def print_facts(facts: dict[str, Any]) -> None:
    print(
        f"{printable(facts['path'])}: {counted(facts['shapes'], 'shape')} ({facts['closed']:,} "
        f"closed, {facts['open']:,} open), {facts['bytes'] / 1e6:,.1f} MB"
    )
    if facts["reference_shapes"]:
        print(f"Chances come from {counted(facts['reference_shapes'], 'shape')} of its own")
    rows = []
    for name, field in facts["fields"].items():
        examples = [
            shortened(json.dumps(one, ensure_ascii=False), 30) for one in field["commonest"]
        ]
        rows.append([name, field["values"], _some(examples, field["values"])])
    print_table(["field", "values", "commonest"], rows)
