"""The work and the space that a database takes as it grows and shrinks."""

import shapekin as sk
from shapekin._store import index, store
from stores import assert_holds, bytes_in, fill, make, outline, segment_files


def test_opening_describes_nothing_again(path, described):
    with sk.ShapeDatabase(path) as db:
        fill(db, range(20))
        db.add(outline(20), "20")
        db.remove("0")
        db.save(path.parent / "copy")
    assert described == list(range(1, 22))
    for folder in (path, path.parent / "copy"):
        assert len(sk.ShapeDatabase(folder).match(outline(0), k=None)) == 20
    assert len(described) == 21


def test_single_adds_are_described_once_and_merged_a_few_times(described, monkeypatch):
    copied, merged = [], index.Index._merged

    def counting(self, group, *arguments):
        copied.extend(piece.count for piece in group if len(group) > 1)
        return merged(self, group, *arguments)

    monkeypatch.setattr(index.Index, "_merged", counting)
    monkeypatch.setattr(store, "MAX_UNINDEXED_CHANGES", 4)
    db = sk.ShapeDatabase()
    for n in range(1600):  # as many steps as 100,000 adds take at the real setting
        db.add(outline(n % 50))
    assert described == list(range(1, 1601))
    assert sum(copied) < 20 * 1600  # to merge all at each step would copy each 200 times
    assert db._store.read(lambda snapshot: len(snapshot.segments)) <= 5


def test_removal_gives_its_space_back(path, tmp_path):
    full = bytes_in(make(path, range(300)))
    with sk.ShapeDatabase(path) as db:
        for n in range(300):
            if n // 30 != 4:
                db.remove(str(n))
    fresh = bytes_in(make(tmp_path / "fresh", range(120, 150)))
    assert bytes_in(path) < 1.3 * fresh < full / 3
    assert_holds(sk.ShapeDatabase(path), range(120, 150))


def test_replacing_everything_again_and_again_takes_no_more_space(path):
    once = bytes_in(make(path, range(100)))
    with sk.ShapeDatabase(path) as db:
        for _ in range(6):
            fill(db, range(100), replace=True)
    assert bytes_in(path) < 1.2 * once
    assert len(segment_files(path)) == 1
