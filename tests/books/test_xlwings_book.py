"""What is particular to a workbook that is open in Excel. test_contract.py has what all adapters share."""

import random
from datetime import datetime

import openpyxl
import pytest
from pyopenvba.apps.excel._model import Workbooks

from see_addin.books import xlwings_reading
from see_addin.books.xlwings_cells import blocks
from see_addin.cells import MAX_COLUMNS, MAX_ROWS, Area, ErrorValue
from see_addin.content import Changes, Chart, Dropdown, Line, Run, SheetChange, Style
from see_addin.problems import SeeError
from tests.books import fake_excel_parts
from tests.books.fake_excel import ComError, FakeExcel
from tests.books.fake_excel_parts import Part

EVERYTHING = Area(0, 0, MAX_ROWS, MAX_COLUMNS)


@pytest.fixture(params=["Windows", "macOS"])
def excel(request):
    return FakeExcel(mac=request.param == "macOS")


@pytest.fixture
def book(excel):
    return excel.app.books.add()


@pytest.fixture
def sheet(book):
    return book.sheets[0]


@pytest.fixture
def adapter(excel, book):
    return excel.adapter(book)


def write(adapter, name, *runs, **options):
    adapter.apply(Changes(sheets=[SheetChange(name, runs=list(runs), **options)]))


def test_reading_survives_currency_dates_errors_and_a_table_away_from_a1(adapter, sheet):
    sheet.range("C3:F3").raw_value = [[0.123456789, datetime(2020, 3, 1), True, "'=text"]]
    sheet.range("C3").number_format = "$#,##0.00"
    sheet.range("C4:F4").formula = [["=1/0", "=NA()", 7.0, '=""']]
    sheet.range("H9").number_format = "0.0"
    assert float(sheet.range("C3").raw_value) == 0.1235  # the trap is there
    grid = adapter.read("Sheet1", formulas=True)
    assert grid.rows[2:] == [
        [None, None, 0.123456789, datetime(2020, 3, 1), True, "=text"],
        [None, None, ErrorValue("#DIV/0!"), ErrorValue("#N/A"), 7.0, None],
    ]
    assert grid.formulas == {(3, 2): "1/0", (3, 3): "NA()", (3, 5): '""'}
    assert len(sheet.book.app.books) == 1


def test_newer_errors_are_errors(adapter, sheet):
    sheet.range("A2").raw_value = 1.0
    sheet.range("A1").api.Formula2 = "=SEQUENCE(3)"
    assert adapter.read("Sheet1").rows == [[ErrorValue("#SPILL!")], [1.0]]


def test_a_large_sheet_is_read_in_bands(adapter, sheet, monkeypatch):
    monkeypatch.setattr(xlwings_reading, "CELLS_PER_READ", 4)
    rows = [[float(row), row / 7] for row in range(5)]
    sheet.range("A1:B5").raw_value = rows
    assert adapter.read("Sheet1").rows == rows


def test_manual_calculation_gives_no_stale_value_and_stays_manual(excel, adapter, sheet):
    sheet.range("A1:B1").formula = [[1.0, "=A1*2"]]
    assert sheet.range("B1").raw_value == 2
    excel.app.calculation = "manual"
    sheet.range("A1").raw_value = 5.0
    assert adapter.read("Sheet1").rows == [[5.0, 10.0]]
    assert excel.app.calculation == "manual"


@pytest.mark.parametrize("among_formulas", [False, True])
def test_values_come_back_as_written(adapter, among_formulas):
    values = ["=1+1", "1990", "2019/20", "1-2", "'tis", "TRUE", "#N/A", "+x", "5%", 0.1 + 0.2, True, ErrorValue("#N/A")]
    runs = [Run(0, 1, values), Run(0, 13, [datetime(2021, 2, 3)], Style("yyyy-mm-dd")), Run(0, 14, ["07"], Style("@"))]
    if among_formulas:
        runs += [Run(0, 0, [2.0], formulas=["1+1"]), Run(0, 15, [2.0], formulas=["1+1"])]
    write(adapter, "out", *runs)
    assert adapter.read("out").rows[0][1:15] == [*values, datetime(2021, 2, 3), "07"]


def test_dates_follow_the_1904_system(adapter, book):
    book.api.Date1904 = True
    write(adapter, "out", Run(0, 0, [datetime(1904, 1, 31)], Style("yyyy-mm-dd")))
    assert book.sheets["out"].range("A1").api.Value2 == 30


