"""What xlwings does not wrap, or wraps with a loss, for Excel on Windows (COM) and on macOS (Apple events).

Properties go by their Windows names, dotted where one is reached through another.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import reduce
from pathlib import Path
from typing import Any

from see_addin.cells import ErrorValue, Value
from see_addin.problems import SeeError

#: By the number that ERROR.TYPE gives. COM numbers them too, but in its own way.
ERROR_TYPES = {
    1: "#NULL!", 2: "#DIV/0!", 3: "#VALUE!", 4: "#REF!", 5: "#NAME?", 6: "#NUM!", 7: "#N/A", 8: "#GETTING_DATA",
    9: "#SPILL!", 10: "#CONNECT!", 11: "#BLOCKED!", 12: "#UNKNOWN!", 13: "#FIELD!", 14: "#CALC!",
}  # fmt: skip
COM_ERRORS = dict(
    zip((2000, 2007, 2015, 2023, 2029, 2036, 2042, 2043, 2045, 2046, 2047, 2048, 2049, 2050), ERROR_TYPES)
)
COM_ERROR_BASE = -2146828288


def error_value(error_type: int | None) -> ErrorValue:
    return ErrorValue(ERROR_TYPES.get(error_type or 0, "#UNKNOWN!"))


def as_rows(block: Any, shape: tuple[int, int]) -> list[Any]:
    """A block as rows. Excel gives one cell bare, and on a Mac one row as a flat list."""
    if not isinstance(block, list | tuple):
        block = [[block]]
    elif block and not isinstance(block[0], list | tuple):
        block = [block]
    if len(block) != shape[0] or any(len(row) != shape[1] for row in block):
        raise SeeError(
            "Excel handed over only part of a sheet, which it does on a Mac when a protected sheet has error cells.",
            "Unprotect the sheet, or save the workbook and run it with: see-addin run BOOK.",
        )
    return list(block)


def plain(shown: Any, exact: Any) -> Value:
    """A cell from its ``Value``, which tells dates apart but rounds currency, and its ``Value2``."""
    if isinstance(shown, datetime):
        return datetime(*shown.timetuple()[:6], shown.microsecond)
    if isinstance(exact, bool | str):
        return None if exact == "" else exact
    return None if exact is None else float(exact)


class Windows:
    def get(self, api: Any, path: str) -> Any:
        return reduce(getattr, path.split("."), api)

    def put(self, api: Any, path: str, value: object) -> None:
        *owners, name = path.split(".")
        setattr(reduce(getattr, owners, api), name, value)

    def items(self, api: Any, collection: str) -> list[Any]:
        found = getattr(api, collection)
        return list(found() if collection in ("ChartObjects", "PivotTables", "SeriesCollection") else found)

    def constant(self, name: str) -> object:
        return {"landscape": 2, "dash": -4115, "no line": -4142, "low": -4134}[name]

    def color(self, rrggbb: str) -> object:
        return int.from_bytes(bytes.fromhex(rrggbb), "little")

    def show(self, book: Any, sheet: str) -> None:
        """Bring one sheet to the front, alone: what is done to one of a group of sheets is done to all."""
        book.api.Activate()
        book.api.Sheets(sheet).Select()

    def add_sheet(self, book: Any, name: str) -> None:
        """At the end. xlwings gets there by moving the last sheet, which fails if that is very hidden."""
        sheets = book.api.Sheets
        sheets.Add(None, sheets(sheets.Count)).Name = name

    def add_series(self, chart: Any) -> None:
        chart.SeriesCollection().NewSeries()

    def add_list(self, validation: Any, source: str) -> None:
        validation.Add(3, 1, 1, source)  # a list; Excel wants the alert's style and an operator all the same

    def validated(self, cells: Any) -> str:
        """The address of the cells that have a validation. Excel raises an error if none has."""
        return cells.api.SpecialCells(-4174).Address

    def delete(self, api: Any) -> None:
        api.Delete()

    def open_folder(self) -> Path:
        """A folder whose files Excel may open without asking."""
        return Path(tempfile.gettempdir())

    def values(self, block: Any) -> list[list[Value]]:
        shape = block.shape
        shown = as_rows(block.api.Value, shape)
        rounded = any(isinstance(value, Decimal) for row in shown for value in row)
        exact = as_rows(block.api.Value2, shape) if rounded else shown
        return [
            [error_value(COM_ERRORS.get(a - COM_ERROR_BASE)) if type(a) is int else plain(a, b) for a, b in zip(*rows)]
            for rows in zip(shown, exact)
        ]


class Mac:
    #: Names in Excel's AppleScript dictionary that are not the Windows ones in snake case.
    TERMS = {
        "Charts": "chart_sheets", "Date1904": "date_1904", "Format": "chart_format", "Line": "line_format",
        "Names": "named_items", "Orientation": "page_orientation", "PageSetup": "page_setup_object",
        "RefersTo": "references", "Tab": "sheet_tab", "Values": "series_values", "XValues": "xvalues",
    }  # fmt: skip
    CONSTANTS = {"no line": "line_style_none", "low": "tick_label_position_low"}
    ERROR_MARK = "see.error:"

    def __init__(self) -> None:
        from appscript import k  # type: ignore[import-not-found, import-untyped, unused-ignore]

        self._keywords = k

    def _reference(self, api: Any, path: str) -> Any:
        terms = (self.TERMS.get(name) or re.sub(r"\B(?=[A-Z])", "_", name).lower() for name in path.split("."))
        return reduce(getattr, terms, api)

    def get(self, api: Any, path: str) -> Any:
        return self._reference(api, path).get()

    def put(self, api: Any, path: str, value: object) -> None:
        self._reference(api, path).set(value)

    def items(self, api: Any, collection: str) -> list[Any]:
        found = self.get(api, collection)
        return found if isinstance(found, list) else []  # an empty collection comes as "missing value"

    def constant(self, name: str) -> object:
        return getattr(self._keywords, self.CONSTANTS.get(name, name))

    def color(self, rrggbb: str) -> object:
        return tuple(bytes.fromhex(rrggbb))

    def show(self, book: Any, sheet: str) -> None:
        book.api.activate_object()
        book.api.sheets[sheet].activate_object()
        book.api.sheets[sheet].select()

    def add_sheet(self, book: Any, name: str) -> None:
        book.sheets.add(name, after=book.sheets[-1])

    def add_series(self, chart: Any) -> None:
        chart.make(new=self._keywords.series, at=chart.end)

    def add_list(self, validation: Any, source: str) -> None:
        validation.add_data_validation(type=self._keywords.validate_list, formula1=source)

    def validated(self, cells: Any) -> str:
        return cells.api.special_cells(type=self._keywords.cell_type_all_validation).get_address()

    def delete(self, api: Any) -> None:
        api.delete()

    def open_folder(self) -> Path:
        return Path.home() / "Library/Containers/com.microsoft.Excel/Data"

    def values(self, block: Any) -> list[list[Value]]:
        shape = block.shape
        with self._without_errors(block) as safe:
            shown, exact = (as_rows(self.get(safe.api, name), shape) for name in ("Value", "Value2"))
        return [[self._cell(a, b) for a, b in zip(*rows)] for rows in zip(shown, exact)]

    def _cell(self, shown: Any, exact: Any) -> Value:
        if exact == self._keywords.missing_value:
            return error_value(None)
        if isinstance(exact, str) and exact.startswith(self.ERROR_MARK):
            return error_value(int(exact.removeprefix(self.ERROR_MARK)))
        return plain(shown, exact)

    @contextmanager
    def _without_errors(self, block: Any) -> Iterator[Any]:
        """The block, or if it has error cells its mirror in a scratch workbook, with a mark for each.

        Asked for a block with errors, Excel for Mac drops those cells and closes up the rest, or crashes.
        """
        if not any(block.get_special_cells(kind, "errors") for kind in ("formulas", "constants")):
            yield block
            return
        refuse_filter(self, block.sheet)
        book = block.sheet.book
        source = block[0, 0].get_address(row_absolute=False, column_absolute=False, external=True)
        scratch = book.app.books.add()
        try:
            self.put(scratch.api, "Date1904", self.get(book.api, "Date1904"))
            mirror = scratch.sheets[0].range(block.address)
            marked = f'"{self.ERROR_MARK}"&ERROR.TYPE({source})'
            mirror.formula = f'=IF(ISERROR({source}),{marked},IF(ISBLANK({source}),"",{source}))'
            block.copy()
            mirror.paste("formats")
            book.app.cut_copy_mode = False
            book.app.calculate()
            yield mirror
        finally:
            scratch.close()


Native = Windows | Mac


def native() -> Native:
    return Mac() if sys.platform == "darwin" else Windows()


def refuse_filter(excel: Native, sheet: Any) -> None:
    """Excel copies, clears and fills only the rows that a filter shows, so values would land on the wrong ones."""
    if excel.get(sheet.api, "FilterMode") is True:
        raise SeeError(
            f"A filter hides rows of the sheet {sheet.name}.", "On that sheet choose Data > Clear, then try again."
        )
