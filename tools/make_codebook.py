"""Remake rust/matcher/tables/codebook.bin, the part index's cells, from generated shapes.

Afterwards raise DESCRIPTOR_VERSION in rust/index/src/segment/reader.rs, and build again.
"""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans

from shapekin import Shape
from shapekin._core.search import part_codes
from shapekin._shape.generated import generated_outlines

TABLE = Path(__file__).parents[1] / "rust/matcher/tables/codebook.bin"
BRANCHES = 128
TRAINING_SHAPES = 3000
# A cell's radius reaches the eighth nearest of this many reference parts.
REFERENCE_PARTS, RANK = 32768, 8


def codes(count: int, seed: int) -> np.ndarray:
    """The parts of generated outlines and of their mirror images."""
    outlines = generated_outlines(count, seed)
    shapes = [Shape(points * [side, 1]) for points in outlines for side in (1, -1)]
    return np.concatenate([part_codes(shape._packed) for shape in shapes]).astype(np.float32)


def kmeans(points: np.ndarray) -> KMeans:
    return KMeans(BRANCHES, max_iter=20, n_init=1, random_state=0).fit(points)


def main() -> None:
    training = codes(TRAINING_SHAPES, seed=101)
    regions = kmeans(training[::5])
    homes = regions.predict(training)
    cells = [kmeans(training[homes == region]).cluster_centers_ for region in range(BRANCHES)]
    centres = np.rint(np.concatenate([regions.cluster_centers_, *cells]))

    reference = np.random.default_rng(0).permutation(codes(1000, seed=102))[:REFERENCE_PARTS]
    radii = KDTree(reference).query(centres[BRANCHES:], [RANK], p=1)[0]
    TABLE.write_bytes(centres.astype(np.uint8).tobytes() + radii.astype("<u2").tobytes())


if __name__ == "__main__":
    main()
