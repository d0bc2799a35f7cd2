"""A rerun replaces our earlier output, and loses nothing of the user's."""

import re
import zipfile
from copy import deepcopy

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from pytest import approx

import see_addin
from tests.office import convert, recalculated
from tests.workbooks import (
    Formula,
    edit,
    make_book,
    messages,
    model_rows,
    path_of,
    run_ok,
    series_rows,
    sheet_rows,
    write_book,
)

YEARS = list(range(2001, 2016))
GDP = list(100 + 3.0 * np.arange(15) + np.sin(np.arange(15)).round(0))
ELEC = list(40 + 2.0 * np.arange(10) + np.cos(np.arange(10)).round(0))
DATA = series_rows(YEARS, {"GDP": GDP, "ELEC": ELEC, "GAS": ELEC[::-1]})
MODEL = [("ELEC", "$DL", "GDP"), ("GAS", "", "GDP", "TREND"), ("GEN", "=", "ELEC*1.1"), ("ALL", "=", "ELEC+GAS")]


@pytest.fixture
def book(tmp_path):
    report = [[Formula("=simulation!R5", 0), Formula("=simulation!R7", 0)]]
    return run_ok(make_book(tmp_path, DATA, MODEL, report=report)).path


def names(path):
    return openpyxl.load_workbook(path).sheetnames


def values(path):
    return {name: sheet_rows(path, name) for name in names(path)}


def cell(path, sheet, address):
    return openpyxl.load_workbook(path, data_only=True)[sheet][address].value


def texts(path, sheet):
    return [cell for row in sheet_rows(path, sheet) for cell in row if isinstance(cell, str)]


def test_a_rerun_changes_nothing_and_does_not_grow(book):
    first = values(book)
    second = run_ok(book).path.read_bytes()
    assert values(book) == first and run_ok(book).path.read_bytes() == second


@pytest.mark.parametrize("program", ["openpyxl", "LibreOffice"])
def test_after_another_program_has_saved(book, tmp_path, program):
    first = values(book)
    saved = edit(book, lambda _: None) if program == "openpyxl" else convert([book], tmp_path / "out")[0]
    assert not run_ok(saved).problems and names(saved) == list(first)
    for name in ("model", "simulation", "see.estimates"):
        assert [[c for c in row if c is not None] for row in sheet_rows(saved, name)] == [
            [c for c in row if c is not None] for row in first[name]
        ]


@pytest.mark.parametrize("stage", ["check", "solve"])
def test_other_stages_leave_a_current_simulation(book, stage):
    before = sheet_rows(book, "simulation")
    run_ok(book, stage=stage)
    assert sheet_rows(book, "simulation") == before
    run_ok(edit(book, lambda b: b["model"].cell(4, 3, "$SL")), stage=stage)
    assert cell(book, "simulation", "A2").startswith("OUT OF DATE")
    assert not run_ok(book).problems and sheet_rows(book, "simulation")[1] == before[1]


def test_references_reach_the_same_variable_and_period(book):
    def rearrange(book):
        data = book["data"]
        data.insert_rows(4)
        data.insert_cols(4, 2)
        data["D3"], data["E3"], data["U3"], data["U5"] = 1999, 2000, 2016, 150
        data["C4"], data["F4"] = "POP", 5
        book["model"].move_range("A4:Z4", rows=6)

    results = run_ok(edit(book, rearrange))
    assert cell(book, "simulation", "R3") == 2015 and not messages(results, "note")
    assert [cell(book, "simulation", "R5"), cell(book, "simulation", "R7")] == approx(
        list(results.simulation.loc["2015", ["ELEC", "GEN"]])
    )
    first = sheet_rows(book, "simulation")
    assert {1999, 2000, 2016} < set(first[2]) and "POP" in texts(book, "simulation")
    assert sheet_rows(run_ok(book).path, "simulation") == first


def test_what_is_gone_shows_na_and_comes_back(book):
    def shorten(book):
        book["model"]["B6"] = "# GEN"
        book["data"].delete_cols(18)

    before = sheet_rows(book, "simulation")
    run_ok(edit(book, shorten))
    assert [cell(book, "simulation", address) for address in ("R5", "Q7", "C8")] == ["#N/A", "#N/A", "ALL"]

    def restore(book):
        book["model"]["B6"], book["data"]["R3"], book["data"]["R4"] = "GEN", 2015, GDP[-1]

    assert sheet_rows(run_ok(edit(book, restore)).path, "simulation") == before


def test_what_is_gone_leaves_no_trace_if_nothing_refers_to_it(book):
    def shorten(book):
        del book["report"]
        book["model"].delete_rows(6)
        book["data"].delete_cols(18)

    run_ok(edit(book, shorten))
    assert not {"#N/A", "GEN"} & set(texts(book, "simulation")) and 2015 not in sheet_rows(book, "simulation")[2]
    assert sum("=" in text for text in texts(book, "model") if " = " in text) == 3


