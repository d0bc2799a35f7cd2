"""Writing cells into a sheet's rows. Rows and cells that no change touches keep their bytes."""

import re
from bisect import bisect_left
from datetime import datetime, timedelta
from math import isfinite

from see_addin.areas import Written
from see_addin.books.rules import MAX_FORMULA, check_fits, dated, storable_error, stored_text
from see_addin.books.xlsx.formulas import confine_arrays, unshare_orphans
from see_addin.books.xlsx.markup import escape
from see_addin.books.xlsx.sheet_xml import CELL, ROW
from see_addin.books.xlsx.styles import Styles
from see_addin.cells import MAX_ROWS, UNCALCULATED, Cell, ErrorValue, Value, column_index, column_letters
from see_addin.content import Run, SheetChange
from see_addin.problems import SeeError

_SPANS = re.compile(rb'\s+spans="[^"]*"')
_HEIGHT = re.compile(rb'\s+(?:ht|customHeight)="[^"]*"')

Span = tuple[int, int]  # a first column, and one past the last


class CellWriter:
    """Turns runs into XML."""

    def __init__(self, sheet: str, styles: Styles, dates_from_1904: bool) -> None:
        self._sheet, self._styles, self._from_1904 = sheet, styles, dates_from_1904
        self._letters: list[str] = []
        self._texts: dict[str, str] = {}

    def run(self, run: Run) -> str:
        row, column, values, style, formulas = run
        end = column + len(values)
        if end > len(self._letters) or row >= MAX_ROWS:
            check_fits(self._sheet, run)
            self._letters = [column_letters(index) for index in range(end)]
        letters = self._letters[column:end]
        tail = f'{row + 1}" s="{self._styles.index(style)}"'
        # Finite floats, nearly all of a large run, are written in line; value - value is 0 for those alone.
        if formulas is None:
            cells = [
                f'<c r="{letter}{tail}><v>{value!r}</v></c>'
                if type(value) is float and value - value == 0
                else self._cell(run, letter, tail, value, "")
                for letter, value in zip(letters, values)
            ]
            return "".join(cells).replace(".0</v>", "</v>")  # as Excel does, so that a year is read as 2030
        cells = [
            f'<c r="{letter}{tail}><f>{formula}</f><v>{value!r}</v></c>'
            if formula and type(value) is float and value - value == 0
            else self._cell(run, letter, tail, value, formula and f"<f>{formula}</f>")
            for letter, value, formula in zip(letters, values, self._escaped(run), strict=True)
        ]
        return "".join(cells)

    def _escaped(self, run: Run) -> list[str]:
        formulas = list(run.formulas or ())
        joined = "".join(formulas)
        if len(joined) > MAX_FORMULA and len(longest := max(formulas, key=len)) > MAX_FORMULA:
            raise SeeError(
                f"The formula for this cell would be longer than the {MAX_FORMULA:,} characters that Excel allows.",
                "Split the equation into shorter ones.",
                Cell(self._sheet, run.row, run.column + formulas.index(longest)),
            )
        if not joined.isprintable():
            formulas = [stored_text(formula) for formula in formulas]
        return list(map(escape, formulas)) if "<" in joined or "&" in joined or ">" in joined else formulas

    def _cell(self, run: Run, letter: str, tail: str, value: Value, formula: str) -> str:
        if isinstance(value, str) and value:
            text = self._texts.get(value) or self._texts.setdefault(value, escape(stored_text(value)))
            if formula:
                return f'<c r="{letter}{tail} t="str">{formula}<v>{text}</v></c>'
            return f'<c r="{letter}{tail} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
        if value is None or isinstance(value, str):
            return f'<c r="{letter}{tail} t="str">{formula}<v></v></c>' if formula else f'<c r="{letter}{tail}/>'
        if isinstance(value, ErrorValue):
            if formula and value == UNCALCULATED:
                return f'<c r="{letter}{tail}>{formula}</c>'
            kind, stored = ' t="e"', storable_error(value)
        elif isinstance(value, bool):
            kind, stored = ' t="b"', str(int(value))
        elif isinstance(value, datetime):
            days = self._serial(value)
            if days < 0:  # Excel has no such date
                return self._cell(run, letter, tail, str(value).removesuffix(" 00:00:00"), formula)
            tail = f'{run.row + 1}" s="{self._styles.index(dated(run.style, value))}"'
            kind, stored = "", repr(days)
        else:
            kind, stored = ("", repr(float(value))) if isfinite(value) else (' t="e"', "#NUM!")
        return f'<c r="{letter}{tail}{kind}>{formula}<v>{stored}</v></c>'

    def _serial(self, moment: datetime) -> float:
        if self._from_1904:
            return (moment - datetime(1904, 1, 1)) / timedelta(days=1)
        days = (moment - datetime(1899, 12, 31)) / timedelta(days=1)
        return -1 if days < 1 else days + (days >= 60)  # Excel counts a 29 February 1900


