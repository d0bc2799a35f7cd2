"""The adapter for an openpyxl Workbook, whose cells hold a formula or a value but never both."""

from copy import copy, deepcopy
from datetime import datetime
from math import isfinite
from typing import Any

from openpyxl.cell import MergedCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.worksheet import Worksheet

from see_addin.areas import Written, parse_area
from see_addin.books import openpyxl_layout as layout
from see_addin.books.openpyxl_mentions import follow, is_mentioned
from see_addin.books.rules import (
    RULE_COLOR,
    check_fits,
    check_new_names,
    check_span,
    dated,
    grid_of,
    name_taken,
    no_such_sheet,
    not_a_worksheet,
    plain_value,
    shown_text,
    storable_error,
    stored_text,
)
from see_addin.books.table_headers import reconcile
from see_addin.cells import UNCALCULATED, Area, ErrorValue, Grid, Value, address
from see_addin.content import Changes, SheetChange, Style
from see_addin.problems import SeeError


def _cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """The cells that exist, counted from 1. Every public way to look at a cell creates it."""
    return getattr(sheet, "_cells", {})


def _value(cell: Any) -> Value:
    value = cell.value
    if cell.data_type == "f":
        return UNCALCULATED
    if cell.data_type == "e":
        return ErrorValue(value)
    return plain_value(shown_text(str(value)) if isinstance(value, str | CellRichText) else value)


def _inside(cells: dict[tuple[int, int], Any], area: Area) -> list[tuple[int, int]]:
    rows, columns = range(area.top + 1, area.bottom + 1), range(area.left + 1, area.right + 1)
    if len(rows) * len(columns) < len(cells):
        return [(row, column) for row in rows for column in columns if (row, column) in cells]
    return [(row, column) for row, column in cells if row in rows and column in columns]