def test_columns_inserted_on_the_model_sheet(book):
    def widen(book):
        book["model"].insert_cols(7, 2)
        book["model"]["G3"], book["model"]["H3"], book["model"]["H4"] = "X4", "X5", "TREND"

    results = run_ok(edit(book, widen))
    assert results.equations[0].terms == ["const", "GDP", "TREND"] and not results.problems
    assert (
        texts(book, "model").count("Equation") == 1
        and sum(text.startswith("ELEC = ") for text in texts(book, "model")) == 1
    )


def test_terms_and_notes_typed_over_the_statistics(book):
    def type_over(book):
        model = book["model"]
        model["G3"], model["H3"], model["H4"], model["J5"], model["Z4"] = "X4", "X5", "TREND", "too low?", "far right"

    results = run_ok(edit(book, type_over))
    assert [fit.terms for fit in results.equations[:2]] == [["const", "GDP", "TREND"]] * 2
    header, *rows = sheet_rows(book, "model")[2:]
    start = header.index("Equation")
    assert header.count("R²") == 1 and start > 25
    assert [cell for row in rows for cell in row[6:start] if cell is not None] == ["TREND", "far right", "too low?"]
    assert sheet_rows(run_ok(book).path, "model")[2:] == [header, *rows]


def test_notes_beside_our_output_stay_in_place(book):
    def annotate(book):
        sheet = book["simulation"]
        sheet["A20"], sheet["Z5"], book["model"]["Z4"] = "my note", "=R5*2", "checked"
        sheet["R5"].comment = Comment("too high?", "analyst")
        chart = LineChart()
        chart.add_data(Reference(sheet, 4, 5, 18, 5), from_rows=True)
        sheet.add_chart(chart, "D22")

    before = names(book)
    assert not run_ok(edit(book, annotate)).problems and names(book) == before
    after = openpyxl.load_workbook(book)
    sheet = after["simulation"]
    assert (sheet["A20"].value, sheet["Z5"].value, sheet["R5"].comment.text) == ("my note", "=R5*2", "too high?")
    assert (
        len(sheet._charts) == 1 and after["model"]["Z4"].value == "checked" and after["model"]["H3"].value == "Equation"
    )


@pytest.mark.parametrize(
    ("address", "typed"),
    [("R5", 99), ("R5", "=Q5*1.05"), ("D4", "=report!D4"), ("A2", "mine"), ("S4", "why?"), ("A5", None)],
)
def test_what_was_typed_over_our_cells_is_kept(book, address, typed):
    before = sheet_rows(book, "simulation")
    results = run_ok(edit(book, lambda b: b["simulation"].__setitem__(address, typed)))
    assert openpyxl.load_workbook(book)["simulation (kept)"][address].value == typed
    assert sheet_rows(book, "simulation") == before and "kept as simulation (kept)" in messages(results, "note")[0]
    assert not run_ok(book).problems and "simulation (kept 2)" not in names(book)


def test_a_note_that_growing_output_would_cover_is_kept(book):
    def grow(book):
        book["simulation"]["E9"] = "my note"
        book["model"]["B9"], book["model"]["C9"], book["model"]["D9"] = "MORE", "$EQ", "GDP"

    run_ok(edit(book, grow))
    assert cell(book, "simulation (kept)", "E9") == "my note" and cell(book, "simulation", "C9") == "MORE"


@pytest.mark.parametrize("name", ["Simulation", "see.check", "see.state"])
def test_the_users_own_sheet_of_our_name_is_renamed_with_its_references(tmp_path, name):
    sheets = {"data": DATA, "model": model_rows(MODEL), name: [["mine", 7]], "report": [[Formula(f"='{name}'!B1", 7)]]}
    results = run_ok(write_book(tmp_path / "a.xlsx", sheets))
    assert sheet_rows(results.path, f"{name} (kept)") == [["mine", 7]] and len(messages(results, "note")) == 1
    assert sheet_rows(results.path, "report", formulas=True) == [[f"='{name} (kept)'!B1"]]


def test_without_the_hidden_records_nothing_is_lost_or_moved(book):
    before = sheet_rows(book, "simulation")
    run_ok(edit(book, lambda b: (b.remove(b["see.state"]), b["model"].__setitem__("J9", "note"))))
    assert sheet_rows(book, "simulation") == before and cell(book, "model (kept)", "J9") == "note"
    assert (
        openpyxl.load_workbook(book)["report"]["A1"].value == "=simulation!R5"
        and texts(book, "model").count("Equation") == 1
    )


def test_a_newer_format_is_refused(book):
    def advance(book):
        book["see.state"]["A2"] = book["see.state"]["A2"].value.replace('"format":1', '"format":99')

    before = edit(book, advance).read_bytes()
    assert "newer see-addin" in messages(see_addin.run(book), "error")[0] and book.read_bytes() == before


def test_inputs_are_untouched_and_text_stays_text(tmp_path):
    rows = [*DATA, ["=HYPERLINK(1)", "+1", "1-2", *GDP]]
    path = make_book(tmp_path, rows, [*MODEL, ("X", "=", "[1-2]")])
    with zipfile.ZipFile(path) as archive:
        data = archive.read("xl/worksheets/sheet1.xml")
    model = sheet_rows(path, "model")
    run_ok(path)
    with zipfile.ZipFile(path) as archive:
        assert archive.read("xl/worksheets/sheet1.xml") == data
    assert [row[:6] for row in sheet_rows(path, "model")] == model
    assert [(c.value, c.data_type) for c in openpyxl.load_workbook(path)["simulation"][7][:3]] == [
        (text, "s") for text in rows[-1][:3]
    ]


