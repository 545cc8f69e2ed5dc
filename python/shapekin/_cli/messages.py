"""The library's messages, with their options spelled as the command line's flags."""

import json
import re
import sys
from collections.abc import Mapping, Sequence

from shapekin._base.errors import Skipped, message_of
from shapekin._base.messages import Mention, Message, NoValue, Remedy
from shapekin._io.support.items import LEFT_OUT_ID
from shapekin._render.text import printable

MAX_SKIPPED_SHOWN = 10

_DUST = re.compile(rf"#(page\d+\.)?{LEFT_OUT_ID}$")

_REMEDIES = {Remedy.READ_EVERY_SHAPE: "Name one as FILE#1, or match them all with --each"}
# Every other option's flag is its name with hyphens, and its opposite starts with "--no-".
_FLAGS = {"k": "-k", "metadata": "--set"}
_OPPOSITE_FLAGS = {"closed": "--open"}


def say(message: str) -> None:
    """Print one line on standard error, which keeps standard output for results."""
    print(printable(message), file=sys.stderr)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return with_flags(message_of(error)) or "there is not enough memory"


def say_skipped(skipped: Sequence[Skipped]) -> None:
    # Most photos have some dust, and a line for each would hide what else was skipped.
    others = [entry for entry in skipped if not _DUST.search(entry.item)]
    if (dusty := len(skipped) - len(others)) > 1:
        say(f"skipped dust or smaller objects in {dusty:,} pictures; shapekin trace lists them")
        skipped = others
    for item, reason in skipped[:MAX_SKIPPED_SHOWN]:
        say(f"skipped {item}: {with_flags(reason)}")
    if (more := len(skipped) - MAX_SKIPPED_SHOWN) > 0:
        say(f"skipped {more:,} more")


def with_flags(message: str) -> str:
    return Message(message).spelled(_as_flag)


def _as_flag(mention: Mention) -> str:
    if isinstance(mention, Remedy):
        return _REMEDIES[mention]
    hyphenated = mention.name.replace("_", "-")
    flag = _FLAGS.get(mention.name, f"--{hyphenated}")
    match mention.value:
        case NoValue() | True:
            return flag
        case False:
            return _OPPOSITE_FLAGS.get(mention.name, f"--no-{hyphenated}")
        case []:
            return f'{flag} ""'
        case Mapping() as fields:
            return " ".join(f"{flag} {name}={json.dumps(value)}" for name, value in fields.items())
    return f"{flag} {mention.value!r}"