class OpenpyxlBook:
    uncalculated_remedy = "An openpyxl Workbook does not hold the results of formulas. Pass the file's path instead."
    keeps_formulas = False
    on_screen = False

    def __init__(self, workbook: Any) -> None:
        if workbook.read_only or workbook.write_only:
            raise SeeError(
                "The openpyxl Workbook is read-only or write-only, and a run both reads and writes.",
                "Load it without those options, or pass the file's path.",
            )
        self._workbook = workbook
        self._styles: dict[Style, Any] = {}

    def sheet_names(self) -> list[str]:
        return list(self._workbook.sheetnames)

    def _find(self, name: str) -> Any:
        return next((self._workbook[own] for own in self.sheet_names() if own.lower() == name.lower()), None)

    def _sheet(self, name: str) -> Any:
        sheet = self._find(name)
        if sheet is None:
            raise no_such_sheet(name)
        return sheet

    def _worksheet(self, name: str) -> Worksheet:
        sheet = self._sheet(name)
        if not isinstance(sheet, Worksheet):
            raise not_a_worksheet(sheet.title)
        return sheet

    def read(self, sheet: str, formulas: bool = False) -> Grid:
        found = self._sheet(sheet)
        filled = {
            (row - 1, column - 1): cell for (row, column), cell in _cells(found).items() if cell.value is not None
        }
        check_span(found.title, sorted(filled), len(filled))
        grid = grid_of(found.title, [], {place: _value(cell) for place, cell in filled.items()})
        if formulas:
            for place, cell in filled.items():
                if cell.data_type == "f":
                    text = cell.value if isinstance(cell.value, str) else getattr(cell.value, "text", None) or ""
                    grid.formulas[place] = text.removeprefix("=")
        return grid

    def names(self) -> dict[tuple[str, str], str]:
        owners = {"": self._workbook, **{sheet.title: sheet for sheet in self._workbook.worksheets}}
        return {
            (title, name): defined.attr_text or ""
            for title, owner in owners.items()
            for name, defined in owner.defined_names.items()
        }

    def tables(self) -> dict[str, str]:
        return {name: sheet.title for sheet in self._workbook.worksheets for name in sheet.tables}

    def in_use(self, sheet: str, ignoring: list[str], within: Area | None = None) -> bool:
        found = self._sheet(sheet)
        carries = not within and (
            not all(map(layout.is_our_chart, found._charts))
            or any(getattr(found, objects, None) for objects in ("_images", "_pivots", "tables"))
            or any(cell.comment for cell in _cells(found).values())
        )
        return carries or is_mentioned(self._workbook, sheet, ignoring, within)

    def apply(self, changes: Changes) -> None:
        check_new_names(changes)
        active = self._workbook.active
        if changes.renames:
            self._rename(changes.renames)
        for original, name in changes.copies.items():
            self._copy(self._worksheet(original), name)
        for name in changes.deletions:
            self._workbook.remove(self._sheet(name))
        if changes.deletions:
            follow(self._workbook, dict.fromkeys(changes.deletions))
        for change in changes.sheets:
            self._change_sheet(change)
        if changes.activate:
            self._activate(self._sheet(changes.activate))
        elif changes.deletions and (sheets := [self._workbook[name] for name in self.sheet_names()]):
            self._activate(active if active in sheets else min(sheets, key=lambda s: s.sheet_state != "visible"))

    def _rename(self, renames: dict[str, str]) -> None:
        moving = {self._sheet(old): new for old, new in renames.items()}
        for new in renames.values():
            if (holder := self._find(new)) is not None and holder not in moving:
                raise name_taken(new)
        for number, sheet in enumerate(moving):  # openpyxl would number a name that is still taken
            sheet.title = f"see.renaming {number}"
        for sheet, new in moving.items():
            sheet.title = new
        follow(self._workbook, renames)

    def _copy(self, original: Worksheet, name: str) -> None:
        if self._find(name) is not None:
            raise name_taken(name)
        duplicate = self._workbook.copy_worksheet(original)
        duplicate.title = name
        duplicate.sheet_properties.codeName = None
        for feature in ("views", "conditional_formatting", "data_validations"):
            setattr(duplicate, feature, deepcopy(getattr(original, feature)))
        duplicate.sheet_view.tabSelected = False

    def _activate(self, chosen: Any) -> None:
        chosen.sheet_state = "visible"
        for name in self.sheet_names():
            sheet = self._workbook[name]
            views = sheet.views if isinstance(sheet, Worksheet) else sheet.sheetViews
            for view in views.sheetView:
                view.tabSelected = sheet is chosen
        self._workbook.active = chosen

    def _change_sheet(self, change: SheetChange) -> None:
        if self._find(change.name) is None:
            layout.set_up(self._workbook.create_sheet(change.name), change)
        sheet = self._worksheet(change.name)
        written = Written(change.runs)
        for merged in list(sheet.merged_cells.ranges):
            if written.hidden_by(parse_area(merged.coord)):
                sheet.unmerge_cells(merged.coord)
        cells = _cells(sheet)
        for area in change.clear:
            for place in _inside(cells, area):
                cell = cells[place]
                if cell.comment or cell.hyperlink:
                    cell.value, cell._style = None, None
                elif not isinstance(cell, MergedCell):
                    del cells[place]
        for reference in sheet.array_formulae.values():
            if written.hidden_by(area := parse_area(reference)):
                sheet.cell(area.top + 1, area.left + 1).value.ref = address(area.top, area.left)
        for run in change.runs:
            check_fits(sheet.title, run)
            for column, value in enumerate(run.values, run.column + 1):
                self._write(sheet.cell(run.row + 1, column), value, run.style)
        for table in sheet.tables.values():
            if table.headerRowCount != 0:
                names, mends = reconcile(parse_area(table.ref), table.column_names, change, written)
                for table_column, name in zip(table.tableColumns, names):
                    table_column.name = name
                for run in mends:
                    self._write(sheet.cell(run.row + 1, run.column + 1), run.values[0], run.style)
        layout.arrange(sheet, change, written)

    def _write(self, cell: Any, value: Value, style: Style) -> None:
        if isinstance(value, float) and not isfinite(value):
            value = ErrorValue("#NUM!")
        if isinstance(value, ErrorValue):
            cell.value = storable_error(value)
        elif isinstance(value, str) and value:
            cell._value, cell.data_type = stored_text(value), "s"  # the setter would take it for a formula or error
        elif value not in (None, "") or cell.value is not None:
            cell.value = None if value == "" else value
        if isinstance(value, datetime):
            style = dated(style, value)
        if style not in self._styles:
            self._styles[style] = _styled(cell, style)
        cell._style = copy(self._styles[style])


def _styled(cell: Any, style: Style) -> Any:
    """Give the cell the style, and return the record that gives it to others at little cost."""
    cell._style = None
    cell.number_format = style.number_format
    underline = "single" if style.underline else None
    cell.font = Font("Calibri", style.size, style.bold, style.italic, u=underline, color="FF" + style.color, family=2)
    if style.fill:
        cell.fill = PatternFill("solid", "FF" + style.fill)
    if style.rule_below:
        cell.border = Border(bottom=Side("thin", "FF" + RULE_COLOR))
    cell.alignment = Alignment(
        horizontal=style.align or ("left" if style.indent else None),
        vertical="top" if style.wrap else None,
        wrap_text=style.wrap or None,
        indent=style.indent,
    )
    return copy(cell._style)
