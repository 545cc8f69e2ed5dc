"""Messages that remember which options they mention.

Advice such as "pass labels=True" must read "pass --labels" on the command line. So a message keeps
each option that it mentions as an object, and every interface spells those in its own way. Users'
own text, such as a file's name, is never touched.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, Self, TypeAlias


class NoValue(Enum):
    """How an option is mentioned without a value."""

    NAME = "the option is the subject of a sentence, as in `max_scale is a ratio`"
    KEYWORD = "the user is to choose the value, as in `select fewer with where=`"


class Option(NamedTuple):
    """A mention of a keyword option.

    `function` names the function that takes the option, where the user may have called another.
    """

    name: str
    value: object = NoValue.KEYWORD
    function: str | None = None

    def __str__(self) -> str:
        if self.value is NoValue.NAME:
            return self.name
        keyword = (
            f"{self.name}=" if self.value is NoValue.KEYWORD else f"{self.name}={self.value!r}"
        )
        return f"shapekin.{self.function}() with {keyword}" if self.function else keyword


class Remedy(Enum):
    """Advice that is no option. Each value is the advice as a Python user gets it."""

    READ_EVERY_SHAPE = "Use shapekin.read() to get them all"

    def __str__(self) -> str:
        return self.value


Mention: TypeAlias = Option | Remedy


class Message(str):
    """Text, as a Python user reads it, joined from plain strings, mentions and other messages."""

    parts: tuple[str | Mention, ...]

    def __new__(cls, *parts: str | Mention) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        nested = (part.parts if isinstance(part, Message) else (part,) for part in parts)
        message.parts = tuple(part for some in nested for part in some)
        return message

    def __reduce__(self) -> tuple[type[Self], tuple[str | Mention, ...]]:
        return type(self), self.parts

    def spelled(self, spell: Callable[[Mention], str]) -> str:
        """The same text, with each mention as `spell` writes it."""
        return "".join(part if isinstance(part, str) else spell(part) for part in self.parts)
