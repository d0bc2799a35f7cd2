"""What Excel allows in a workbook, what we allow, and the conventions that the adapters share."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from see_addin.cells import MAX_COLUMNS, MAX_ROWS, Cell, ErrorValue, Grid, Value
from see_addin.content import OUT_OF_DATE, Changes, Run, Style
from see_addin.problems import SeeError

#: Excel's own limits, in UTF-16 units.
MAX_TEXT = 32_767
MAX_FORMULA = 8_192
MAX_SHEET_NAME = 31

#: The most cells from A1 to the last filled row and column of a sheet that is read.
MAX_SHEET_CELLS = 40_000_000
#: A sheet may span this many cells however few are filled; past it, one in MAX_SPARSENESS must be.
MAX_EMPTY_SPAN = 5_000_000
MAX_SPARSENESS = 100

#: The text is not white, as it runs on past its own cell.
ALARM_COLOR, ALARM_FILL = "C00000", "FFFF00"
RULE_COLOR = "808080"
BAD_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\\x00-\x1f]|^'|'$")

_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")


def allowed_span(filled: int) -> int:
    """How many cells a sheet with that many filled ones may span."""
    return min(MAX_SHEET_CELLS, max(MAX_EMPTY_SPAN, filled * MAX_SPARSENESS))


def check_span(sheet: str, places: Iterable[tuple[int, int]], filled: int) -> None:
    """Refuse a sheet whose filled cells, given by row and column, lie too far apart to hold as a grid."""
    height = width = 0
    for row, column in places:
        height, width = max(height, row + 1), max(width, column + 1)
        if height * width > allowed_span(filled):
            raise SeeError(
                f"With this cell, the sheet {sheet} spans {height:,} rows by {width:,} columns, which is more than "
                f"the {allowed_span(filled):,} cells that can be read.",
                "Delete any stray values far below or right of the table (Ctrl+End goes to the last cell), or split "
                "the table.",
                Cell(sheet, row, column),
            )


def check_new_names(changes: Changes) -> None:
    for name in (*changes.renames.values(), *changes.copies.values(), *(sheet.name for sheet in changes.sheets)):
        if not name or cut(name, MAX_SHEET_NAME) != name or BAD_IN_SHEET_NAME.search(name):
            raise SeeError(
                f"Excel does not allow a sheet named {name}.",
                f"Use a name of up to {MAX_SHEET_NAME} characters, without : \\ / ? * [ or ].",
            )


def check_fits(sheet: str, run: Run) -> None:
    if run.row >= MAX_ROWS or run.column + len(run.values) > MAX_COLUMNS:
        raise SeeError(
            f"The results do not fit on the sheet {sheet}: Excel allows {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns.",
            "Use fewer periods, cases or equations in one workbook.",
        )


def not_a_worksheet(name: str) -> SeeError:
    return SeeError(f"The sheet {name} is not a worksheet, so it has no cells to write.", "Rename it.")


def no_such_sheet(name: str) -> SeeError:
    return SeeError(f"The workbook has no sheet named {name}.")


def name_taken(name: str) -> SeeError:
    return SeeError(f"The workbook already has a sheet named {name}.", "Rename that sheet.")


def cut(text: str, units: int = MAX_TEXT) -> str:
    """As much of the text as Excel holds, in whole characters."""
    if text.isascii():
        return text[:units]
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")


def stored_text(text: str) -> str:
    """Text as a cell stores it: what XML cannot carry is spelled ``_x000D_``."""
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", cut(text))


def shown_text(stored: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), stored) if "_x" in stored else stored


def storable_error(error: ErrorValue) -> str:
    """Excel itself stores its newer errors as #VALUE!."""
    return error.code if error.code in ("#NULL!", "#DIV/0!", "#REF!", "#NAME?", "#NUM!", "#N/A") else "#VALUE!"


def plain_value(value: Any) -> Value:
    """A library's cell value as a grid holds it. A time or a duration is a number of days, as in Excel."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value or None
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, time):
        value = datetime.combine(date.min, value, None) - datetime.min
    return value / timedelta(days=1) if isinstance(value, timedelta) else float(value)


def grid_of(name: str, rows: list[list[Value]], extra: dict[tuple[int, int], Value]) -> Grid:
    """Rows of equal length with more cells put in, less the empty rows and columns at the end."""
    if extra:
        width = max(len(rows[0]) if rows else 0, 1 + max(column for _, column in extra))
        rows.extend([] for _ in range(len(rows), 1 + max(extra)[0]))
        for cells in rows:
            cells.extend([None] * (width - len(cells)))
        for (row, column), value in extra.items():
            rows[row][column] = value
    while rows and rows[-1].count(None) == len(rows[-1]):
        rows.pop()
    while rows and all(cells[-1] is None for cells in rows):
        for cells in rows:
            cells.pop()
    return Grid(name, rows)


def dated(style: Style, moment: datetime) -> Style:
    """The style, with a date format if it has no format: without one a date is just a number."""
    if style.number_format != "General":
        return style
    return style._replace(number_format="yyyy-mm-dd" if moment.time() == time() else "yyyy-mm-dd hh:mm:ss")


def alarm_formula(cell: str) -> str:
    return f'LEFT({cell},{len(OUT_OF_DATE)})="{OUT_OF_DATE}"'


def is_unnamed(chart_name: str) -> bool:
    """openpyxl names every chart so, and the next program to save may drop our other marks.

    Such a chart is ours if it has the very place and title of one that we are about to write.
    """
    return bool(re.fullmatch(r"Chart \d+", chart_name))


def is_alarm(formula: str) -> bool:
    return formula.startswith("LEFT(") and formula.endswith(f')="{OUT_OF_DATE}"')


def column_width(characters: float) -> float:
    """The width that a file stores for a column of so many characters, which includes the cell's margins."""
    return min(255.0, round(characters + 5 / 7, 2)) if characters else 0.0