def irregular(count):
    """Rows that turn red in different periods, each in its own number format."""
    pick, runs = random.Random(1), []
    for row in range(count):
        turn, number_format = pick.randrange(1, 12), "0." + "0" * pick.randrange(1, 9)
        runs += [
            Run(row, 0, [f"V{row}"], Style(bold=True)),
            Run(row, 1, [1.5] * turn, Style(number_format)),
            Run(row, 1 + turn, [3.0] * (12 - turn), Style(number_format, color="C00000"), ["1.5*2"] * (12 - turn)),
        ]
    return runs


def test_irregular_styles_arrive_in_a_fixed_number_of_calls(excel, adapter, book):
    write(adapter, "out")
    counts = []
    for count in (3, 60):
        excel.calls.clear()
        write(adapter, "out", *irregular(count), clear=[EVERYTHING])
        counts.append(len(excel.calls))
    assert counts[0] == counts[1] < 200
    for run in irregular(60):
        cells = book.sheets["out"].range((run.row + 1, run.column + 1), (run.row + 1, run.column + len(run.values)))
        assert (cells.number_format, cells.font.bold) == (run.style.number_format, run.style.bold)
        assert cells.font.color == tuple(bytes.fromhex(run.style.color))


def test_blocks_hold_the_runs_and_nothing_of_the_users():
    pick = random.Random(2)
    for _ in range(50):
        runs = [Run(row, column, [1.0] * 2) for row in range(6) for column in (0, 2, 4) if pick.random() < 0.7]
        cleared = Area(1, 1, 4, 5)
        ours = {(run.row, run.column + i) for run in runs for i in (0, 1)}
        found = [area for area, _ in blocks(runs, [cleared])]
        covered = {(row, c) for area in found for row in range(area.top, area.bottom) for c in range(*area[1::2])}
        assert ours <= covered <= ours | {(row, column) for row in range(1, 4) for column in range(1, 5)}


def test_rows_of_unequal_heights_are_left_to_excel_to_fit(excel, adapter):
    write(adapter, "out", heights={row: 15 * (1 + row % 3) for row in range(3, 60)})
    assert excel.calls.count("AutoFit") == 1 and "RowHeight" not in excel.calls


def test_a_list_replaces_our_earlier_one_but_not_the_users_rule(adapter, sheet):
    sheet.range("B1:B3").api.Validation.Add(1, 1, 5, "0")
    for last in (3, 4):
        lists = [Dropdown(Area(0, column, 3, column + 1), f"$H$1:$H${last}") for column in (0, 1)]
        write(adapter, "Sheet1", dropdowns=lists)
    assert sheet.range("A1:A3").data_validation.source == "$H$1:$H$4"
    assert sheet.range("B1:B3").data_validation.type == "whole_number"


def test_notes_and_the_selection_stay(adapter, sheet):
    sheet.range("B2").api.AddComment("check this")
    sheet.range("D5:E6").select()
    write(adapter, "Sheet1", Run(1, 1, [1.0]), clear=[Area(0, 0, 3, 3)])
    assert sheet.range("B2").api.Comment.Text() == "check this"
    assert adapter.selection() == ("Sheet1", [Area(4, 3, 6, 5)])


def test_the_selection_may_have_several_areas(adapter, sheet):
    sheet.api.Range("A2:B2,5:6").Select()
    assert adapter.selection() == ("Sheet1", [Area(1, 0, 2, 2), Area(4, 0, 6, MAX_COLUMNS)])


def test_a_new_sheet_is_laid_out(excel, adapter, book):
    options = {"freeze": (3, 2), "gridlines": False, "tab_color": "C00001", "heights": {0: 30}}
    dropdown = Dropdown(Area(3, 2, 9, 3), "'see.help'!$A$5:$A$9")
    out = SheetChange("out", widths={0: 30, 1: 12, 2: 12, 4: 12}, dropdowns=[dropdown], **options)
    adapter.apply(Changes(sheets=[out, SheetChange("see.help", hidden=True)], activate="out"))
    sheet, window = book.sheets["out"], excel.api.ActiveWindow
    assert book.sheets.active.name == "out" and not book.sheets["see.help"].visible
    assert (window.FreezePanes, window.SplitRow, window.SplitColumn, window.DisplayGridlines) == (True, 3, 2, False)
    assert [round(sheet.range((1, column)).column_width) for column in range(1, 6)] == [30, 12, 12, 8, 12]
    assert (sheet.range("A1").row_height, sheet.api.Tab.Color) == (30, 0x0100C0)
    page = sheet.api.PageSetup
    assert (page.Orientation, page.Zoom) == (2, 60)
    validation = sheet.range("C4").api.Validation
    assert validation.Formula1 == dropdown.source and validation.ShowError is False


