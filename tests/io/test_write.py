"""What `write` does for every format. Each format's own tests hold its round trip."""

import pytest

import shapekin as sk
from shapekin._io.suffixes import WRITERS

WEDGE, SQUARE = [[0, 0], [4, 0], [0, 3]], [[0, 0], [5, 0], [5, 5], [0, 5]]


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("count", [1, 2])
def test_shapes_without_keys_go_by_their_numbers(tmp_path, suffix, count):
    path = tmp_path / f"out{suffix.upper()}"
    sk.write(path, [WEDGE, SQUARE][:count])
    found = [(shape.key, round(shape.area, 6)) for shape in sk.read(path)]
    assert found == [(f"{path.name}#1", 6), (f"{path.name}#2", 25)][:count]


def test_the_path_of_a_shapes_file_is_not_written(tmp_path):
    sk.write(tmp_path / "first.csv", [WEDGE])
    surveyed = sk.Shape(SQUARE, metadata={"source": "survey"})
    sk.write(tmp_path / "second.csv", [*sk.read(tmp_path / "first.csv"), surveyed])
    sources = [shape.metadata.get("original_source") for shape in sk.read(tmp_path / "second.csv")]
    assert sources == [None, "survey"]


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([sk.Shape(WEDGE, key="a"), sk.Shape(SQUARE, key="a")], "two shapes have the key 'a'"),
        ([WEDGE, [[0, 0]]], "shape 2"),
        ([sk.Shape(WEDGE, metadata={"when": object()})], "cannot hold"),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, shapes, cause):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(ValueError, match=cause):
        sk.write(path, shapes)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]
