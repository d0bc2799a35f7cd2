"""What every adapter must do with cells and sheets."""

from datetime import datetime, time

import openpyxl
import pytest
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.table import Table

from see_addin.cells import MAX_COLUMNS, MAX_ROWS, NOT_AVAILABLE, Area, ErrorValue
from see_addin.content import Changes, Chart, Dropdown, Line, Run, SheetChange, Style
from see_addin.problems import SeeError
from tests.books.adapters import FACTORIES


@pytest.fixture
def user():
    """The user's workbook, for a test to add to before it is opened."""
    workbook = openpyxl.Workbook()
    workbook.active.title = "data"
    workbook.create_sheet("simulation").append(["GDP", 1, 2, 3])
    workbook.create_sheet("mine")
    return workbook


@pytest.fixture(params=FACTORIES, ids=lambda factory: factory.__name__)
def opened(request, user, tmp_path):
    return lambda: request.param(user, tmp_path)


def change(book, name, **fields):
    book.apply(Changes(sheets=[SheetChange(name, **fields)]))


def users_chart(source):
    chart = LineChart()
    chart.add_data(Reference(source, 2, 1, 4, 1), from_rows=True)
    return chart


def with_chart(name="simulation"):
    runs = [Run(4, 1, [2020.0, 2021.0, 2022.0]), Run(5, 0, ["ELEC", 1.5, None, 2.5])]
    return SheetChange(name, runs=runs, charts=[Chart("see.elec", "Sales", Area(4, 0, 6, 4), [Line("FF0000")], (8, 0))])


def test_lists_names_and_tables(user, opened):
    user["mine"].title = "my own"
    user.defined_names["rate"] = DefinedName("rate", attr_text="data!$B$2")
    user["my own"].defined_names["Size"] = DefinedName("Size", attr_text="data!$C$2:$C$9")
    for row in (["a", "b"], [1, 2]):
        user["my own"].append(row)
    user["my own"].add_table(Table(displayName="Plants", ref="A1:B2"))
    book, _ = opened()
    assert book.names() == {("", "rate"): "data!$B$2", ("my own", "Size"): "data!$C$2:$C$9"}
    assert book.tables() == {"Plants": "my own"}


def test_reads_from_a1_to_the_last_filled_cell(user, opened):
    for place, value in {"B2": 3, "C2": " x ", "D2": True, "B3": datetime(2020, 3, 1), "C3": "#DIV/0!"}.items():
        user["data"][place] = value
    user["data"]["D3"] = time(6)
    user["data"]["H9"].font = Font(bold=True)
    book, _ = opened()
    grid = book.read("data")
    assert book.sheet_names() == ["data", "simulation", "mine"]
    assert grid.rows == [[None] * 4, [None, 3, " x ", True], [None, datetime(2020, 3, 1), ErrorValue("#DIV/0!"), 0.25]]
    assert type(grid.at(1, 1)) is float and grid.at(1, 3) is True
    assert book.read("mine").rows == []


def test_reads_formulas_on_request(user, opened):
    user["data"]["B2"] = '=IF(simulation!B1<2,"a&b","")'
    book, _ = opened()
    assert book.read("data").formulas == {}
    assert book.read("data", formulas=True).formulas == {(1, 1): 'IF(simulation!B1<2,"a&b","")'}


def test_values_come_back_as_written(opened):
    values = [0.1 + 0.2, -1e-300, 7, False, datetime(2024, 2, 29), datetime(2024, 2, 29, 6, 30), NOT_AVAILABLE, None, 1]
    book, _ = opened()
    change(book, "new", runs=[Run(1, 0, values)])
    assert book.sheet_names()[-1] == "new"
    assert book.read("new").rows[1] == values


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+A1", "007", "1/2", "TRUE", "#N/A", "'quoted", " <a&b> ", "a\nb", "a\rb\x01", "_x000D_", "Điện 電 😀"],
)
def test_text_stays_text(opened, text):
    book, result = opened()
    change(book, "new", runs=[Run(0, 0, [text])])
    grid = book.read("new", formulas=True)
    assert (grid.rows, grid.formulas) == ([[text]], {})
    assert result()["new"]["A1"].data_type == "s"


