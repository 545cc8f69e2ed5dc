"""Users' keys and metadata, made fit to be shown."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

# Control characters, which act on a terminal or are illegal in XML, and the marks that reverse
# text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, with each control character written as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_text(value: object) -> str:
    """A cell of a table that people read."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=_range_text)
    return "" if value is None else printable(str(value))


def _range_text(span: "slice[Any, Any, Any]") -> str:
    """A filter's range, as the command line spells it."""
    return "..".join("" if end is None else f"{end:g}" for end in (span.start, span.stop))


def three_digits(value: float) -> str:
    """A measured number, to about three digits."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: Sequence[object], shown: int, total: int | None = None) -> str:
    """The first items, and an ellipsis if there are more. `total` may exceed `len(items)`."""
    listed = ", ".join(map(str, items[:shown]))
    return f"{listed}, ..." if (total or len(items)) > shown else listed


def shortened(text: str, columns: int) -> str:
    """Text that fits in `columns`, cut in the middle, since keys differ most at their ends."""
    text = printable(text)
    if any(unicodedata.east_asian_width(letter) in "WF" for letter in text):
        columns //= 2
    head = columns // 3
    return text if len(text) <= columns else f"{text[:head]}…{text[head + 1 - columns :]}"
