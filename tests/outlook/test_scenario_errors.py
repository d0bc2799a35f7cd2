"""What is wrong on the scenarios sheet is reported at its cell, all in one run."""

import openpyxl
import pytest

from tests.outlook.models import EQUATIONS, HEADER, YEARS, run, series, with_shares
from tests.workbooks import case_rows, errors_of, messages, series_rows

FAULTS = [
    (["A", "GPD", "set", 2025, None, 1], "B", "Did you mean GDP?"),
    (["B", "GDP", "grwo", 2025, None, 0.01], "C", "Did you mean grow?"),
    (["C", "GDP", "set", 2019, None, 1], "D", "is history"),
    (["D", "GDP", "set", 2031, None, 1], "D", "after the horizon"),
    (["E", "GDP", "set", 2025, 2024, 1], "E", "comes before"),
    (["F", "GDP", "set", "soon", None, 1], "D", "not a period"),
    (["G", "GDP", "set", 2025, None, None], "F", "no Value"),
    (["H", "GDP", "set", 2025, None, "lots"], "F", "not a number"),
    (["I", "GDP", "grow", 2025, None, 6], "F", "600% a year"),
    (["J", "GDP", "multiply", 2025, None, "-10%"], "F", "type 0.9"),
    (["K", "GEN", "add", 2025, None, 1], "B", "identity of ELEC and LOSS"),
    (["L", "CO2", "target", 2025, 2030, 1], "G", "no Lever"),
    (["M", "CO2", "target", 2025, 2030, 1, "GEN"], "G", "identity of"),
    (["N", "ELEC", "target", 2025, 2030, 1, "COALSHARE"], "G", "does not depend on"),
    (["O", "CO2", "target", 2025, 2040, 1, "COALSHARE"], "E", "after the horizon"),
    (["P", "GDP", "set", 2025, None, 1, "PRICE"], "G", "Only a target"),
    (["Q", "GDP", "set", 2025, None, 1, None, "Nowhere"], "H", "not a scenario"),
    (["R", "GDP", "set", 2025, None, 1, None, "R"], "H", "based on itself"),
    (["Base", "GDP", "set", 2025, None, 1], "A", "without changes"),
    (["S", None, "set", 2025, None, 1], "B", "no Variable"),
    (["T", "COALSHARE", "set", 2025, None, 30], "F", "type 0.3"),
    (["U", "GDP", "add", 2025, None, "10%"], "F", "use multiply or grow"),
    (["V", "GDP", "multiply", 2025, None, "+10%"], "F", "Type 1.1"),
    (["W", "GDP", "set", "2025..2027", None, 300], "D", "each take one period"),
]


def test_every_fault_names_its_cell_in_one_run(tmp_path):
    errors = run(tmp_path, [row for row, _, _ in FAULTS], solve=errors_of)
    found = dict(error.split(": ", 1) for error in errors)
    assert len(errors) == len(FAULTS)
    for row, (_, column, words) in enumerate(FAULTS, 2):
        assert words in found[f"scenarios!{column}{row}"]


def test_faults_show_beside_those_of_the_model_and_the_settings(tmp_path):
    broken = {"equations": {"GDP": ("GDP", "$TG(3)")}, "settings": {"draws": "many", "summary variables": "ELCE"}}
    errors = run(tmp_path, [["A", "GDP", "grwo", 2010, None, 0.01]], solve=errors_of, **broken)
    cells = {error.split(": ")[0] for error in errors}
    assert cells == {"model!C4", "scenarios!C2", "scenarios!D2", "settings!B1", "settings!B2"}


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ([["A", "GDP", "set", 2025, None, 1], ["a", "GDP", "grow", 2025, None, 0.1]], "C3: A gives that variable"),
        ([["A", "PRICE", "set", 2025, None, -1]], "In A: The forecast of ELEC is not a finite number in 2025"),
        ([[f"A very long name indeed {n}", "GDP", "add", 2025, None, 1] for n in (1, 2)], "A3: A very long name"),
        ([[None, "GDP", "add", 2025, None, 1]], "A2: This row belongs to no scenario"),
        ([["A", "SUN", "set", 2025, None, 1.2]], "F2: In A: COAL, GAS and SUN cannot add up"),
        ([["A", name, "set", 2025, None, 0.3] for name in ("COAL", "GAS", "SUN")], "F4: In A: COAL, GAS and SUN"),
    ],
)
def test_one_error(tmp_path, rows, wanted):
    (error,) = run(tmp_path, rows, solve=errors_of, **with_shares())
    assert wanted in error


