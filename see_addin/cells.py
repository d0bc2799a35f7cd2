"""Cells as a workbook holds them: values, addresses and grids. Rows and columns count from 0."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import NamedTuple

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384


@dataclass(frozen=True, slots=True)
class ErrorValue:
    """An Excel error such as ``#DIV/0!``."""

    code: str

    def __str__(self) -> str:
        return self.code


NOT_AVAILABLE = ErrorValue("#N/A")
#: Stands for a formula whose result the workbook does not hold.
UNCALCULATED = ErrorValue("#UNCALCULATED")

Value = float | str | bool | datetime | ErrorValue | None


@cache
def column_letters(column: int) -> str:
    """0 is A, 26 is AA."""
    high, low = divmod(column, 26)
    return (column_letters(high - 1) if high else "") + chr(65 + low)


@cache
def column_index(letters: str) -> int:
    """A is 0, AA is 26."""
    return (26 * (column_index(letters[:-1]) + 1) if len(letters) > 1 else 0) + ord(letters[-1]) - 65


@cache
def sheet_prefix(sheet: str) -> str:
    """What stands before an address on that sheet in a formula: ``data!`` or ``'my data'!``."""
    bare = re.fullmatch(r"[A-Za-z]{4,}", sheet) and sheet.upper() not in ("TRUE", "FALSE")
    return f"{sheet}!" if bare else "'" + sheet.replace("'", "''") + "'!"


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


class Cell(NamedTuple):
    sheet: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"{self.sheet}!{address(self.row, self.column)}"

    @property
    def reference(self) -> str:
        """The cell as a formula names it."""
        return sheet_prefix(self.sheet) + address(self.row, self.column)


class Area(NamedTuple):
    """A rectangle of cells; ``bottom`` and ``right`` are one past its last row and column."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{address(self.top, self.left)}:{address(self.bottom - 1, self.right - 1)}"


@dataclass
class Grid:
    """A sheet's values from A1 to its last filled cell.

    Rows are of equal length. A blank, or empty text, is None; every number is a float; a date is a datetime;
    a formula gives its result. ``formulas`` (text without the ``=``) is filled only on request.
    """

    name: str
    rows: list[list[Value]]
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def at(self, row: int, column: int) -> Value:
        return self.rows[row][column] if 0 <= row < self.height and 0 <= column < self.width else None

    def cell(self, row: int, column: int) -> Cell:
        return Cell(self.name, row, column)


# Full-width forms, subscripts and typographic signs. NFKC would do more, but it turns X² into X2.
_PLAIN: dict[int, int | str | None] = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **{0x2080 + digit: str(digit) for digit in range(10)},
    **dict.fromkeys(map(ord, "\u2212\u2010\u2011\u2013\u2014"), "-"),
    **dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"), None),
    **{ord(sign): meaning for sign, meaning in zip("“”×÷、…≤≥≠", ['"', '"', "*", "/", ",", "...", "<=", ">=", "<>"])},
}


def plain(text: str) -> str:
    """Text as a plain keyboard would have typed it, with single spaces and none around."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.split())


def key_of(name: str) -> str:
    """What two spellings of one name have in common."""
    return plain(name).casefold()


def as_text(value: Value) -> str:
    """A cell as the user would quote it."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()
