import zipfile

import numpy as np
import pytest

import shapekin as sk
from annotation_files import PIECES, SQUARE, areas, farthest_point, pixels_of, reasons, run_lengths
from pictures import read_text


def polygon(points, attributes='label="cat"', inside="", tag="polygon"):
    text = ";".join(f"{x:.2f},{y:.2f}" for x, y in points)
    return f'<{tag} {attributes} points="{text}">{inside}</{tag}>'


def image(*elements, name="a.png"):
    return f'<image id="0" name="{name}" width="100" height="100">{"".join(elements)}</image>'


def document(*elements):
    start = '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>'
    return f"{start}{''.join(elements)}</annotations>"


def cvat(tmp_path, *elements):
    return read_text(tmp_path / "a.xml", document(*elements))


def test_each_kind_of_element_is_read_or_reported(tmp_path):
    attribute = '<attribute name="mood">calm &amp; née</attribute>'
    shapes = cvat(
        tmp_path,
        image(
            polygon(SQUARE, 'label="cat" occluded="1" source="manual"', attribute),
            '<ellipse label="eye" cx="50" cy="60" rx="10" ry="2" rotation="30"/>',
            polygon(SQUARE[:3], tag="polyline"),
            '<box label="cat" xtl="0" ytl="0" xbr="5" ybr="5"/><tag label="night"/>',
            polygon(SQUARE, tag="points"),
        ),
    )
    assert [shape.key for shape in shapes] == [f"a.xml#a.png:{n}" for n in (1, 2, 3)]
    assert [shape.closed for shape in shapes] == [True, True, False]
    assert areas(shapes) == pytest.approx([100, 20 * np.pi, 50], rel=0.001)
    assert farthest_point(shapes[1], (50, 60)) == pytest.approx([50 + 5 * 3**0.5, 65])
    expected = {"label": "cat", "image": "a.png", "occluded": True, "mood": "calm & née"}
    assert shapes[0].metadata.items() >= expected.items()
    assert len(shapes.skipped) == 3


def test_a_mask_runs_along_the_rows_of_its_box(tmp_path):
    runs = ", ".join(map(str, run_lengths(PIECES)))
    (shape,) = cvat(
        tmp_path, image(f'<mask rle="{runs}" left="7" top="2" width="40" height="30"/>')
    )
    assert np.array_equal(pixels_of(shape, (32, 47)), np.pad(PIECES, [(2, 0), (7, 0)]))


def test_a_group_is_one_region_within_one_picture_and_label(tmp_path):
    def pair(first, second):
        return image(polygon(SQUARE, first), polygon(SQUARE + 5, second))

    cat, dog, ungrouped = 'label="cat" group_id="3"', 'label="dog" group_id="3"', 'group_id="0"'
    shapes = cvat(tmp_path, pair(cat, cat), pair(cat, dog), pair(ungrouped, ungrouped))
    assert areas(shapes) == [175, 100, 100, 100, 100]


def test_a_track_gives_a_shape_for_each_frame_in_which_it_is_seen(tmp_path):
    size = "<original_size><width>25</width><height>25</height></original_size>"
    frames = [
        polygon(SQUARE * (1 + n), f'frame="{n}" keyframe="{int(n != 1)}" outside="{int(n == 3)}"')
        for n in range(4)
    ]
    track = f'<track id="5" label="car">{"".join(frames)}</track>'
    shapes = cvat(tmp_path, f"<meta><task>{size}</task></meta>", track)
    assert areas(shapes) == [100, 400, 625]
    assert shapes[1].key == "a.xml#5:1"
    expected = {"label": "car", "track_id": 5, "frame": 1, "keyframe": False}
    assert shapes[1].metadata.items() >= expected.items()
    assert "no longer seen" in reasons(shapes)


def test_the_zip_is_read_as_it_is_downloaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", document(image(polygon(SQUARE))))
        archive.writestr("images/a.png", b"")
    assert areas(sk.read(tmp_path / "task.zip")) == [100]


@pytest.mark.parametrize(
    "text",
    [
        "<annotation><object/></annotation>",
        "<annotations><item/></annotations>",
        '<!DOCTYPE plist [<!ENTITY a "b">]><plist/>',
        '<?xml version="1.0" encoding="unheard-of"?><a/>',
        "no XML",
    ],
)
def test_other_xml_does_not_stop_a_folder(tmp_path, text):
    (tmp_path / "a.xml").write_text(text)
    assert "not CVAT" in reasons(sk.read(tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_refused(tmp_path, encoding):
    text = f'<!DOCTYPE annotations [<!ENTITY a "b">]><annotations>{image(name="&a;")}</annotations>'
    with pytest.raises(sk.ShapeError, match="entities"):
        list(read_text(tmp_path / "a.xml", text.encode(encoding)))


def test_a_file_that_was_cut_short_is_an_error_in_a_folder_too(tmp_path):
    (tmp_path / "a.xml").write_text(document(image(polygon(SQUARE)))[:-20])
    with pytest.raises(sk.ShapeError, match="not valid XML"):
        list(sk.read(tmp_path))