def test_text_is_cut_to_what_a_cell_holds(opened):
    book, _ = opened()
    change(book, "new", runs=[Run(0, 0, ["x" * 40_000, "😀" * 20_000])])
    assert book.read("new").rows == [["x" * 32_767, "😀" * 16_383]]


def test_dates_follow_the_1904_system(user, opened):
    user.epoch = MAC_EPOCH
    user["data"]["A1"] = datetime(2001, 2, 3)
    book, result = opened()
    change(book, "data", runs=[Run(0, 1, [datetime(2030, 1, 1)], Style("mmm yyyy"))])
    assert book.read("data").rows == [[datetime(2001, 2, 3), datetime(2030, 1, 1)]]
    assert result()["data"]["B1"].value == datetime(2030, 1, 1)


def test_formulas_are_kept_or_give_their_values(opened):
    book, _ = opened()
    formulas = ["simulation!B1*2", 'IF(1<2,"a&b","")']
    change(book, "new", runs=[Run(0, 0, [2.0, "a&b"], formulas=formulas)])
    grid = book.read("new", formulas=True)
    assert grid.rows == [[2.0, "a&b"]]
    assert list(grid.formulas.values()) == (formulas if book.keeps_formulas else [])


def test_styles_and_layout(opened):
    style = Style("0.0%", True, True, True, 14, "C00000", "FFF2CC", "right", 1, True, True)
    book, result = opened()
    runs = [Run(0, 0, [0.5, None], style)]
    change(book, "new", runs=runs, widths={1: 30}, heights={0: 40}, freeze=(3, 2), gridlines=False, tab_color="00B050")
    change(book, "secret", hidden=True)
    after = result()
    sheet = after["new"]
    for cell in sheet["A1"], sheet["B1"]:
        font, alignment = cell.font, cell.alignment
        assert (cell.number_format, font.b, font.i, font.u, font.sz) == ("0.0%", True, True, "single", 14)
        assert (font.color.rgb[2:], cell.fill.fgColor.rgb[2:], cell.border.bottom.style) == ("C00000", "FFF2CC", "thin")
        assert (alignment.horizontal, alignment.indent, alignment.wrap_text) == ("right", 1, True)
    assert sheet.column_dimensions["B"].width == pytest.approx(30, abs=1)
    assert (sheet.row_dimensions[1].height, sheet.freeze_panes, sheet.sheet_view.showGridLines) == (40, "C4", False)
    assert (sheet.sheet_properties.tabColor.rgb[2:], sheet.page_setup.orientation) == ("00B050", "landscape")
    assert after["secret"].sheet_state == "hidden"


def test_a_patch_keeps_all_else_on_the_sheet(user, opened):
    sheet = user["data"]
    for row in range(3):
        sheet.append([f"{column}{row + 1}" for column in "abcde"])
    sheet["A1"].font = sheet["C1"].font = Font(bold=True)
    sheet["A2"].comment = Comment("mine", "me")
    sheet.merge_cells("A5:B5")
    sheet.row_dimensions[2].height = 33
    book, result = opened()
    change(book, "data", clear=[Area(0, 2, MAX_ROWS, 4)], runs=[Run(1, 3, [9.0]), Run(1, 1, [None])])
    assert book.read("data").rows == [
        ["a1", "b1", None, None, "e1"],
        ["a2", None, None, 9, "e2"],
        ["a3", "b3", None, None, "e3"],
    ]
    after = result()["data"]
    assert (after["A1"].font.b, after["C1"].font.b, after["A2"].comment.text) == (True, False, "mine")
    assert (str(after.merged_cells), after.row_dimensions[2].height) == ("A5:B5", 33)


