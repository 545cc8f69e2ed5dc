"""One collection of shapes, spread over a Dask cluster."""

try:
    import distributed as _dask  # noqa: F401 (only to explain its absence)
except ImportError as error:
    raise ImportError(
        'shapekin.distributed needs Dask. Install it: pip install "shapekin[distributed]"'
    ) from error

from shapekin.distributed._database import ShardedDatabase

__all__ = ["ShardedDatabase"]
