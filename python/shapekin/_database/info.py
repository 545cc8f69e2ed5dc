"""A summary of what a database holds."""

from pathlib import Path
from typing import Any

from shapekin._base.metadata import DIGEST_FIELD
from shapekin._store.snapshot import Snapshot
from shapekin._store.store import Store

COMMONEST_VALUES = 3


def database_info(store: Store, folder: Path | None) -> dict[str, Any]:
    count, closed = store.read(_count_shapes)
    files = folder.rglob("*") if folder else ()
    return {
        "path": str(folder) if folder else None,
        "shapes": count,
        "closed": closed,
        "open": count - closed,
        "bytes": sum(file.stat().st_size for file in files if file.is_file()),
        "reference_shapes": len(store.catalog.reference()) or None,
        "fields": {
            field: {
                "values": values,
                "commonest": store.catalog.commonest_values(field, COMMONEST_VALUES),
            }
            for field, values in store.catalog.value_counts().items()
            if field != DIGEST_FIELD
        },
    }


def _count_shapes(snapshot: Snapshot) -> tuple[int, int]:
    """The number of shapes, and of closed ones."""
    return snapshot.head.shapes, int((snapshot.closed & snapshot.alive).sum())
