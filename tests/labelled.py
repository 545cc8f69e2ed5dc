"""Seeded collections with known classes, and copies in disguise."""

import numpy as np

import shapekin as sk
from outlines import bent, blob, posed


def database(shapes, metadata=None, path=None):
    db = sk.ShapeDatabase(path)
    db.add_many(shapes, keys=[str(i) for i in range(len(shapes))], metadata=metadata)
    return db


def classes(sizes):
    """Bent versions of one outline for each size, shuffled, and the class of each."""
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    return [bent(blob(label), 1000 + i, 0.04) for i, label in enumerate(labels)], labels


def disguised(rings, seed):
    """A copy in another pose, start and winding, with collinear points added, in float32."""
    rng = np.random.default_rng(seed)
    pose = (rng.uniform(0, 360), rng.uniform(20, 200), rng.uniform(-500, 500, 2), seed % 2)
    copies = []
    for ring in rings:
        between = ring + rng.random((len(ring), 1)) * (np.roll(ring, -1, axis=0) - ring)
        dense = np.c_[ring, between].reshape(-1, 2)[:: rng.choice([-1, 1])]
        copies.append(posed(np.roll(dense, rng.integers(len(dense)), axis=0), *pose))
    return sk.Shape.from_contours([ring.astype(np.float32) for ring in copies])


def keys(hits):
    return [hit.key for hit in hits]
