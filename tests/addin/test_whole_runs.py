"""A whole run in an open workbook, beside the same run on a file and on an openpyxl workbook."""

import openpyxl
import pytest

import see_addin
from see_addin.books.xlsx import FileBook
from see_addin.content import OUT_OF_DATE
from see_addin.job import run_book
from tests.addin.models import outlook
from tests.books.fake_excel import FakeExcel
from tests.workbooks import edit

systems = pytest.mark.parametrize("mac", [False, True], ids=["Windows", "macOS"])


def numbers(results):
    found = results.to_json()
    assert results.ok and found["simulation"]
    return {key: found[key] for key in ("periods", "equations", "simulation", "problems")}


def assert_same_sheets(book, expected):
    """Excel has calculated the first one's formulas itself."""
    assert book.sheet_names() == expected.sheet_names()
    for name in expected.sheet_names():
        grid, wanted = book.read(name, formulas=True), expected.read(name, formulas=True)
        assert grid.formulas.keys() == wanted.formulas.keys()
        for row, wanted_row in zip(grid.rows, wanted.rows, strict=True):
            assert row == [pytest.approx(value, rel=1e-9) if type(value) is float else value for value in wanted_row]


@systems
def test_the_three_adapters_agree_over_a_run_and_a_rerun(mac, tmp_path):
    path, excel = outlook(tmp_path / "outlook.xlsx", equations=5), FakeExcel(mac)
    file, workbook, opened = FileBook.open(path), openpyxl.load_workbook(path), excel.open(path)
    expected = numbers(run_book(file, "run"))
    for _ in range(2):
        assert numbers(see_addin.run(workbook)) == expected
        assert numbers(run_book(excel.adapter(opened), "run")) == expected
        assert_same_sheets(excel.adapter(opened), file)


def test_excel_recognises_what_the_command_line_wrote(tmp_path):
    path, excel = outlook(tmp_path / "outlook.xlsx"), FakeExcel()
    file = FileBook.open(path)
    expected = numbers(run_book(file, "run"))
    book = excel.adapter(excel.open(file.save(path)))
    assert numbers(run_book(book, "run")) == expected
    assert_same_sheets(book, file)


@systems
def test_charts_that_openpyxl_has_renamed_are_replaced(mac, tmp_path):
    excel = FakeExcel(mac)
    book = excel.open(outlook(tmp_path / "outlook.xlsx"))
    run_book(excel.adapter(book), "run")
    charts = book.sheets["see.summary"].charts
    ours = [chart.name for chart in charts]
    for number, name in enumerate(ours):
        charts[name].name = f"Chart {number}" if number else "My own now"
    charts["Chart 1"].left += 700
    run_book(excel.adapter(book), "run")
    assert len(ours) > 2 and [chart.name for chart in charts] == ["My own now", "Chart 1", *ours]


def test_an_edit_shows_as_out_of_date_and_typing_over_results_is_kept(tmp_path):
    excel = FakeExcel()
    book = excel.open(outlook(tmp_path / "outlook.xlsx"))

    def warned():
        rows = excel.adapter(book).read("simulation").rows
        return any(str(value).startswith(OUT_OF_DATE) for row in rows for value in row)

    run_book(excel.adapter(book), "run")
    assert not warned()
    book.sheets["data"].range("E4").raw_value = 99.0
    assert warned()
    book.sheets["simulation"].range("Y4").raw_value = 1234.0
    assert run_book(excel.adapter(book), "run").ok and not warned()
    assert book.sheets["simulation (kept)"].range("Y4").raw_value == 1234


@systems
def test_calls_into_excel_do_not_grow_with_the_equations(mac, tmp_path):
    def calls(equations, shown=None):
        excel, counts = FakeExcel(mac), []
        path = outlook(tmp_path / f"{equations}.xlsx", equations)
        if shown:
            edit(path, lambda book: book.create_sheet("settings").append(["summary variables", shown]))
        book = excel.open(path)
        for _ in ("run", "rerun"):
            excel.calls.clear()
            assert run_book(excel.adapter(book), "run").ok
            counts.append(len(excel.calls))
        return counts

    # Charts take most of the calls. By default the summary draws six variables, which three equations do not have.
    small, large = (calls(equations, "GDP, USE1, USE2, USE3") for equations in (3, 24))
    assert large == small and max(large) < 2000
    small, large = calls(6), calls(24)
    assert large == small and max(large) < 2500
