"""The errors that shapekin raises, and the record of an item that it skipped."""

from typing import NamedTuple

from shapekin._base.messages import Mention, Message, NoValue, Option


class InputError(ValueError):
    """A fault in what the user gave. The arguments are the parts of a `Message`."""

    def __init__(self, *parts: str | Mention) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def option(self) -> str | None:
        """The name of the option that was wrong or that would settle the matter, if any."""
        return next((part.name for part in self.message.parts if isinstance(part, Option)), None)


class ShapeError(InputError):
    """A shape or file that cannot be used. It is a `ValueError`.

    Attributes
    ----------
    option : str or None
        The option that would settle the matter, if there is one.

    Examples
    --------
    >>> try:
    ...     sk.Shape([[0, 0, 0], [4, 0, 0], [0, 3, 0]])
    ... except sk.ShapeError as error:
    ...     print(error)
    expected (n, 2) points, not an array of shape (3, 3). Keep two columns: points[:, :2]
    """

    __module__ = "shapekin"


class DatabaseError(Exception):
    """A database that cannot be opened, read or written.

    Examples
    --------
    >>> try:
    ...     sk.ShapeDatabase(readonly=True).add([[0, 0], [4, 0], [0, 3]])
    ... except sk.DatabaseError as error:
    ...     print(error)
    the database was opened with readonly=True
    """

    __module__ = "shapekin"


class Skipped(NamedTuple):
    """A file or item that gave no shape, and why. The reason may be a `Message`."""

    item: str
    reason: str


def message_of(error: Exception) -> Message:
    """An error's text, with the options that it mentions."""
    return error.message if isinstance(error, InputError) else Message(str(error))


def option_error(name: str, complaint: str) -> InputError:
    """The error for a bad value of an option. `complaint` is a sentence without its subject."""
    return InputError(Option(name, NoValue.NAME), f" {complaint}")


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        allowed = " or ".join(repr(choice) for choice in choices)
        raise option_error(name, f"must be {allowed}, not {value!r}")


def check_field(option: str, field: object) -> None:
    if not isinstance(field, str):
        raise option_error(option, f"is the name of a metadata field, not {field!r}")
