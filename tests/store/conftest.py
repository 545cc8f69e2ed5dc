import pytest

from shapekin._store import catalog, describe, index, store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "db"


@pytest.fixture
def miniature(monkeypatch):
    """Sizes at which a few dozen shapes make many batches, segments and merges."""
    monkeypatch.setattr(catalog, "BATCH_SHAPES", 4)
    monkeypatch.setattr(describe, "BATCH_SHAPES", 4)
    monkeypatch.setattr(describe, "MAX_SEGMENT_SHAPES", 16)
    monkeypatch.setattr(index, "MAX_SEGMENT_SHAPES", 16)
    monkeypatch.setattr(store, "MAX_UNINDEXED_CHANGES", 3)


@pytest.fixture
def described(monkeypatch):
    """The rows that this process has described for the index."""
    rows, add = [], describe.Describer.add

    def counting(self, new_rows, shapes):
        rows.extend(new_rows)
        add(self, new_rows, shapes)

    monkeypatch.setattr(describe.Describer, "add", counting)
    return rows