def _column(cell: bytes) -> int:
    """Of a cell's text from its address on."""
    return column_index(cell[: cell.index(b'"')].rstrip(b"0123456789").decode())


def _surviving(cells: bytes, emptied: list[Span]) -> list[tuple[int, bytes]]:
    first, last = cells.find(CELL), cells.rfind(CELL)
    if first < 0:
        return []
    low, high = (_column(cells[start + len(CELL) : start + len(CELL) + 12]) for start in (first, last))
    if any(left <= low <= high < right for left, right in emptied):
        return []
    gone = {column for left, right in emptied for column in range(max(left, low), min(right, high + 1))}
    return [(column, CELL + cell) for cell in cells.split(CELL)[1:] if (column := _column(cell)) not in gone]


def _row(
    number: int, old: bytes, cleared: list[Span], runs: list[Run], height: float | None, writer: CellWriter
) -> bytes:
    """A row's text after ``<row r="``, from its text before."""
    opening, _, rest = old.partition(b">")
    attributes = _SPANS.sub(b"", opening.partition(b'"')[2].rstrip(b"/"))
    if height is not None:
        attributes = _HEIGHT.sub(b"", attributes) + b' ht="%g" customHeight="1"' % min(height, 409)
    cells = [(run.column, writer.run(run).encode()) for run in runs]
    if rest:
        emptied = cleared + [(run.column, run.column + len(run.values)) for run in runs]
        cells += _surviving(rest.rpartition(b"</row>")[0], emptied)
    if not cells and not attributes.strip():
        return b""
    cells.sort()
    return b'%d"%b>%b</row>' % (number + 1, attributes, b"".join([cell for _, cell in cells]))


def patch_rows(old_rows: bytes, change: SheetChange, written: Written, writer: CellWriter) -> bytes:
    # Rows below the last change stay in one piece.
    reach = max((-1, *written.rows, *change.heights, *(area.bottom for area in change.clear))) + 2
    rows = {int(row[: row.index(b'"')]) - 1: row for row in old_rows.split(ROW, reach)[1:]}
    filled = sorted(number for number, row in rows.items() if CELL in row)
    cleared: dict[int, list[Span]] = {}
    for area in change.clear:
        for number in filled[bisect_left(filled, area.top) : bisect_left(filled, area.bottom)]:
            cleared.setdefault(number, []).append((area.left, area.right))
    for number in sorted({*cleared, *written.rows, *change.heights}):
        runs, height = written.rows.get(number, []), change.heights.get(number)
        rows[number] = _row(number, rows.get(number, b""), cleared.get(number, []), runs, height, writer)
    new_rows = ROW.join([b"", *(rows[number] for number in sorted(rows) if rows[number])])
    if b' ref="' not in old_rows:  # neither shared nor array formulas
        return new_rows
    return confine_arrays(unshare_orphans(old_rows, new_rows), written)