def test_a_whole_sheet_is_cleared(opened):
    book, _ = opened()
    change(book, "simulation", clear=[Area(0, 0, MAX_ROWS, MAX_COLUMNS)], runs=[Run(0, 1, [5.0])])
    assert book.read("simulation").rows == [[None, 5]]


def test_a_merge_does_not_hide_what_is_written(user, opened):
    user["data"].merge_cells("A1:F1")
    user["data"]["A1"] = "Title"
    book, result = opened()
    change(book, "data", runs=[Run(0, 4, ["status"])])
    assert [cell.value for cell in result()["data"][1]][:5] == ["Title", None, None, None, "status"]


def test_a_width_is_cut_out_of_a_range_of_columns(user, opened):
    columns = user["data"].column_dimensions["B"]
    columns.min, columns.max, columns.width = 2, 6, 20
    book, result = opened()
    change(book, "data", widths={3: 50})
    entries = sorted((entry.min, entry.max, entry.width) for entry in result()["data"].column_dimensions.values())
    widths = [width for low, high, width in entries for _ in range(low, high + 1)]
    assert widths == pytest.approx([20, 20, 50, 20, 20], abs=1)


def test_reruns_leave_one_chart_list_and_alarm_beside_the_users(user, opened):
    sheet = user["simulation"]
    sheet.add_chart(users_chart(sheet), "H1")
    sheet.conditional_formatting.add("B1", FormulaRule(["B1>0"], font=Font(bold=True)))
    sheet.add_data_validation(DataValidation("whole", "0", operator="greaterThan", sqref="F20"))
    book, result = opened()
    for last in (3, 4, 5):
        ours = with_chart()
        ours.alarm, ours.dropdowns = (2, 0), [Dropdown(Area(0, 5, last, 6), f"mine!$A$1:$A${last}")]
        book.apply(Changes(sheets=[ours]))
    change(book, "simulation", runs=[Run(20, 0, ["later"])])
    after = result()["simulation"]
    assert len(after._charts) == 2
    assert sorted((str(entry.sqref), len(entry.rules)) for entry in after.conditional_formatting) == [
        ("A3", 1),
        ("B1", 1),
    ]
    lists = {str(entry.sqref): entry for entry in after.data_validations.dataValidation}
    assert sorted(lists) == ["F1:F5", "F20"]
    assert lists["F1:F5"].formula1 == "mine!$A$1:$A$5" and not lists["F1:F5"].showErrorMessage
    change(book, "simulation", charts=[])
    assert [chart.series[0].val.numRef.f for chart in result()["simulation"]._charts] == ["'simulation'!$B$1:$D$1"]


def test_a_chart_draws_on_its_block(opened):
    book, result = opened()
    book.apply(Changes(sheets=[with_chart("see.summary")]))
    (series,) = result()["see.summary"]._charts[0].series
    assert (series.val.numRef.f, series.tx.strRef.f) == ("'see.summary'!$B$6:$D$6", "'see.summary'!$A$6")


def formula(user):
    user["mine"]["A1"] = '=SUM(Simulation!B1:C1)&"simulation!B1"'
    return lambda after: after["mine"]["A1"].value == """=SUM('old run'!B1:C1)&"simulation!B1\""""


def defined_name(user):
    user.defined_names["gdp"] = DefinedName("gdp", attr_text="simulation!$B$1")
    return lambda after: after.defined_names["gdp"].attr_text == "'old run'!$B$1"


def chart(user):
    user["mine"].add_chart(users_chart(user["simulation"]))
    return lambda after: after["mine"]._charts[0].series[0].val.numRef.f == "'old run'!$B$1:$D$1"


def validation(user):
    user["mine"].add_data_validation(DataValidation("list", "simulation!$A$1:$A$9", sqref="A1"))
    return lambda after: after["mine"].data_validations.dataValidation[0].formula1 == "'old run'!$A$1:$A$9"


def conditional_format(user):
    user["mine"].conditional_formatting.add("A1", FormulaRule(["A1>simulation!$B$1"], font=Font(bold=True)))
    return lambda after: after["mine"].conditional_formatting["A1"][0].formula == ["A1>'old run'!$B$1"]


