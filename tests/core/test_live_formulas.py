"""LibreOffice, recalculating from stripped values, is the judge of the formulas that we write."""

import shutil

import numpy as np
import openpyxl
import pytest
from pytest import approx

from tests.office import audit_errors, recalculated
from tests.workbooks import ROOT, Formula, case_rows, edit, make_book, run_ok, series_rows, sheet_rows

YEARS = list(range(2001, 2021))
RNG = np.random.default_rng(1)
GDP = 100 * np.cumprod(1.03 + RNG.normal(0, 0.02, 20))
PAST = [(0.4 * GDP**1.1 * np.exp(RNG.normal(0, 0.02, 20)))[:15].tolist() for _ in range(3)]
SERIES = {
    "GDP": GDP.tolist(),
    "ELEC": PAST[0],
    "GAS": PAST[1],
    "OIL": [*PAST[2][:3], Formula("=NA()", "#N/A"), *PAST[2][4:]],
    "LOSS": [0.2] * 15 + [None, None, None, 0.1],
    "TAX": [0.1] * 20,
    "TYPED": ["1.5"] * 20,
    "SPARE": [1, "x"],
}
MODEL = [
    ("ELEC", "$DL $CA", "GDP", "lag1.ELEC", "dum.2009"),
    ("GAS/GDP", "$LT(2) $GS", "TIME"),
    ("grw.OIL", "$SAMPLE(2006..)", "dif.LN(GDP)"),
    ("LOSS", "$IP"),
    ("GEN", "=", "ELEC/(1-LOSS)*TYPED"),
    ("PLANTS", "=", "MAX(0, CEILING(dif.GEN/3), GEN>100) + IF(AND(dum.2018.., GDP>0), -2^2, 5%)"),
    ("INCOME", "=", "ELEC + SPENT"),
    ("SPENT", "=", "0.5*INCOME*(1-TAX)"),
    ("SAVED", "=", "INCOME-SPENT"),
]
STATUS_SHEETS = ("simulation", "see.estimates", "see.check")


def numbers(path, sheet="simulation"):
    rows = sheet_rows(path, sheet)
    return {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row) if isinstance(cell, float | int)}


def alarms(path):
    """The sheets that say that they are out of date."""
    book = openpyxl.load_workbook(path, data_only=True)
    top = {
        sheet.title: [str(cell) for row in sheet.iter_rows(max_row=3, values_only=True) for cell in row]
        for sheet in book
    }
    return {name for name, cells in top.items() if any(cell.startswith("OUT OF DATE") for cell in cells)}


def setting(sheet, cell, value):
    def change(book):
        book[sheet][cell] = value

    return change


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return run_ok(make_book(tmp_path_factory.mktemp("live"), series_rows(YEARS, SERIES), MODEL, {"dash": "zero"})).path


def test_recalculation_and_edits(book):
    everything = {"model", *STATUS_SHEETS}
    edits = {
        "nothing": (None, set()),
        "a live assumption": (setting("data", "V8", 0.15), set()),
        "a description": (setting("data", "A4", "Output"), set()),
        "an assumption behind a loop": (setting("data", "V9", 0.3), {"simulation"}),
        "history": (setting("data", "E4", GDP[1] * (1 + 1e-9)), everything),
        "an error in history mended": (setting("data", "G7", 50), everything),
        "an assumption cleared": (setting("data", "V8", None), everything),
        "a value typed in a forecast": (setting("data", "W5", 0), everything),
        "a period added": (setting("data", "X3", 2021), everything),
        "a code": (setting("data", "C4", "GNP"), everything),
        "an option": (setting("model", "C4", "$DL"), everything),
        "a new equation": (setting("model", "B30", "NEW"), everything),
        "a new term": (setting("model", "E5", "GDP"), everything),
        "a setting": (setting("settings", "B1", "missing"), everything),
        "a scenarios sheet": (lambda book: book.create_sheet("scenarios"), everything),
    }
    copies = dict(zip(edits, recalculated(book, *(change for change, _ in edits.values()))))
    found = {name: alarms(path) & everything for name, path in copies.items()}
    assert found == {name: expected for name, (_, expected) in edits.items()}
    assert numbers(copies["nothing"]) == approx(numbers(book), rel=1e-11)
    followed = numbers(copies["a live assumption"])
    assert followed != approx(numbers(book))
    assert followed == approx(numbers(run_ok(copies["a live assumption"]).path), rel=1e-11)
    assert openpyxl.load_workbook(copies["a live assumption"]).sheetnames == openpyxl.load_workbook(book).sheetnames