@pytest.mark.parametrize(("wrong", "wanted"), [("From", "D1: Fromm is not"), ("Value", "no column headed Value")])
def test_a_misspelt_header_is_not_passed_over(tmp_path, wrong, wanted):
    rows = [[header + header[-1] * (header == wrong) for header in HEADER], ["A", "GDP", "add", 2025, None, 1]]
    (error,) = errors_of(tmp_path, series_rows(YEARS, series()), list(EQUATIONS.values()), scenarios=rows)
    assert wanted in error


def test_any_name_makes_a_valid_sheet(tmp_path):
    names = ["Oil: $80/bbl [high]?", "A very long name for a scenario", "Workers'", 2030]
    results = run(tmp_path, [[name, "GDP", "add", 2025, None, 1] for name in names])
    assert list(results.scenarios) == list(map(str, names))
    sheets = [name for name in openpyxl.load_workbook(results.path).sheetnames if name.startswith("simulation.")]
    assert [name[11:] for name in sheets] == ["Oil_ $80_bbl _high__", "A very long name for", "Workers", "2030"]


def test_a_case_table_has_no_scenarios(tmp_path):
    data = case_rows({"Y": [1, 3, 2, 5], "X": [1.5, 2.5, 3.1, 4.2]})
    (error,) = errors_of(tmp_path, data, [("Y", "", "X")], scenarios=[HEADER, ["A", "X", "add", None, None, 1]])
    assert error.startswith("scenarios!A2: Scenarios need a time axis")


@pytest.mark.parametrize("comment", [["# dearer power"], ["#A", "GDP", "add", 2026, None, 1]])
def test_a_nameless_row_under_a_note_is_not_dropped(tmp_path, comment):
    rows = [["A", "GDP", "add", 2025, None, 5], comment, [None, "PRICE", "add", 2025, None, 1]]
    (error,) = run(tmp_path, rows, solve=errors_of)
    assert error.startswith("scenarios!A4: This nameless row may belong to A")


def test_a_whole_scenario_is_taken_out_by_its_name_and_a_dash_is_a_blank(tmp_path):
    rows = [["A", "PRICE", "set", 2025, "-", 12, "–", "n/a"], ["#B", "GDP", "add", 2025, None, 5]]
    results = run(tmp_path, [*rows, [None, "PRICE", "add", 2025, None, 1]])
    assert list(results.scenarios) == ["A"] and results.scenarios["A"].PRICE["2030"] == 12


@pytest.mark.parametrize(
    ("variable", "change", "value", "words"),
    [
        ("GDP", "grow", 0.5, "If you meant 0.5%"),
        ("GDP", "multiply", 90, "+8,900%"),
        ("GDP", "multiply", 0.1, "-90%"),
        ("GDP", "add", 0.1, "in the same units"),
        ("PRICE", "set", 0.3, "in the same units"),
        ("LOSS", "reach", 6, "type 0.06"),
        ("COALSHARE", "grow", 0.2, "passes its whole: COALSHARE in 2025"),
    ],
)
def test_a_likely_slip_with_per_cent_is_a_warning(tmp_path, variable, change, value, words):
    assert words in messages(run(tmp_path, [["A", variable, change, 2022, None, value]]), "warning")[0]