def hyperlink(user):
    user["mine"]["A1"].hyperlink = Hyperlink("A1", location="simulation!A1")
    return lambda after: after["mine"]["A1"].hyperlink.location == "'old run'!A1"


@pytest.mark.parametrize("refer", [formula, defined_name, chart, validation, conditional_format, hyperlink])
def test_references_count_as_use_and_follow_a_rename(user, opened, refer):
    followed = refer(user)
    book, result = opened()
    assert book.in_use("simulation", [])
    assert book.in_use("simulation", ["mine"]) == (refer is defined_name)
    book.apply(Changes(renames={"simulation": "old run"}, sheets=[SheetChange("simulation")]))
    assert book.sheet_names() == ["data", "old run", "mine", "simulation"]
    assert book.read("old run").rows == [["GDP", 1, 2, 3]]
    assert followed(result())


def test_our_own_chart_and_look_alikes_are_not_use(user, opened):
    user["simulation"]["A2"] = "=simulation!B1"
    user["mine"].append(["simulation!A1", '="simulation!A1"', "='old simulation'!A1"])
    user.create_sheet("old simulation")
    book, _ = opened()
    book.apply(Changes(sheets=[with_chart()]))
    assert not book.in_use("simulation", [])


def test_the_users_chart_or_comment_on_a_sheet_is_use(user, opened):
    user["simulation"].add_chart(users_chart(user["simulation"]))
    user["data"]["A1"].comment = Comment("mine", "me")
    book, _ = opened()
    assert [book.in_use(name, []) for name in book.sheet_names()] == [True, True, False]


def test_a_copy_keeps_cells_and_formats_and_takes_no_references(user, opened):
    user["simulation"]["A1"].font = Font(bold=True)
    user["mine"]["A1"] = "=simulation!B1"
    book, result = opened()
    book.apply(Changes(copies={"simulation": "kept"}, sheets=[SheetChange("simulation", runs=[Run(0, 1, [9.0])])]))
    assert (book.read("kept").rows, book.read("simulation").rows) == ([["GDP", 1, 2, 3]], [["GDP", 9, 2, 3]])
    after = result()
    assert after["kept"]["A1"].font.b and after["mine"]["A1"].value == "=simulation!B1"


def test_a_deletion_leaves_later_sheets_their_names_and_the_focus(user, opened):
    user["mine"].defined_names["rate"] = DefinedName("rate", attr_text="mine!$A$1")
    user["simulation"].print_area = "A1:D1"
    user.active = user["mine"]
    book, result = opened()
    book.apply(Changes(deletions=["simulation"]))
    after = result()
    assert book.sheet_names() == after.sheetnames == ["data", "mine"]
    assert (list(after["mine"].defined_names), after["mine"].print_area, after.active.title) == (["rate"], "", "mine")


def test_activating_selects_one_sheet(opened):
    book, result = opened()
    book.apply(Changes(sheets=[SheetChange("new")], activate="new"))
    after = result()
    assert after.active.title == "new"
    assert [sheet.title for sheet in after if sheet.sheet_view.tabSelected] == ["new"]


@pytest.mark.parametrize("name", ["a/b", "x" * 32])
def test_a_name_that_excel_refuses_is_an_error(opened, name):
    book, _ = opened()
    with pytest.raises(SeeError):
        change(book, name)


def test_a_tables_header_still_names_its_columns(user, opened):
    user["data"].append(["Y", "old", "gone"])
    user["data"].append([1, 2, 3])
    user["data"].add_table(Table(displayName="Model", ref="A1:C2"))
    book, result = opened()
    change(book, "data", clear=[Area(0, 1, 2, 3)], runs=[Run(0, 1, ["Equation"])])
    after = result()["data"]
    assert after.tables["Model"].column_names == [cell.value for cell in after[1]]
    assert after["B1"].value == "Equation"
