"""The learned vector: `embed`, and the network beside a plain reference."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import shapekin as sk
from outlines import bent, blob, ellipse, posed, rectangle
from shapekin._core.shape import vector_levels
from shapekin._core.vector import training_data
from vector_reference import LEARNED, learned_entries

BYTE = 1 / 400  # the step to which each entry is rounded


def outline(seed, closed):
    return blob(seed) if closed else blob(seed)[:110]


def features(shapes):
    return training_data([shape._packed for shape in shapes], [False] * len(shapes))[0]


@pytest.mark.parametrize("closed", [True, False])
def test_the_network_agrees_with_a_plain_reference(closed):
    shapes = [sk.Shape(outline(seed, closed), closed) for seed in range(30)]
    expected = learned_entries(features(shapes).astype(float)).clip(-128 * BYTE, 127 * BYTE)
    assert sk.embed(shapes)[:, :LEARNED] == pytest.approx(expected, abs=0.51 * BYTE)


def test_the_features_of_a_circle_are_those_of_geometry():
    (views,) = features([sk.Shape(ellipse(count=4096))])
    half_angles = np.pi * np.array([1, 2, 3, 5, 8, 12, 18, 25]) / 64
    chords = np.c_[np.cos(half_angles), np.sin(half_angles), 2 * np.sin(half_angles)].ravel()
    # Round a unit circle, r x e sums to 2 pi (1 - range / sqrt(range^2 + 4)) / 2 under the weight.
    squared_ranges = np.array([0.04, 0.25, 1.44])
    areas = np.pi * (1 - np.sqrt(squared_ranges / (squared_ranges + 4)))
    turns = 2 * np.pi * np.array([1, 2, 4]) / 256
    for at_point in views.transpose(0, 2, 1).reshape(128, -1):
        ahead, behind, odd, even = np.split(at_point, [25, 50, 60])
        assert ahead == pytest.approx([*chords, 1], abs=0.01)
        assert behind == pytest.approx(ahead, abs=0.01)
        assert odd[:2] == pytest.approx(0, abs=0.01)
        assert even[:2] == pytest.approx(1, abs=0.01)
        assert even[2:14:4] == pytest.approx(areas, rel=0.01)
        assert even[19:31:4] == pytest.approx(turns / np.sqrt(turns + 1e-3), rel=0.01)


@pytest.mark.parametrize("closed", [True, False])
def test_pose_start_winding_and_mirror_leave_the_vector_as_it_is(closed):
    rng = np.random.default_rng(0)
    for seed in range(40):
        points = outline(seed, closed)
        moved = posed(points, rng.uniform(0, 360), 10 ** rng.uniform(-6, 9), mirrored=seed % 2)
        moved = np.roll(moved[:: rng.choice([-1, 1])], closed * rng.integers(200), axis=0)
        first, second = sk.embed([sk.Shape(points, closed), sk.Shape(moved, closed)])
        assert np.array_equal(first, second)


@pytest.mark.parametrize("closed", [True, False])
def test_a_bent_shaky_mirror_image_is_nearest_to_its_source(closed):
    rng = np.random.default_rng(0)
    sources = [outline(seed, closed) for seed in range(200)]
    changed = [
        posed(bent(points, seed, 0.03) + rng.normal(0, 0.006, points.shape), 70, mirrored=True)
        for seed, points in enumerate(sources)
    ]
    stored = sk.embed(sk.Shape(points, closed) for points in sources)
    queries = sk.embed(sk.Shape(points, closed) for points in changed)
    assert np.mean(cdist(queries, stored).argmin(axis=1) == np.arange(200)) >= 0.95


def test_a_washer_is_nearer_to_a_washer_than_to_a_disc():
    washers = [sk.Shape.from_contours([ellipse(), ellipse(hole, hole)]) for hole in (0.5, 0.4)]
    washer, other, disc = sk.embed([*washers, ellipse()])
    assert 0 < np.linalg.norm(washer - other) < np.linalg.norm(washer - disc)
    assert not disc[LEARNED:].any()


def test_a_vector_depends_on_its_own_shape_alone():
    shapes = [sk.Shape(outline(seed, seed % 3 > 0), seed % 3 > 0) for seed in range(1100)]
    vectors = sk.embed(iter(shapes))
    assert (vectors.shape, vectors.dtype, vectors.flags.c_contiguous) == ((1100, 128), "f4", True)
    for row in 0, 1, 1099:
        assert np.array_equal(vectors[row], sk.embed([shapes[row]])[0])


def test_no_shapes_give_no_rows():
    assert sk.embed([]).shape == (0, 128)


def test_a_bad_input_is_named():
    with pytest.raises(sk.ShapeError, match="shape 1: "):
        sk.embed([rectangle(), [[0, 0], [0, 0], [0, 0]]])
    with pytest.raises(ValueError, match=r"shapekin\.read"):
        sk.embed("leaves")


EMBEDDING = """
import sys
import shapekin as sk
from outlines import blob
from shapekin._core.vector import training_data
shapes = [sk.Shape(blob(seed)[: 100 + seed], closed=seed % 2 == 0) for seed in range(100)]
features, _ = training_data([shape._packed for shape in shapes], [False] * len(shapes))
sys.stdout.buffer.write(sk.embed(shapes).tobytes() + features.tobytes())
"""


def test_every_vector_level_and_thread_count_gives_the_same_bits():
    def output(level, threads):
        settings = {"SHAPEKIN_SIMD": level, "SHAPEKIN_THREADS": str(threads)}
        settings["PYTHONPATH"] = os.pathsep.join(sys.path)
        return subprocess.check_output([sys.executable, "-c", EMBEDDING], env=os.environ | settings)

    assert len({output(level, 1 + i) for i, level in enumerate(vector_levels())}) == 1