@pytest.mark.parametrize(("kind", "chart_type"), [("line", 4), ("scatter", 74), ("column", 51)])
def test_our_charts_are_replaced_and_the_users_stay(adapter, sheet, kind, chart_type):
    sheet.charts.add(name="theirs", style=None)
    lines = [Line("000000", width=0), Line("C00000", dashed=True)]
    for name in ("see.old", "see.new"):
        chart = Chart(name, "Sales", Area(0, 0, 3, 4), lines, (5, 1), kind=kind, y_title="TWh", number_format="0.0")
        write(adapter, "Sheet1", charts=[chart])
    assert [chart.name for chart in sheet.charts] == ["theirs", "see.new"]
    frame, drawn = sheet.charts["see.new"].api
    assert (frame.Width, frame.Height, drawn.ChartType, drawn.ChartTitle.Text) == (420, 225, chart_type, "Sales")
    assert (drawn.Axes(2, 1).AxisTitle.Text, drawn.Axes(2, 1).TickLabels.NumberFormat) == ("TWh", "0.0")
    first, second = drawn.SeriesCollection()
    assert (second.XValues.Address, second.Values.Address) == ("$B$1:$D$1", "$B$3:$D$3")
    assert second.Name == "='Sheet1'!$A$3"
    if kind != "column":
        assert (first.Border.LineStyle, second.Border.LineStyle) == (-4142, -4115)
    assert getattr(second.Format, "Fill" if kind == "column" else "Line").ForeColor.RGB == 0xC0


def test_a_conditional_format_elsewhere_puts_a_sheet_in_use(adapter, sheet):
    write(adapter, "out")
    assert not adapter.in_use("out", [])
    sheet.api.Cells.FormatConditions.target.items.append(Part("FormatCondition", Type=2, Formula1="=out!$A$1>0"))
    assert adapter.in_use("out", []) and not adapter.in_use("out", ["Sheet1"])


def test_the_alarm_is_among_the_formats_to_paste(excel, adapter, monkeypatch):
    staged, open_book = [], fake_excel_parts.ADDED[Workbooks, "Open"]

    def look(books, path, *options):
        staged.extend(openpyxl.load_workbook(path).active.conditional_formatting)
        return open_book(books, path)

    monkeypatch.setitem(fake_excel_parts.ADDED, (Workbooks, "Open"), look)
    write(adapter, "out", Run(1, 0, ["Up to date"]), alarm=(1, 0))
    assert [(str(each.sqref), each.rules[0].formula) for each in staged] == [("A2", ['LEFT(A2,11)="OUT OF DATE"'])]


@pytest.mark.parametrize("member", ["Open", "PasteSpecial", "Formula"])
def test_a_failure_leaves_excel_as_it_was(excel, adapter, member):
    excel.app.enable_events = False
    excel.fail_on = member
    with pytest.raises(ComError):
        write(adapter, "out", Run(0, 0, [2.0], formulas=["1+1"]))
    app = excel.app
    assert (app.screen_updating, app.display_alerts, app.enable_events) == (True, True, False)
    assert app.cut_copy_mode is None and len(app.books) == 1


@pytest.mark.parametrize(
    ("obstruct", "remedy"),
    [
        (lambda sheet: sheet.api.Protect(), "Unprotect Sheet"),
        (lambda sheet: sheet.book.api.Protect(Structure=True), "Protect Workbook"),
        (lambda sheet: sheet.range("A1:A3").api.AutoFilter(1, "b"), "Data > Clear"),
        (lambda sheet: setattr(sheet.book.api, "PrecisionAsDisplayed", True), "precision as displayed"),
    ],
)
def test_an_obstacle_stops_the_writing_before_it_starts(adapter, sheet, obstruct, remedy):
    sheet.range("A1:A3").raw_value = [["name"], ["a"], ["b"]]
    obstruct(sheet)
    with pytest.raises(SeeError, match=remedy):
        adapter.apply(Changes(sheets=[SheetChange("out"), SheetChange("Sheet1", runs=[Run(1, 1, [1.0])])]))
    assert adapter.sheet_names() == ["Sheet1"] and adapter.read("Sheet1").width == 1
