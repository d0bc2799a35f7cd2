"""All of an openpyxl worksheet but its cells: columns, panes, lists, the alarm and charts."""

from copy import copy
from typing import Any

from openpyxl.chart.chartspace import ChartSpace
from openpyxl.chart.reader import read_chart
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.views import Selection
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.xml.functions import fromstring

from see_addin.areas import Written, parse_areas, spell
from see_addin.books.chart_xml import EMU_PER_PIXEL, X_AXIS_ID, chart_xml
from see_addin.books.dropdowns import Validation, make_room
from see_addin.books.rules import ALARM_COLOR, ALARM_FILL, alarm_formula, column_width, is_alarm
from see_addin.cells import address, column_letters
from see_addin.content import PRINT_SCALE, Chart, Dropdown, SheetChange


def set_up(sheet: Worksheet, change: SheetChange) -> None:
    """Give a new sheet its look."""
    sheet.sheet_state = "hidden" if change.hidden else "visible"
    sheet.sheet_view.showGridLines = change.gridlines
    sheet.sheet_properties.tabColor = change.tab_color and "FF" + change.tab_color
    sheet.page_setup.orientation, sheet.page_setup.scale = "landscape", PRINT_SCALE


def arrange(sheet: Worksheet, change: SheetChange, written: Written) -> None:
    for column, width in change.widths.items():
        for start in (column + 1, column + 2):
            _cut_columns(sheet, start)
        sheet.column_dimensions[column_letters(column)].width = column_width(width)
    for row, height in change.heights.items():
        sheet.row_dimensions[row + 1].height = height
    if change.freeze:
        sheet.sheet_view.selection, sheet.sheet_view.topLeftCell = [Selection()], None
        sheet.freeze_panes = address(*change.freeze)
    for dropdown in change.dropdowns:
        _add_dropdown(sheet, dropdown)
    if change.alarm:
        _set_alarm(sheet, address(*change.alarm))
    if change.charts is not None:
        coming = {(chart.anchor, chart.title) for chart in change.charts}
        sheet._charts = [c for c in sheet._charts if not is_our_chart(c) and _place_and_title(c) not in coming]
        for chart in change.charts:
            sheet.add_chart(_native(chart, sheet.title, written))


def _cut_columns(sheet: Worksheet, start: int) -> None:
    """One entry can cover a range of columns. Have a new one begin at that column, counted from 1."""
    for entry in list(sheet.column_dimensions.values()):
        if entry.min and entry.max and entry.min < start <= entry.max:
            rest = copy(entry)
            rest.index, rest.min, entry.max = column_letters(start - 1), start, start - 1
            sheet.column_dimensions[rest.index] = rest


def _add_dropdown(sheet: Worksheet, dropdown: Dropdown) -> None:
    entries = sheet.data_validations.dataValidation
    present = [
        Validation(
            parse_areas(str(entry.sqref)), entry.formula1 or "", entry.type == "list" and not entry.showErrorMessage
        )
        for entry in entries
    ]
    free = make_room(dropdown, present)
    for entry, validation in zip(entries, present):
        if validation.areas != parse_areas(str(entry.sqref)):
            entry.sqref = spell(validation.areas)
    entries[:] = [entry for entry in entries if entry.sqref]
    if free:
        entries.append(DataValidation("list", dropdown.source, allowBlank=True, sqref=spell(free)))


def _set_alarm(sheet: Worksheet, cell: str) -> None:
    earlier, sheet.conditional_formatting = sheet.conditional_formatting, ConditionalFormattingList()
    last = 0
    for formatting in earlier:
        for rule in formatting.rules:
            if not any(map(is_alarm, rule.formula)):
                sheet.conditional_formatting.add(str(formatting.sqref), rule)
                last = max(last, rule.priority)
    font, fill = Font(bold=True, color="FF" + ALARM_COLOR), PatternFill(bgColor="FF" + ALARM_FILL)
    alarm = FormulaRule([alarm_formula(cell)], font=font, fill=fill)
    alarm.priority = last + 1
    sheet.conditional_formatting.add(cell, alarm)


def is_our_chart(chart: Any) -> bool:
    """openpyxl keeps no names of charts, so ours are told by their axis."""
    return X_AXIS_ID in chart._axes


def _place_and_title(chart: Any) -> tuple[tuple[int, int] | None, str]:
    """Ours are known by these once another program has renumbered their axes."""
    corner, text = getattr(chart.anchor, "_from", None), chart.title and chart.title.tx and chart.title.tx.rich
    return corner and (corner.row, corner.col), "".join(run.t for line in text.p for run in line.r) if text else ""


def _native(chart: Chart, sheet: str, written: Written) -> Any:
    native = read_chart(ChartSpace.from_tree(fromstring(chart_xml(chart, sheet, written))))
    native.roundedCorners = False
    corner = AnchorMarker(row=chart.anchor[0], col=chart.anchor[1])
    native.anchor = OneCellAnchor(corner, XDRPositiveSize2D(*(pixels * EMU_PER_PIXEL for pixels in chart.size)))
    return native
