import pickle
import sys

import pytest
from PIL import Image

import shapekin as sk
from pictures import MASK
from shapekin._io import sequence
from shapekin._io.coerce import as_shape

KEYS = ["a.png", "oak/b.PNG", "oak/young/a.png"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "oak/young").mkdir(parents=True)
    for key in KEYS:
        Image.fromarray(MASK).save(tmp_path / key)
    for name in ("README.md", "Thumbs.db", ".DS_Store", "oak/._b.PNG"):
        (tmp_path / name).write_text("Leaves")
    return tmp_path


@pytest.fixture
def opened(monkeypatch):
    names, read_file = [], sequence.read_file

    def counted(path, name, *args, **kwargs):
        names.append(name)
        return read_file(path, name, *args, **kwargs)

    monkeypatch.setattr(sequence, "read_file", counted)
    monkeypatch.setenv("SHAPEKIN_THREADS", "1")
    return names


@pytest.mark.parametrize("threads", ["1", "4"])
def test_keys_are_relative_paths_and_other_files_are_reported(folder, monkeypatch, threads):
    monkeypatch.setenv("SHAPEKIN_THREADS", threads)
    shapes = sk.read(folder, prefix="2020/")
    assert [shape.key for shape in shapes] == [f"2020/{key}" for key in KEYS]
    assert [shape.metadata["folder"] for shape in shapes] == ["", "oak", "oak/young"]
    assert shapes[1].metadata["source"] == str(folder.resolve() / "oak/b.PNG")
    assert [item for item, _ in shapes.skipped] == ["2020/README.md"]


def test_a_bad_file_stops_a_folder_unless_skipped(folder):
    (folder / "oak/bad.jpg").write_text("x")
    shapes = sk.read(folder)
    for _ in range(2):
        with pytest.raises(sk.ShapeError, match=r"oak/bad\.jpg"):
            len(shapes)
    shapes = sk.read(folder, on_error="skip")
    assert "not a picture" in dict(shapes.skipped)["oak/bad.jpg"]
    assert len(shapes) == 3


def test_files_are_read_when_needed_and_only_once(folder, opened):
    shapes = sk.read(folder)
    assert not opened
    assert shapes[0].key == "a.png"
    assert opened == ["README.md", "a.png"]
    assert [shape.key for shape in shapes] == [shape.key for shape in list(shapes)] == KEYS
    assert (len(shapes), len(shapes.skipped), shapes[-1].key) == (3, 1, KEYS[-1])
    assert opened == ["README.md", *KEYS]


def test_a_loop_over_a_large_folder_keeps_nothing(folder, opened, monkeypatch):
    monkeypatch.setattr(sequence, "KEPT_BYTES", 0)
    shapes = sk.read(folder)
    assert [shape.key for shape in shapes] == [shape.key for shape in shapes] == KEYS
    assert opened.count("a.png") == 2


def test_files_can_be_left_out_before_they_are_opened(folder, opened):
    assert len(sk.read(folder, include=lambda path: path.name == "a.png")) == 2
    assert opened == ["a.png", "oak/young/a.png"]


def test_a_link_back_to_the_folder_is_followed_once(folder):
    (folder / "oak/loop").symlink_to(folder)
    assert [shape.key for shape in sk.read(folder)] == KEYS


def test_a_half_read_folder_pickles(folder):
    shapes = sk.read(folder)
    assert pickle.loads(pickle.dumps((shapes[0], shapes)))[1][:] == list(shapes)


def test_mistakes_in_the_call_are_reported_at_once(folder):
    with pytest.raises(FileNotFoundError):
        sk.read(folder / "elm")
    with pytest.raises(FileNotFoundError):
        as_shape("elm.png")
    with pytest.raises(sk.ShapeError, match="folder"):
        as_shape(folder)
    with pytest.raises(TypeError, match="label"):
        sk.read(folder, label=True)
    with pytest.raises(ValueError, match="on_error"):
        sk.read(folder, on_error="ignore")


def test_a_missing_library_gives_the_line_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "roifile", None)
    monkeypatch.delitem(sys.modules, "shapekin._io.formats.imagej.reader", raising=False)
    (tmp_path / "a.roi").write_bytes(b"Iout")
    with pytest.raises(sk.ShapeError, match="pip install roifile"):
        as_shape(tmp_path / "a.roi")
