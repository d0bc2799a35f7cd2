"""Going through a workbook that is open in Excel: its cells in blocks, and all that can refer to a sheet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from see_addin.areas import parse_area
from see_addin.books.rules import MAX_SHEET_CELLS
from see_addin.books.xlwings_native import Native, as_rows
from see_addin.cells import Area, Cell, address, sheet_prefix
from see_addin.problems import SeeError
from see_addin.references import split_name

#: Larger blocks exhaust 32-bit Excel's memory, or time out on a Mac.
CELLS_PER_READ = 500_000


def areas_at(addresses: str) -> list[Area]:
    """Excel parts the areas with the list separator of the user's language."""
    return list(map(parse_area, re.split("[,;]", addresses)))


def bands(sheet: Any) -> Iterator[tuple[Area, Any]]:
    """The used part of a sheet, which need not start at A1, in as few blocks as can be read."""
    top, left, bottom, right = parse_area(sheet.used_range.address)
    if (bottom - top) * (right - left) > MAX_SHEET_CELLS:
        raise SeeError(
            f"The sheet {sheet.name} is in use as far as this cell, which is too many cells to read.",
            "Delete the stray rows and columns below and right of the table, then save the workbook.",
            Cell(sheet.name, bottom - 1, right - 1),
        )
    step = CELLS_PER_READ // (right - left)
    for row in range(top, bottom, step):
        area = Area(row, left, min(row + step, bottom), right)
        yield area, sheet.range(str(area))


def formulas_in(area: Area, block: Any) -> Iterator[tuple[tuple[int, int], str]]:
    """The place and entry of each cell that starts with =, be it a formula or text."""
    for row, texts in enumerate(as_rows(block.formula, (area.bottom - area.top, area.right - area.left)), area.top):
        for column, text in enumerate(texts, area.left):
            if isinstance(text, str) and text.startswith("="):
                yield (row, column), text


def defined_names(excel: Native, book: Any) -> dict[tuple[str, str], str]:
    """A sheet's own names start with the sheet's."""
    entries = excel.items(book.api, "Names")
    return {split_name(excel.get(name, "Name")): str(excel.get(name, "RefersTo")).removeprefix("=") for name in entries}


def references(excel: Native, book: Any, skipped: set[str]) -> Iterator[object]:
    """Whatever may be the text of a reference, outside the skipped sheets (in lower case)."""
    yield from (formula for (owner, _), formula in defined_names(excel, book).items() if owner.lower() not in skipped)
    charts, worksheets = excel.items(book.api, "Charts"), {sheet.name: sheet for sheet in book.sheets}
    for name, sheet in worksheets.items():
        if name.lower() not in skipped:
            yield from _on_sheet(excel, sheet)
            charts += [chart.api[1] for chart in sheet.charts]
    for chart in charts:
        try:
            yield from [excel.get(series, "Formula") for series in excel.items(chart, "SeriesCollection")]
        except Exception:  # Newer kinds of chart, such as a waterfall, do not tell: they may show any sheet.
            yield from map(sheet_prefix, worksheets)


def _on_sheet(excel: Native, sheet: Any) -> Iterator[object]:
    yield from (text for band in bands(sheet) for _, text in formulas_in(*band))
    yield from (excel.get(link, "SubAddress") for link in excel.items(sheet.api, "Hyperlinks"))
    for pivot in excel.items(sheet.api, "PivotTables"):
        with suppress(Exception):  # one that draws on a connection has no such source
            yield excel.get(pivot, "SourceData")
    for rule in sheet.cells.conditional_formats:
        yield from (rule.formula, rule.formula1, rule.formula2)
    validated = []
    with suppress(Exception):
        validated = areas_at(excel.validated(sheet.cells))
    for area in validated:
        rule = sheet.range(address(area.top, area.left)).data_validation
        yield from (rule.source, rule.formula, rule.formula1, rule.formula2)
