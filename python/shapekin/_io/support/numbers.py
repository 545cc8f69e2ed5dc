"""Numbers as people type them."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats

NUMBER = re.compile(r"\s*[-+\u2212]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
# Unicode's minus, and the marks that only ever group digits.
TYPOGRAPHY = str.maketrans("\u2212", "-", "'\u2019\u00a0\u202f")


def is_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None


def parse_numbers(
    words: Sequence[str], where: Callable[[int], str], commas_are_decimal: bool = False
) -> Floats:
    """Numbers that share one decimal mark. `where` names the place of a word, for errors."""
    try:
        values = np.array(words, np.float64)
    except ValueError:
        plain = _with_decimal_points(words, where, commas_are_decimal)
        values = np.array([_float(word) for word in plain])
    if not (usable := np.abs(values) < 1e60).all():
        at = int(usable.argmin())
        word = words[at].strip()[:40]
        raise ShapeError(
            f"{where(at)} has {repr(word) if word else 'nothing'} in place of a number"
        )
    return values


def _float(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def _with_decimal_points(
    words: Sequence[str], where: Callable[[int], str], commas_are_decimal: bool
) -> list[str]:
    words = [word.strip().translate(TYPOGRAPHY) for word in words]
    commas = [word for word in words if "," in word]
    points = [word for word in words if "." in word]
    if not commas:
        return words
    may_group = all(map(GROUPED.fullmatch, commas))
    both = [word for word in commas if "." in word]
    if may_group and (both or not all(map(GROUPED_BY_POINTS.fullmatch, points))):
        return [word.replace(",", "") for word in words]
    unclear = may_group and not commas_are_decimal and len(commas) < len(words)
    if unclear or (points and not (both and all(map(GROUPED_BY_POINTS.fullmatch, points)))):
        raise ShapeError(
            f"{where(words.index(commas[0]))} has {commas[0][:40]!r}, and the other numbers leave "
            "it unclear what its comma means. Save them with one decimal mark and no grouping"
        )
    return [word.replace(".", "").replace(",", ".") for word in words]
