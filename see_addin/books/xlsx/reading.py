"""Values from a sheet: calamine reads them, and the XML tells what calamine cannot."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from see_addin.areas import parse_area
from see_addin.books.rules import MAX_SHEET_CELLS, allowed_span, check_span, grid_of, plain_value
from see_addin.books.xlsx.archive import Member, zipped
from see_addin.books.xlsx.formulas import read_formulas
from see_addin.books.xlsx.markup import MAIN, RELATIONS
from see_addin.books.xlsx.package import Package
from see_addin.books.xlsx.sheet_xml import CELL, cell_around, plain
from see_addin.books.xlsx.workbook import Tab, Workbook
from see_addin.cells import MAX_COLUMNS, UNCALCULATED, ErrorValue, Grid, Value, column_index, column_letters

_NO_RESULT = rb"(?!\s*(?:<v[^>/]*>[^<]|<is>))"
_ZERO = rb"(?=\s*<v>0</v>)"
_FORMULA_ENDS = (rb"</f>", rb"<f\s[^>]*/>")
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>\s*<[vfi]')
_ISO_DATE = re.compile(rb't="d"[^>]*>(?:\s*<f.*?(?:/>|</f>))?\s*<v>(\d{4}-[^<]+)')


def values_of(sheet: CalamineSheet) -> tuple[list[list[Value]], list[tuple[int, int]]]:
    """The rows from A1, and the cells that hold a time of day."""
    rows: list[list[Any]] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
    times = []
    usual = {float, type(None)}
    for number, row in enumerate(rows):
        if not usual.issuperset(map(type, row)):
            for column, value in enumerate(row):
                kind = type(value)
                if kind in usual or (kind is str and value):
                    continue
                if kind is time:
                    times.append((number, column))
                row[column] = ErrorValue(value.value or "#VALUE!") if kind is CellError else plain_value(value)
    return rows, times


def _beyond(width: int) -> re.Pattern[bytes]:
    """Finds a cell right of the first so many columns."""
    last = column_letters(width - 1)
    later = [
        f"{last[:place]}[{chr(ord(letter) + 1)}-Z]{'[A-Z]' * (len(last) - place - 1)}"
        for place, letter in enumerate(last)
        if letter != "Z"
    ]
    return re.compile(f'<c r="(?:{"|".join([f"[A-Z]{{{len(last) + 1}}}", *later])})'.encode())


def _check_size(sheet: str, xml: bytes) -> None:
    """Calamine sets aside memory for the whole rectangle, so one far cell must be caught before it reads."""
    last = xml.rfind(b"</c>")
    if last < 0:
        return
    height = cell_around(xml, last)[0] + 1
    if height * MAX_COLUMNS <= allowed_span(0):
        return
    filled = xml.count(b"</c>")
    width = allowed_span(filled) // height
    if filled > MAX_SHEET_CELLS or not width or (width < MAX_COLUMNS and _beyond(width).search(xml, 0, last)):
        places = ((int(match[2]) - 1, column_index(match[1].decode())) for match in _FILLED.finditer(xml))
        check_span(sheet, places, filled)


def _uncalculated(xml: bytes, false_zeros: bool) -> Iterator[tuple[int, int]]:
    for result in (_NO_RESULT, _ZERO) if false_zeros else (_NO_RESULT,):
        for match in (match for end in _FORMULA_ENDS for match in re.finditer(end + result, xml)):
            row, column, cell = cell_around(xml, match.end())
            kind = re.match(rb'[^>]* t="(\w+)"', cell)
            if kind and kind[1] == b"str" and re.match(rb"\s*<v", xml[match.end() : match.end() + 80]):
                continue  # the result is text, though it may be empty
            if kind and kind[1] == b"b" and result is _ZERO:
                continue
            yield row, column
            if b't="array"' in cell and (reference := re.search(rb' ref="([^"]+)"', cell)):
                area = parse_area(reference[1].decode())
                if (area.bottom - area.top) * (area.right - area.left) <= allowed_span(0):
                    yield from ((r, c) for r in range(area.top, area.bottom) for c in range(area.left, area.right))


class Reader:
    """Calamine is shown the sheets under the usual names of parts, whatever they are called in the file."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._opened: dict[bool, CalamineWorkbook] = {}

    def _open(self, sheets: dict[int, Member], with_styles: bool) -> CalamineWorkbook:
        source, view = self._workbook, Package.empty()
        parts = {f"xl/worksheets/sheet{position}.xml": member for position, member in sheets.items()}
        entries = "".join(
            f'<sheet name="{position}" r:id="{view.link("xl/workbook.xml", "worksheet", part)}"/>'
            for position, part in zip(sheets, parts)
        )
        view.link("", "officeDocument", "xl/workbook.xml")
        view.write(
            "xl/workbook.xml",
            f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr date1904="{int(source.dates_from_1904)}"/>'
            f"<sheets>{entries}</sheets></workbook>".encode(),
        )
        for kind in ("sharedStrings", "styles") if with_styles else ("sharedStrings",):
            if part_name := source.package.linked(source.part, kind):
                parts[f"xl/{kind}.xml"] = Member.of(source.package.read(part_name), compress=False)
        return CalamineWorkbook.from_filelike(BytesIO(zipped(view.members() | parts)))

    def _sheet(self, tab: Tab, respelled: Member | None, with_styles: bool) -> CalamineSheet:
        if respelled:
            book = self._open({tab.position: respelled}, with_styles)
        else:
            if with_styles not in self._opened:
                package, tabs = self._workbook.package, self._workbook.tabs.values()
                sheets = {tab.position: package.member(tab.part, compress=False) for tab in tabs if tab.part in package}
                self._opened[with_styles] = self._open(sheets, with_styles)
            book = self._opened[with_styles]
        return book.get_sheet_by_name(str(tab.position), load_merged_cells=False)

    def read(self, tab: Tab, with_formulas: bool) -> Grid:
        if tab.kind not in ("worksheet", ""):  # a sheet of no kind has lost its part, and reading says so
            return Grid(tab.name, [])
        stored = self._workbook.package.read(tab.part)
        xml = plain(stored)
        if CELL not in xml:
            return Grid(tab.name, [])
        respelled = None if xml is stored else Member.of(xml, compress=False)
        _check_size(tab.name, xml)
        formulas = read_formulas(xml) if with_formulas else {}
        extra: dict[tuple[int, int], Value] = {
            cell_around(xml, match.start())[:2]: plain_value(datetime.fromisoformat(match[1].decode()))
            for match in _ISO_DATE.finditer(xml)
        }
        extra.update(dict.fromkeys(_uncalculated(xml, self._workbook.stores_false_zeros), UNCALCULATED))
        del stored, xml
        rows, times = values_of(self._sheet(tab, respelled, with_styles=True))
        if times:  # calamine gives any negative number under a date format as a time, and so loses it
            numbers, _ = values_of(self._sheet(tab, respelled, with_styles=False))
            extra = {(row, column): numbers[row][column] for row, column in times} | extra
        grid = grid_of(tab.name, rows, extra)
        grid.formulas = formulas
        return grid
