"""The xlwings adapter's factories for the contract tests: from an openpyxl workbook to the Excel in memory and back."""

import io
import zipfile
from functools import partial

import openpyxl
import pytest
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.chart import LineChart, Reference, Series
from openpyxl.chart.data_source import StrRef
from openpyxl.chart.series import SeriesLabel
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.utils.escape import escape
from openpyxl.xml.constants import REL_NS

from tests.books.fake_excel import FakeExcel
from tests.books.fake_excel_parts import stored


def xlwings_book(workbook, folder, mac=False):
    if workbook.epoch == MAC_EPOCH or any(sheet.conditional_formatting for sheet in workbook):
        pytest.skip("The Excel in memory has no 1904 dates or conditional formats; see test_xlwings_book.py.")
    charts = [(sheet.title, chart.series[0].val.numRef.f) for sheet in workbook for chart in sheet._charts]
    for sheet in workbook:
        sheet._charts = []
    _save_for_the_model(workbook, folder / "before.xlsx")
    excel = FakeExcel(mac)
    book = excel.open(folder / "before.xlsx")
    for name, source in charts:
        series = book.sheets[name].charts.add(style=None).api[1].SeriesCollection().NewSeries()
        owner, cells = source.split("!")
        series.XValues = series.Values = book.sheets[owner.strip("'")].range(cells).api
    return excel.adapter(book), partial(_saved, excel, book.api.target, folder / "after.xlsx")


def xlwings_book_on_a_mac(workbook, folder):
    return xlwings_book(workbook, folder, mac=True)


def _save_for_the_model(workbook, path):
    """The model counts on a namespace being declared at the top, where Excel declares it."""
    content = io.BytesIO()
    workbook.save(content)
    top = f'<workbook xmlns:r="{REL_NS}" '.encode()
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<workbook ", top))


def _saved(excel, book, path):
    """What the model saves, with what was recorded beside it."""
    for cell in (cell for sheet in book.sheets_ for cell in sheet.cells_.values()):
        if isinstance(cell.value, str) and ILLEGAL_CHARACTERS_RE.search(cell.value):
            cell.value = escape(cell.value)  # the model would write them as they are
    excel.model.save(path, workbook=book)
    saved = openpyxl.load_workbook(path)
    saved.active = book.sheets_.index(book.active_sheet)
    for sheet, target in zip(saved, book.sheets_, strict=True):
        sheet.sheet_state = "visible" if target.vba_get("Visible") == -1 else "hidden"
        for row, size in sheet.row_dimensions.items():  # the file has it in whole pixels
            size.height = target.vba_get("Rows", [row]).vba_get("RowHeight") if size.height else None
        for rule, kept in zip(sheet.data_validations.dataValidation, target.validations, strict=True):
            rule.formula1 = kept.formula1
        if color := vars(stored(target, "Tab")).get("Color"):
            sheet.sheet_properties.tabColor = color.to_bytes(3, "little").hex().upper()
        sheet.page_setup.orientation = {2: "landscape"}.get(vars(stored(target, "PageSetup")).get("Orientation"))
        for frame in stored(target, "ChartObjects"):
            chart = LineChart()
            for drawn in frame.Chart.series:
                chart.series.append(Series(Reference(range_string=drawn.Formula.split(",")[2])))
                if "Name" in vars(drawn):
                    chart.series[-1].tx = SeriesLabel(strRef=StrRef(drawn.Name[1:]))
            sheet.add_chart(chart)
    return saved
