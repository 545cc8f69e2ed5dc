"""Numbers as people type them."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats
from shapekin._io.support.curves import LARGEST_NUMBER

NUMBER = re.compile(r"\s*[-+\u2212]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
# Unicode's minus, and the marks that only ever group digits.
TYPOGRAPHY = str.maketrans("\u2212", "-", "'\u2019\u00a0\u202f")

# What R, pandas, databases and spreadsheets write for a number that is missing.
MISSING_NUMBERS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null"}
# What a formula leaves in a column of facts where it has no result.
FAILED_FORMULAS = {"#div/0!", "#num!", "#ref!", "#value!", "inf", "-inf"}
# Digits that name something and measure nothing: 007, a telephone number, a long serial number.
CODE = re.compile(r"[-+]?0\d.*|\+\d{7,}|\d{19,}")
INTEGER = re.compile(r"[-+]?\d{1,18}")


def is_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None


def parse_numbers(
    words: Sequence[str], where: Callable[[int], str], commas_are_decimal: bool = False
) -> Floats:
    """Numbers that share one decimal mark. `where` names the place of a word, for errors.

    `commas_are_decimal` says how to read a number such as 1,250 if no other settles it.
    """
    try:
        values = np.array(words, np.float64)
    except ValueError:
        plain = _with_decimal_points(words, where, commas_are_decimal)
        values = np.array([_float_or_nan(word) for word in plain])
    is_usable = np.abs(values) < LARGEST_NUMBER
    if not is_usable.all():
        position = int(is_usable.argmin())
        word = words[position].strip()[:40]
        raise ShapeError(
            f"{where(position)} has {repr(word) if word else 'nothing'} in place of a number"
        )
    return values


def typed_column(
    cells: Sequence[str], commas_are_decimal: bool = False
) -> list[int | float | None] | list[str | None]:
    """The cells as numbers if all that are filled are numbers, and otherwise as text.

    An empty cell gives None, and so does a mark such as NA among numbers. Cells such as 1,250 stay
    text if neither another cell nor `commas_are_decimal` says what the comma means.
    """
    words = [cell.strip().translate(TYPOGRAPHY) for cell in cells]
    missing = MISSING_NUMBERS | FAILED_FORMULAS
    filled = [word for word in words if word.lower() not in missing]
    as_text = [cell if cell.strip() else None for cell in cells]
    if not filled or not all(map(is_number, filled)) or any(map(CODE.fullmatch, filled)):
        return as_text
    if not commas_are_decimal and all(_is_ambiguous(word) for word in filled):
        return as_text
    try:
        values = parse_numbers(filled, str, commas_are_decimal).tolist()
    except ShapeError:
        return as_text
    # An integer is taken from its digits, since a float holds only 15 of them.
    numbers = iter(
        int(word) if INTEGER.fullmatch(word) else value
        for word, value in zip(filled, values, strict=True)
    )
    return [None if word.lower() in missing else next(numbers) for word in words]


def _is_ambiguous(word: str) -> bool:
    return word.count(",") == 1 and "." not in word and bool(GROUPED_BY_COMMAS.fullmatch(word))


def _float_or_nan(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def _with_decimal_points(
    words: Sequence[str], where: Callable[[int], str], commas_are_decimal: bool
) -> list[str]:
    """The words with a point as their decimal mark, and without marks that group digits."""
    words = [word.strip().translate(TYPOGRAPHY) for word in words]
    with_comma = [word for word in words if "," in word]
    if not with_comma:
        return words
    with_point = [word for word in words if "." in word]
    has_both_marks = any("." in word for word in with_comma)
    commas_may_group = all(map(GROUPED_BY_COMMAS.fullmatch, with_comma))
    points_may_group = all(map(GROUPED_BY_POINTS.fullmatch, with_point))

    has_two_commas = any(word.count(",") > 1 for word in with_comma)
    if commas_may_group and (has_both_marks or has_two_commas or not points_may_group):
        return [word.replace(",", "") for word in words]
    # A program that groups digits writes small numbers without a comma, so 1,250 beside 7 is
    # unclear. If every number has a comma, the commas are decimal marks.
    commas_are_unclear = (
        commas_may_group and not commas_are_decimal and len(with_comma) < len(words)
    )
    points_are_unclear = bool(with_point) and not (has_both_marks and points_may_group)
    if commas_are_unclear or points_are_unclear:
        raise ShapeError(
            f"{where(words.index(with_comma[0]))} has {with_comma[0][:40]!r}, and the other "
            "numbers leave it unclear what its comma means. Save them with one decimal mark and "
            "no grouping"
        )
    return [word.replace(".", "").replace(",", ".") for word in words]
