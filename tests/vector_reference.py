"""The vector's network in plain NumPy and double precision, read from the shipped weights."""

from pathlib import Path

import numpy as np

TABLE = Path(__file__).parents[1] / "rust/matcher/tables/vector.bin"
LEARNED = 120

VIEW = [
    ("first", "<f4", (64, 101)),
    ("first_bias", "<f4", (64, 1)),
    ("nearby", "<f4", (64, 192)),
    ("overall", "<f4", (64, 64)),
    ("second_bias", "<f4", (64, 1)),
    ("pooled", "<f4", (128, 64)),
    ("pooled_bias", "<f4", (128, 1)),
    ("mixtures", "<f4", (8, 64, 32)),
]
WEIGHTS = [
    ("waves", "<f4", (64, 16)),
    ("views", VIEW, (2,)),
    ("last", "<f4", (512, 128)),
    ("last_bias", "<f4", (128,)),
]


def view_summary(weights, features):
    first = np.maximum(weights["first"] @ features + weights["first_bias"], 0)
    taps = np.concatenate([np.roll(first, shift, axis=-1) for shift in (2, 0, -2)], axis=1)
    overall = weights["overall"].T @ first.mean(axis=-1, keepdims=True)
    second = first + np.maximum(weights["nearby"] @ taps + overall + weights["second_bias"], 0)
    pooled = np.maximum(weights["pooled"] @ second + weights["pooled_bias"], 0).mean(axis=-1)
    direct, mirrored = np.split(np.sqrt(pooled + 0.01), 2, axis=1)
    spectra = np.fft.rfft(second)[..., 1:9].conj() / 32
    mixtures = weights["mixtures"][..., :16] + 1j * weights["mixtures"][..., 16:]
    sizes = np.sqrt(abs(spectra.transpose(2, 0, 1) @ mixtures) ** 2 + 1e-3)
    return np.hstack([direct + mirrored, abs(direct - mirrored), *sizes])


def learned_entries(features, table=TABLE):
    """`features` are indexed by shape, view, feature and point."""
    (weights,) = np.fromfile(table, WEIGHTS)
    summaries = [view_summary(weights["views"][view], features[:, view]) for view in (0, 1)]
    entries = (np.hstack(summaries) @ weights["last"] + weights["last_bias"])[:, :LEARNED]
    return entries / np.linalg.norm(entries, axis=1, keepdims=True)
