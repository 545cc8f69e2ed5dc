"""What people use today for the same job. Each peer imports its own package."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from cases import Points, resample, standardise

Table = Callable[[list[Points], list[Points]], np.ndarray]


def _pairwise(prepare: Callable, measure: Callable) -> Table:
    def table(queries: list[Points], stored: list[Points]) -> np.ndarray:
        rows, columns = [prepare(q) for q in queries], [prepare(s) for s in stored]
        return np.array([[measure(a, b) for b in columns] for a in rows])

    return table


def _pixels(ring: Points) -> np.ndarray:
    return (standardise(ring, 100) * 100).astype(np.float32)[:, None]


def hu_moments() -> Table:
    import cv2

    return _pairwise(_pixels, lambda a, b: cv2.matchShapes(a, b, cv2.CONTOURS_MATCH_I1, 0))


def shape_context() -> Table:
    import cv2

    return _pairwise(_pixels, cv2.createShapeContextDistanceExtractor().computeDistance)


def elastic() -> Table:
    from fdasrsf.curve_functions import elastic_distance_curve

    return _pairwise(
        lambda ring: np.vstack([p := standardise(ring, 99), p[:1]]).T.copy(),
        lambda a, b: elastic_distance_curve(a.copy(), b.copy(), closed=1, scale=True)[0],
    )


def fourier_vector(ring: Points) -> np.ndarray:
    """Magnitudes only: this ranks better than the signed coefficients."""
    from pyefd import elliptic_fourier_descriptors

    ring = standardise(ring)
    return np.abs(elliptic_fourier_descriptors(np.vstack([ring, ring[:1]]), 20, True)).ravel()


def elliptic_fourier() -> Table:
    def table(queries: list[Points], stored: list[Points]) -> np.ndarray:
        vectors = [[fourier_vector(r) for r in rings] for rings in (queries, stored)]
        return cdist(*vectors, "cityblock")

    return table


def dinov2() -> Table:
    import torch
    from PIL import Image, ImageDraw
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    seen: dict[bytes, np.ndarray] = {}

    def embed(ring: Points) -> np.ndarray:
        if (key := ring.tobytes()) not in seen:
            points = resample(ring) - (ring.max(axis=0) + ring.min(axis=0)) / 2
            picture = Image.new("L", (224, 224))
            corners = 112 + 100 * points / np.abs(points).max()
            ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), fill=255)
            pixels = (torch.tensor(np.array(picture)) / 255 - 0.45) / 0.226
            with torch.inference_mode():
                seen[key] = model(pixels.expand(1, 3, -1, -1)).pooler_output[0].numpy()
        return seen[key]

    return lambda qs, ss: cdist([embed(q) for q in qs], [embed(s) for s in ss], "cosine")


PEERS = {f.__name__: f for f in (hu_moments, elliptic_fourier, dinov2, shape_context, elastic)}
