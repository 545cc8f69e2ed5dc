"""Rows of values, and their forms as a DataFrame, CSV and JSON."""

import csv
import io
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from shapekin._base.metadata import DIGEST_FIELD
from shapekin._base.types import Metadata

if TYPE_CHECKING:
    from pandas import DataFrame

# Text that a spreadsheet would run. Text that looks as if it were guarded already is guarded again,
# so that removing one guard always gives back what was written.
_FORMULA = re.compile(r"'*([\t\r\n]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?")


@dataclass
class Table:
    """Named columns and their rows. `metadata` is empty, or has a dict for each row."""

    columns: Sequence[str]
    rows: list[Sequence[Any]]
    metadata: list[Metadata] = field(default_factory=list)

    def with_metadata_columns(self) -> "Table":
        """The same rows, with a further column for each field of the metadata."""
        if not self.metadata:
            return self
        fields = dict.fromkeys(name for item in self.metadata for name in item)
        fields.pop(DIGEST_FIELD, None)
        columns = list(self.columns)
        for name in fields:
            while name in columns:
                name = f"metadata.{name}"
            columns.append(name)
        pairs = zip(self.rows, self.metadata, strict=True)
        return Table(columns, [[*row, *map(item.get, fields)] for row, item in pairs])

    def to_frame(self) -> "DataFrame":
        try:
            from pandas import DataFrame
        except ImportError as error:
            raise ImportError(
                "to_frame needs pandas. Install it with: pip install pandas"
            ) from error
        flat = self.with_metadata_columns()
        return DataFrame(flat.rows, columns=list(flat.columns))

    def to_csv(self) -> str:
        flat = self.with_metadata_columns()
        text = io.StringIO()
        csv.writer(text).writerows(
            map(_spreadsheet_cell, row) for row in [flat.columns, *flat.rows]
        )
        return text.getvalue()

    def records(self) -> list[dict[str, Any]]:
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        for record, metadata in zip(records, self.metadata, strict=False):
            record["metadata"] = {k: value for k, value in metadata.items() if k != DIGEST_FIELD}
        return records


def json_text(value: Any) -> str:
    return json.dumps(_without_nan(value), indent=2)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _spreadsheet_cell(cell: Any) -> Any:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return with_formula_guard(cell) if isinstance(cell, str) else cell


def with_formula_guard(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _is_formula(text) else text


def without_formula_guard(cell: str) -> str:
    """The text that `with_formula_guard` was given."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(text: str) -> bool:
    return _FORMULA.match(text) is not None and _NUMBER.fullmatch(text) is None
