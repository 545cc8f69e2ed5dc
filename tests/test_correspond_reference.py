"""The reference set of part correspondence, and its tables."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import shapekin as sk
from outlines import bent, blob, ellipse, rectangle
from shapekin._core.correspond import CpfTables, part_codes
from shapekin._core.shape import vector_levels
from shapekin._pairwise.cpf_tables import (
    BUILT_IN_TABLES,
    built_in_shapes,
    built_in_tables,
    reference_parts,
)
from shapekin._pairwise.part_matcher import PartMatcher
from shapekin._shape.generated import generated_outlines

A, B = sk.Shape(blob(1)), sk.Shape(bent(blob(1), 0, 0.15))


def best_chance(model):
    return model.correspond(A, B).parts[0].chance


def test_the_shipped_tables_give_about_the_exact_chances_of_the_generated_set():
    reference = reference_parts(built_in_shapes())
    reference = np.vstack([reference, reference * np.repeat(np.float32([1, -1]), 8)])
    probes = reference_parts([sk.Shape(points) for points in generated_outlines(20, seed=7)])[:100]
    chances = [0.1, 0.01, 0.001]
    radii = [np.quantile(((reference - code) ** 2).sum(axis=1), chances) for code in probes]
    for chance, distances, factor in zip(
        chances, np.transpose(radii), [1.1, 1.3, 1.7], strict=True
    ):
        looked_up = built_in_tables().log_chances(probes, distances.tolist())
        assert np.median(abs(looked_up - np.log(chance))) < np.log(factor)


def test_a_circle_has_a_part_for_each_ordered_pair_of_its_ten_key_points():
    assert len(part_codes(sk.Shape(ellipse())._packed)) == 10 * 9


def test_a_match_is_less_surprising_among_shapes_of_its_own_kind():
    kin = [bent(blob(1), seed, 0.15) for seed in range(1, 20)]
    among_kin = sk.ShapeDatabase(reference=kin).correspond(A, B).parts[0].chance
    assert among_kin > 30 * best_chance(PartMatcher(None))


@pytest.mark.parametrize(
    "shape", [sk.Shape(rectangle()), sk.Shape(ellipse()), sk.Shape([[0, 0], [1, 0]], closed=False)]
)
def test_one_plain_shape_is_enough_for_a_reference_set(shape):
    found = PartMatcher([shape]).correspond(A, A)
    assert all(0 < part.chance < 1 for part in found.parts)
    np.testing.assert_allclose(found.transfer(A.points), A.points, atol=0.01)


def test_a_model_gives_one_answer_in_threads_and_after_pickling():
    model = PartMatcher([sk.Shape(blob(seed)) for seed in range(5, 9)])
    unused = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(3) as pool:
        chances = set(pool.map(best_chance, [model] * 6))
    assert chances == {best_chance(unused)} == {best_chance(pickle.loads(pickle.dumps(model)))}


def test_every_vector_level_and_thread_count_gives_the_same_parts():
    script = (
        "import shapekin as sk; from outlines import blob;"
        "db = sk.ShapeDatabase(reference=[blob(i) for i in range(3)]);"
        "print([db.correspond(blob(i), blob(i + 1))._spans for i in range(5, 9)])"
    )
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ
            | {"SHAPEKIN_SIMD": level, "SHAPEKIN_THREADS": str(n), "PYTHONPATH": path},
        )
        for n, level in enumerate(vector_levels(), start=1)
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("size", [0, 4, 1000])
def test_truncated_tables_are_refused(size):
    with pytest.raises(ValueError, match="damaged"):
        CpfTables(BUILT_IN_TABLES.read_bytes()[:size])


def test_an_empty_reference_set_is_refused():
    with pytest.raises(ValueError, match="no shapes"):
        PartMatcher([])