def test_colours_links_and_stored_loops(book):
    sheet = openpyxl.load_workbook(book)["simulation"]
    assert [sheet[cell].value for cell in ("C5", "D3", "R5", "W4")] == ["ELEC", 2001, "=data!R5", "=data!W4"]
    assert sheet["S5"].value.startswith("=EXP(") and "R5" in sheet["S5"].value
    assert [sheet[cell].font.color.rgb[2:] for cell in ("R5", "W4", "S5")] == ["000000", "000000", "FF0000"]
    rows = {row[2].value: row for row in sheet.iter_rows()}
    assert [rows[name][22].data_type for name in ("INCOME", "SPENT", "SAVED")] == ["n", "n", "f"]
    assert audit_errors(book) == []


def test_other_layouts_and_modes(tmp_path):
    columns = {"Year": YEARS, "GDP": GDP.tolist(), "ELEC": PAST[0] + [None] * 5}
    sideways = case_rows(columns)
    cases = {
        "sideways": ([sideways[0], *sideways[:0:-1]], None, "B2", "B20"),
        "bare": ([["Code", *YEARS], ["GDP", *GDP], ["ELEC", *PAST[0]]], None, "U2", "C2"),
        "static": (series_rows(YEARS, SERIES), {"simulate from": 2005, "mode": "static"}, "W4", "E4"),
    }
    for name, (rows, settings, assumption, history) in cases.items():
        path = run_ok(make_book(tmp_path, rows, MODEL[:1], settings, name=f"{name}.xlsx")).path
        same, edited, stale = recalculated(path, None, setting("data", assumption, 400), setting("data", history, 1))
        assert numbers(same) == approx(numbers(path), rel=1e-11)
        assert not alarms(same) and not alarms(edited) and "simulation" in alarms(stale)
        assert numbers(edited) == approx(numbers(run_ok(edited, output=tmp_path / "rerun.xlsx").path), rel=1e-11)


def test_a_case_table_notices_edits(tmp_path):
    rows = case_rows({"GDP": GDP[:15], "ELEC": PAST[0], "NOTE": ["a", True, Formula("=1/0", "#DIV/0!"), *[None] * 12]})
    path = run_ok(make_book(tmp_path, rows, [("ELEC", "", "GDP")])).path
    same, changed, longer = recalculated(path, None, setting("data", "B5", 3), setting("data", "A17", 3))
    assert not alarms(same) and "simulation" in alarms(changed) and "simulation" in alarms(longer)
    assert not run_ok(same).problems


def test_the_example(tmp_path):
    results = run_ok(shutil.copy(ROOT / "examples.xlsx", tmp_path))
    assert not results.problems and not any("Wrong sign" in fit.check for fit in results.equations)
    assert 4500 < results.simulation.GEN["2050"] < 7000 and 350 < results.simulation.POP["2050"] < 400
    assert audit_errors(results.path) == []
    (same,) = recalculated(results.path, None)
    assert numbers(same) == approx(numbers(results.path), rel=1e-10) and not alarms(same)


def test_a_failed_run_marks_earlier_results(book, tmp_path):
    import see_addin

    path = edit(book, setting("model", "D4", "GPD"), tmp_path / "broken.xlsx")
    (path,) = recalculated(path, None)
    before = numbers(path)
    assert not see_addin.run(path).ok
    assert {"model", "simulation", "see.estimates"} <= alarms(path) and numbers(path) == before
    (mended,) = recalculated(path, setting("model", "D4", "GDP"))
    assert "simulation" in alarms(mended)
    assert not [problem for problem in run_ok(mended).problems if problem.severity == "note"] and not alarms(mended)
