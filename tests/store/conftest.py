import pytest

from shapekin._base import batches
from shapekin._store import index, segment_writer, store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "db"


@pytest.fixture
def miniature(monkeypatch):
    """Sizes at which a few dozen shapes make many batches, segments and merges."""
    monkeypatch.setattr(batches, "MAX_BATCH_ITEMS", 4)
    monkeypatch.setattr(segment_writer, "MAX_BATCH_ITEMS", 4)
    monkeypatch.setattr(segment_writer, "MAX_SEGMENT_SHAPES", 16)
    monkeypatch.setattr(index, "MAX_SEGMENT_SHAPES", 16)
    monkeypatch.setattr(store, "MAX_UNINDEXED_CHANGES", 3)


@pytest.fixture
def described(monkeypatch):
    """The rows that this process has described for the index."""
    rows, add = [], segment_writer.SegmentWriter.add

    def counting(self, new_rows, shapes):
        rows.extend(new_rows)
        add(self, new_rows, shapes)

    monkeypatch.setattr(segment_writer.SegmentWriter, "add", counting)
    return rows
