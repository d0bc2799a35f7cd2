"""Every button, from its ribbon callback through the VBA to the Python command, run against a workbook."""

import pytest

from see_addin.addin import places
from tests.addin.models import outlook
from tests.books.fake_excel_parts import stored


@pytest.fixture
def book(ribbon, tmp_path):
    return ribbon.excel.open(outlook(tmp_path / "Prévision d'été = 100% & co.xlsx"))


def names(book):
    return [sheet.name for sheet in book.sheets]


def cells(sheet):
    return [value for row in sheet.used_range.api.Formula for value in row]


def row_of(sheet, code):
    return next(number for number, row in enumerate(sheet.used_range.raw_value, sheet.used_range.row) if code in row)


def test_all_through_works_on_what_is_typed_and_not_yet_saved(ribbon, book):
    book.sheets["model"].range("C4").raw_value = "'$TG(10%)"
    ((mode, line),) = ribbon.press("All through")
    assert mode == "info" and "\n" not in line
    last_actual = book.sheets["data"].range("W4").raw_value
    assert book.sheets["simulation"].range("Y4").raw_value == pytest.approx(last_actual * 1.21, rel=1e-12)
    assert book.sheets["simulation"].range("Y4").formula.startswith("=")
    assert "R²" in cells(book.sheets["model"])
    assert len(ribbon.excel.app.books) == 1 and "Save" not in ribbon.excel.calls


def test_model_check_estimates_nothing(ribbon, book):
    assert ribbon.press("Model Check")[0][0] == "info"
    assert "see.check" in names(book) and "see.estimates" not in names(book)


def test_model_solve_simulates_nothing(ribbon, book):
    assert ribbon.press("Model Solve")[0][0] == "info"
    assert "R²" in cells(book.sheets["model"]) and "simulation" not in names(book)


def test_simulation_lands_on_its_sheet(ribbon, book):
    assert ribbon.press("Simulation")[0][0] == "info"
    assert book.sheets.active.name == "simulation"


def test_an_error_cell_lands_the_user_on_a_link_to_it(ribbon, book):
    book.sheets["data"].range("H5").formula = "=1/0"
    assert ribbon.press("All through")[0][0] == "critical"
    assert book.sheets.active.name == "see.check"
    assert any(text.startswith("=HYPERLINK(") and "data!H5" in text for text in cells(book.sheets.active))


def test_working_sheets_in_a_new_file_need_no_open_workbook(ribbon):
    assert ribbon.press("In a new file") == []
    (book,) = ribbon.excel.app.books
    assert names(book)[:2] == ["data", "model"] and book.sheets.active.name == "data"


def test_working_sheets_in_this_file_leave_the_rest(ribbon):
    book = ribbon.excel.app.books.add()
    book.sheets[0].range("A1").raw_value = "mine"
    assert ribbon.press("In this file")[0][1].startswith("Added data, model")
    assert names(book)[0] == "Sheet1" and book.sheets[0].range("A1").raw_value == "mine"
    assert "already" in ribbon.press("In this file")[0][1]


def test_graph_charts_the_selected_variables(ribbon, book):
    def series():
        charts = [frame.Chart for sheet in book.sheets for frame in stored(sheet.api.target, "ChartObjects")]
        return [each.Values.sheet.name for chart in charts for each in chart.series]

    ribbon.press("Simulation")
    before, sheet = series(), book.sheets["simulation"]
    sheet.range("A900").select()
    assert ribbon.press("Graph")[0][0] == "critical" and series() == before
    sheet.api.Range(f"C{row_of(sheet, 'GDP')},F{row_of(sheet, 'USE1')}").Select()
    assert ribbon.press("Graph")[0][0] == "info"
    assert series().count(book.sheets.active.name) >= 2 and len(series()) > len(before)


@pytest.mark.parametrize("workbook_open", [True, False])
def test_help_shows_the_option_types(ribbon, workbook_open):
    if workbook_open:
        ribbon.excel.app.books.add()
    assert ribbon.press("Help") == []
    (book,) = ribbon.excel.app.books
    assert any(text.startswith("$DL") for text in cells(book.sheets.active))


def test_an_unexpected_failure_goes_to_the_log_that_the_message_names(ribbon, book, capsys):
    ribbon.excel.fail_on = "PasteSpecial"
    ((mode, line),) = ribbon.press("All through")
    assert mode == "critical" and str(places.log_file()) in line and "Traceback" not in line
    assert "PasteSpecial method of Range class failed" in places.log_file().read_text()
    assert capsys.readouterr().err == "" and ribbon.excel.app.screen_updating
