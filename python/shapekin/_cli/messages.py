"""The library's messages, in the command line's words."""

import re
import sys
from collections.abc import Sequence

from shapekin._errors import Skipped
from shapekin._show.text import printable

MAX_SKIPPED_SHOWN = 10

_OPTIONS = (
    "background|closed|encoding|geographic|id_column|labels|layers|max_distance|max_gap|"
    "max_rotation|max_scale|min_area|n_clusters|partial|size|units|where"
)
_PHRASES = {
    "Use shapekin.read() to get them all": "Name one as FILE#1, or match them all with --each",
    "Use shapekin.read() with": "Pass",
    "or with labels=": "or labels=",
    "leave max_scale out": "leave it out",
    "give shapekin.read()": "pass",
    "where={'closed': True}": "--where closed=true",
    "size=(width, height)": "--size WIDTH HEIGHT",
    "id_column=[]": '--id-column ""',
    "closed=False": "--open",
}


def say(message: str) -> None:
    """One line on standard error, which keeps standard output for results."""
    print(printable(message), file=sys.stderr)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return with_flags(str(error) or "there is not enough memory")


def with_flags(message: str) -> str:
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)

    def flag(found: re.Match[str]) -> str:
        name, value = found[1].replace("_", "-"), found[2] or "True"
        return {"True": f"--{name}", "False": f"--no-{name}"}.get(value, f"--{name} {value}")

    message = re.sub(rf"(?<= )({_OPTIONS})=(True|False|'[^']*')?(?![^ ,.)])", flag, message)
    return re.sub(rf"^({_OPTIONS})()(?= (?:is|must|cannot) )", flag, message)


def say_skipped(skipped: Sequence[Skipped]) -> None:
    for item, reason in skipped[:MAX_SKIPPED_SHOWN]:
        say(f"skipped {item}: {with_flags(reason)}")
    if (more := len(skipped) - MAX_SKIPPED_SHOWN) > 0:
        say(f"skipped {more:,} more")
