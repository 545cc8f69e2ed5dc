"""The vector's network in plain NumPy and double precision, read from the shipped weights."""

from pathlib import Path

import numpy as np

TABLE = Path(__file__).parents[1] / "rust/matcher/tables/vector.bin"
LEARNED = 120


def mirrored_layer(outputs, even, odd):
    return [
        ("even", "<f4", (outputs, even)),
        ("odd", "<f4", (outputs, odd)),
        ("bias", "<f4", (outputs, 1)),
    ]


VIEW = [
    ("first", mirrored_layer(32, 66, 35)),
    ("nearby", mirrored_layer(32, 96, 96)),
    ("overall", "<f4", (64, 64)),
    ("pooled", mirrored_layer(64, 32, 32)),
    ("even_mixtures", "<f4", (8, 32, 16)),
    ("odd_mixtures", "<f4", (8, 32, 16)),
]
WEIGHTS = [
    ("waves", "<f4", (64, 16)),
    ("views", VIEW, (2,)),
    ("last", "<f4", (512, 128)),
    ("last_bias", "<f4", (128,)),
]


def even_and_odd(values):
    direct, mirrored = np.split(values, 2, axis=1)
    return direct + mirrored, direct - mirrored


def both_halves(layer, even, odd):
    shared, opposed = layer["even"] @ even + layer["bias"], layer["odd"] @ odd
    return np.hstack([shared + opposed, shared - opposed])


def taps(values):
    return [np.roll(values, shift, axis=-1) for shift in (2, 0, -2)]


def view_summary(weights, features):
    sides, odd, even = np.split(features, [50, 60], axis=1)
    sums, differences = even_and_odd(sides)
    inputs = np.hstack([sums, even]), np.hstack([differences, odd])
    first = np.maximum(both_halves(weights["first"], *inputs), 0)
    # A mirror also swaps the points ahead and behind.
    direct, mirrored = np.split(first, 2, axis=1)
    nearby = both_halves(
        weights["nearby"], *even_and_odd(np.hstack(taps(direct) + taps(mirrored)[::-1]))
    )
    overall = weights["overall"].T @ first.mean(axis=-1, keepdims=True)
    second = even_and_odd(first + np.maximum(nearby + overall, 0))
    pooled = np.maximum(both_halves(weights["pooled"], *second), 0).mean(axis=-1)
    direct, mirrored = np.split(np.sqrt(pooled + 0.01), 2, axis=1)
    even, odd = (np.fft.rfft(part)[..., 1:9].conj().transpose(2, 0, 1) / 32 for part in second)
    mixed = even @ weights["even_mixtures"] + 1j * odd @ weights["odd_mixtures"]
    sizes = np.sqrt(abs(mixed) ** 2 + 1e-3)
    return np.hstack([direct + mirrored, abs(direct - mirrored), *sizes])


def learned_entries(features, table=TABLE):
    """`features` are indexed by shape, view, feature and point."""
    (weights,) = np.fromfile(table, WEIGHTS)
    summaries = [view_summary(weights["views"][view], features[:, view]) for view in (0, 1)]
    entries = (np.hstack(summaries) @ weights["last"] + weights["last_bias"])[:, :LEARNED]
    return entries / np.linalg.norm(entries, axis=1, keepdims=True)
