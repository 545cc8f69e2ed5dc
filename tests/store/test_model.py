"""Any sequence of operations leaves a database as it would leave a dict."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import shapekin as sk
from stores import outline, ranking

KEYS = st.integers(0, 29).map(str)
NUMBERS = st.integers(0, 9)  # few, so that there are ties
HANDLES = st.integers(0, 1)


class AgainstADict(RuleBasedStateMachine):
    """Two objects write to one folder, and a third reads it."""

    def __init__(self):
        super().__init__()
        self.folder, self.model, self.copies = TemporaryDirectory(), {}, 0
        self.open(Path(self.folder.name) / "db")

    def open(self, path):
        self.path = path
        self.dbs = [sk.ShapeDatabase(path, readonly=only) for only in (False, False, True)]

    def teardown(self):
        for db in self.dbs:
            db.close()
        self.folder.cleanup()

    def store(self, key, number):
        self.model.pop(key, None)
        self.model[key] = sk.Shape(outline(number), key=key, metadata={"odd": number % 2})

    @rule(by=HANDLES, key=KEYS, number=NUMBERS)
    def add(self, by, key, number):
        self.dbs[by].add(outline(number), key, {"odd": number % 2}, replace=True)
        self.store(key, number)

    @rule(
        by=HANDLES,
        items=st.lists(st.tuples(KEYS, NUMBERS), min_size=1, max_size=25),
        mode=st.sampled_from([{}, {"replace": True}, {"on_error": "skip"}]),
    )
    def add_many(self, by, items, mode):
        keys = [key for key, _ in items]
        arguments = [outline(n) for _, n in items], keys, [{"odd": n % 2} for _, n in items]
        if not mode and len({*keys, *self.model}) < len(keys) + len(self.model):
            with pytest.raises(ValueError, match="taken"):
                self.dbs[by].add_many(*arguments)
            return
        self.dbs[by].add_many(*arguments, **mode)
        for key, number in items:
            if "replace" in mode or key not in self.model:
                self.store(key, number)

    @rule(by=HANDLES, keys=st.sets(KEYS, min_size=3))
    def remove(self, by, keys):
        for key in sorted(keys & self.model.keys()):
            self.dbs[by].remove(key)
            del self.model[key]

    @rule(by=HANDLES)
    def reopen(self, by):
        self.dbs[by].close()
        self.dbs[by] = sk.ShapeDatabase(self.path)

    @rule(by=st.integers(0, 2))
    def move_to_a_copy(self, by):
        self.copies += 1
        self.dbs[by].save(copy := self.path.with_name(f"copy-{self.copies}"))
        self.open(copy)

    @rule(whole=st.booleans())
    def lose_index(self, whole):
        for file in sorted(self.path.glob("index/*"))[::2]:
            file.unlink()
        if whole:
            shutil.rmtree(self.path / "index", ignore_errors=True)

    @rule(by=st.integers(0, 2), number=NUMBERS, where=st.sampled_from([None, {"odd": 1}]))
    def search(self, by, number, where):
        passing = [shape for shape in self.model.values() if not where or shape.metadata == where]
        fresh = sk.ShapeDatabase()
        fresh.add_many(passing)
        hits = self.dbs[by].match(outline(number), k=None, where=where)
        assert ranking(hits) == ranking(fresh.match(outline(number), k=None))
        assert all(hit.shape == self.model[hit.key] for hit in hits)

    @invariant()
    def keys_agree(self):
        for db in self.dbs:
            assert (list(db), len(db)) == (list(self.model), len(self.model))


def test_a_database_behaves_like_a_dict(miniature):
    options = settings(max_examples=15, stateful_step_count=40, derandomize=True, deadline=None)
    run_state_machine_as_test(AgainstADict, settings=options)
