import pickle

import numpy as np
import pytest

from labelled import classes, database
from outlines import bent, blob, rectangle


@pytest.fixture(scope="module")
def db():
    shapes, labels = classes([20, 20, 8, 1])
    return database(shapes, [{"kind": int(label), "path": ["a", int(label)]} for label in labels])


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("kind", range(4))
def test_even_a_class_of_one_is_named_with_confidence(db, kind, rerank):
    result = db.classify(bent(blob(kind), 5, 0.02), "kind", rerank=rerank)
    assert result.label == kind
    assert 0.7 < result.confidence <= 1


def test_a_shape_unlike_anything_stored_gets_low_confidence(db):
    angle = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    star = np.c_[np.cos(angle), np.sin(angle)] * np.tile([[1], [0.3]], (7, 1))
    assert max(db.classify(q, "kind").confidence for q in (star, rectangle(9))) < 0.1


def test_neighbours_that_disagree_share_the_confidence():
    db = database([blob(0), blob(0)], [{"kind": "a"}, {"kind": "b"}])
    assert db.classify(blob(0), "kind").confidence == pytest.approx(0.5, abs=0.01)


def test_shapes_without_a_label_do_not_vote():
    db = database([blob(0), blob(0), bent(blob(0), 0)], [{}, {"kind": None}, {"kind": "a"}])
    assert db.classify(blob(0), "kind", k=1).label == "a"


def test_a_label_may_be_a_list_and_the_result_pickles(db):
    assert pickle.loads(pickle.dumps(db.classify(blob(1), "path"))).label == ["a", 1]


def test_no_hits_give_no_label(db):
    result = db.classify(blob(9), "kind", max_distance=0)
    assert (result.label, result.confidence) == (None, 0)


def test_a_field_that_no_shape_has_is_named_in_the_error(db):
    with pytest.raises(ValueError, match="'species'"):
        db.classify(blob(0), "species")