def test_an_openpyxl_workbook_gets_values(book, tmp_path):
    expected = path_of(run_ok(book), "GEN")
    workbook = openpyxl.load_workbook(book)
    for _ in range(2):
        assert not run_ok(workbook).problems
        assert [cell.value for cell in workbook["simulation"][7][3:18]] == approx(expected)
    workbook.save(tmp_path / "saved.xlsx")
    assert not run_ok(tmp_path / "saved.xlsx").problems
    workbook["data"]["E4"] = "=D4*1.03"
    assert re.match(r"data!E4: .*path", messages(see_addin.run(workbook), "error")[0])


def test_a_sheet_of_the_users_in_place_of_ours_keeps_its_references(book):
    def replace(book):
        del book["simulation"]
        book.create_sheet("simulation")["R5"] = 7

    run_ok(edit(book, replace))
    assert sheet_rows(book, "report", formulas=True)[0][0] == "='simulation (kept)'!R5"


def chart_count(path):
    return {sheet.title: len(sheet._charts) for sheet in openpyxl.load_workbook(path)}


def test_charts_whose_marks_other_programs_have_lost_are_replaced(book, tmp_path):
    before = chart_count(book)
    (saved,) = convert([edit(book, lambda _: None)], tmp_path / "out")
    workbook = openpyxl.load_workbook(saved)
    assert before["see.summary"] and chart_count(run_ok(saved).path) == before
    run_ok(workbook)
    assert len(workbook["see.summary"]._charts) == before["see.summary"]


def test_the_users_copy_of_our_chart_stays(book, tmp_path):
    def copy_chart(book):
        chart = deepcopy(book["see.summary"]._charts[0])
        book["see.summary"].add_chart(chart, "Z3")

    before = chart_count(book)["see.summary"]
    (saved,) = convert([edit(book, copy_chart)], tmp_path / "out")
    assert chart_count(run_ok(saved).path)["see.summary"] == before + 1


@pytest.mark.parametrize("header", [None, "của tôi"], ids=["cleared", "reworded"])
@pytest.mark.parametrize("spared", [0, 1])
def test_statistics_without_their_headers_are_replaced(book, header, spared):
    def change(book):
        for column in range(8, 23 - spared):
            book["model"].cell(3, column).value = header
        book["model"]["E5"] = None

    run_ok(edit(book, change))
    found = texts(book, "model")
    assert [text.split()[0] for text in found if " = " in text] == ["ELEC", "GAS", "GEN", "ALL"]
    assert found.count("Results of the last run.") == found.count("Equation") == found.count("Check") == 1
    assert found.count("của tôi") == (15 - spared if header else 0)


def test_the_users_own_table_of_earlier_statistics_stays(book):
    def copy_and_delete(book):
        model = book["model"]
        model.move_range("H4:V7", cols=20)
        model["AB3"] = "Last year's run"
        model.delete_cols(8, 15)

    run_ok(edit(book, copy_and_delete))
    assert sum(text.startswith("ELEC = ") for text in texts(book, "model")) == 2


CASES = [["GDP", "ELEC", "GAS"], *map(list, zip(GDP, ELEC, ELEC[::-1]))]


def reshape_cases(book):
    data = book["data"]
    data.insert_cols(1, 2)
    data["A1"], data["B1"] = "AGE", "SIZE"
    data.delete_cols(5)
    data.insert_rows(1, 3)
    data["A1"] = "Survey"


def test_references_to_a_case_table_reach_the_same_variable(tmp_path):
    path = run_ok(make_book(tmp_path, CASES, [("ELEC", "", "GDP")], report=[[Formula("=simulation!D2", 0)]])).path
    before = sheet_rows(path, "simulation")
    for _ in range(2):
        assert not run_ok(edit(path, reshape_cases) if cell(path, "data", "A1") == "GDP" else path).problems
        after = sheet_rows(path, "simulation")
        assert after[0][:7] == ["GDP", "ELEC", "GAS", "ELEC predicted", "ELEC residual", "AGE", "SIZE"]
        assert [row[:5] for row in after[1:]] == [[*row[:2], "#N/A", *row[3:5]] for row in before[1:]]
    same, changed = recalculated(path, None, lambda book: book["data"].__setitem__("C6", 1))
    assert [any("OUT OF DATE" in text for text in texts(copy, "simulation")) for copy in (same, changed)] == [0, 1]


def test_a_case_table_that_nothing_refers_to_follows_the_data(tmp_path):
    path = run_ok(make_book(tmp_path, CASES, [("ELEC", "", "GDP")])).path
    after = sheet_rows(run_ok(edit(path, reshape_cases)).path, "simulation")
    assert after[3] == ["AGE", "SIZE", "GDP", "ELEC", "ELEC predicted", "ELEC residual"]
