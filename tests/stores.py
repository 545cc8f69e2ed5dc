"""What the tests of the database and its store share."""

import multiprocessing
from functools import cache

import pytest

import shapekin as sk
from outlines import blob

CAN_FORK = "fork" in multiprocessing.get_all_start_methods()
FORK = multiprocessing.get_context("fork" if CAN_FORK else None)
PATIENCE = 60  # seconds; only a test that fails waits this long


@cache
def outline(number):
    return blob(number, count=48)


def fill(db, numbers, **options):
    """Add outline n under the key "n"."""
    keys, fields = [str(n) for n in numbers], [{"n": n, "odd": n % 2} for n in numbers]
    return db.add_many([outline(n) for n in numbers], keys, fields, **options)


def make(path, *runs):
    with sk.ShapeDatabase(path) as db:
        for numbers in runs:
            fill(db, numbers)
    return path


def ranking(hits):
    return [(hit.key, hit.distance) for hit in hits]


def assert_holds(db, numbers):
    """Exactly these outlines, in the catalog and in the index, as if added in one batch."""
    assert list(db) == [str(n) for n in numbers]
    assert len(db) == len(numbers)
    for n in numbers:
        assert (db[str(n)].points == outline(n)).all()
    assert ranking(db.match(outline(0), k=None)) == _ranking_of(tuple(numbers))


@cache
def _ranking_of(numbers):
    fresh = sk.ShapeDatabase()
    fill(fresh, numbers)
    return ranking(fresh.match(outline(0), k=None))


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def segment_files(folder):
    return sorted((folder / "index").iterdir())


def start(work, *arguments):
    if not CAN_FORK:
        pytest.skip("this system cannot fork")
    process = FORK.Process(target=work, args=arguments, daemon=True)
    process.start()
    return process


def finish(process):
    """Its exit code, which is 0 unless it raised or was killed."""
    process.join(PATIENCE)
    process.kill()
    return process.exitcode
