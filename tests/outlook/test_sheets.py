"""The scenario sheets and the summary, as openpyxl reads them and as LibreOffice recalculates them."""

import numpy as np
import openpyxl
import pytest

import see_addin
from see_addin.books.xlsx import FileBook
from see_addin.cli import main
from see_addin.job import run_book
from tests.books.fake_excel import FakeExcel
from tests.office import audit_errors, recalculated
from tests.outlook.models import EQUATIONS, HEADER, YEARS, at, paths, run, series, with_shares
from tests.workbooks import edit, make_book, model_rows, run_ok, series_rows, sheet_rows

CHANGES = [
    ["Live", "GDP", "grow", 2021, 2025, 0.06],
    ["Live", "ELEC", "multiply", 2023, 2028, 0.9],
    ["Live", "ELEC", "add", 2025, None, 2],
    ["Live", "PRICE", "multiply", 2022, None, 1.1],
    ["Live", "LOSS", "reach", 2024, 2027, 0.02],
    ["Live", "SUN", "reach", 2022, 2028, 0.6],
    ["Live", "P_GAS", "set", 2024, 2025, 70],
    ["It's (hit)", "CO2", "target ratio", 2022, 2030, 0.9, "PRICE", "Live"],
]


def cells(path, sheet):
    rows = enumerate(sheet_rows(path, sheet))
    return {(r, c): value for r, row in rows for c, value in enumerate(row) if value is not None}


def assert_same_sheet(path, other, sheet):
    wanted = {
        place: v if isinstance(v, str) else pytest.approx(v, rel=1e-9, abs=1e-9)
        for place, v in cells(other, sheet).items()
    }
    assert cells(path, sheet) == wanted


def test_libreoffice_reproduces_scenarios_follows_edits_and_knows_what_is_stored(tmp_path):
    def dearer(book):
        book["data"].cell(5, 4 + at(2026)).value = 14  # PRICE
        book["data"].cell(7, 4 + at(2030)).value = 0.08  # LOSS

    def other_scenario(book):
        book["scenarios"]["F2"] = 0.07

    path = run(tmp_path, CHANGES, **with_shares()).path
    same, edited, rewritten = recalculated(path, None, dearer, other_scenario)
    for sheet in ("simulation.Live", "simulation.It's (hit)", "see.summary"):
        assert_same_sheet(same, path, sheet)
        assert cells(rewritten, sheet)[1, 0].startswith("OUT OF DATE")
        assert cells(edited, sheet)[1, 0].startswith("OUT OF DATE") == (sheet != "simulation.Live")
    assert_same_sheet(edited, run_ok(edit(path, dearer, tmp_path / "rerun.xlsx")).path, "simulation.Live")
    assert not messages_on_rerun(same)


def messages_on_rerun(path):
    return [str(problem) for problem in run_ok(path).problems]


def test_bands_go_out_of_date_with_an_assumption_and_the_backtest_does_not(tmp_path):
    def dearer(book):
        book["data"].cell(5, 4 + at(2026)).value = 14

    (edited,) = recalculated(run(tmp_path, settings={"draws": 200, "backtest": 3}).path, dearer)
    sheets = ("simulation", "see.backtest", "see.bands", "see.summary")
    assert [cells(edited, sheet)[1, 0].startswith("OUT OF DATE") for sheet in sheets] == [False, False, True, True]


def test_the_summary_has_the_chosen_milestones_growth_and_differences(tmp_path):
    settings = {"summary variables": "gen; [GDP]", "summary years": "2025 2030", "draws": 200}
    results = run(tmp_path, [["High", "GDP", "grow", None, None, 0.05]], settings=settings)
    rows = sheet_rows(results.path, "see.summary")
    top = next(number for number, row in enumerate(rows) if row[0] == "About GDP (GDP)")
    years, base, high, _, less = (row[:7] for row in rows[top + 1 : top + 6])
    start = series()["GDP"][-1]
    assert years == ["units", 2019, 2025, 2030, None, "2019–2025", "2025–2030"]
    assert base == pytest.approx(["Base run", start, start * 1.03**6, start * 1.03**11, None, 0.03, 0.03])
    assert high[5:] == pytest.approx([0.05, 0.05])
    assert less[3] == pytest.approx(start * (1.05**11 - 1.03**11))
    assert less[6] == pytest.approx((1.05 / 1.03) ** 11 - 1)
    charts = openpyxl.load_workbook(results.path)["see.summary"]._charts
    assert [len(chart.series) for chart in charts] == [3, 4, 3]
    drawn = [[point.v for point in line.val.numRef.numCache.pt] for line in charts[0].series]
    np.testing.assert_allclose(np.array(drawn[0], float), paths(results)["GEN"][: at(2020)])
    np.testing.assert_allclose(np.array(drawn[2], float), paths(results, "High")["GEN"][at(2019) :])


def test_the_default_summary_and_the_same_from_an_openpyxl_workbook(tmp_path):
    changes = [["High", "GDP", "grow", None, None, 0.05]]
    path, book = run(tmp_path, changes).path, openpyxl.Workbook()
    inputs = {"data": series_rows(YEARS, series()), "model": model_rows(EQUATIONS.values())}
    for name, rows in (inputs | {"scenarios": [HEADER, *changes]}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    assert see_addin.run(book).ok
    book.save(tmp_path / "headless.xlsx")
    assert_same_sheet(tmp_path / "headless.xlsx", path, "see.summary")
    rows = sheet_rows(path, "see.summary")
    assert rows[3][0] == "About ELEC (ELEC)" and rows[4][1:6] == [2009, 2019, 2020, 2025, 2030]
    assert len(book["see.summary"]._charts) == 7  # six variables, of which one has a fit


def test_the_button_gives_the_same_sheets_as_a_file(tmp_path):
    inputs = {"settings": {"draws": 200, "backtest": 3}, "solve": make_book, **with_shares()}
    path, excel = run(tmp_path, CHANGES, **inputs), FakeExcel()
    opened, file = excel.adapter(excel.open(path)), FileBook.open(path)
    assert run_book(opened).to_json() == run_book(file).to_json()
    for sheet in ("simulation.Live", "see.summary", "see.bands", "see.backtest"):
        for row, wanted in zip(opened.read(sheet).rows, file.read(sheet).rows, strict=True):
            assert row == [pytest.approx(value, abs=1e-9) if type(value) is float else value for value in wanted]


def test_a_scenario_that_is_taken_out_takes_its_sheet_along(tmp_path):
    path = run(tmp_path, [[name, "GDP", "add", None, None, 1] for name in "AB"]).path
    assert not messages_on_rerun(edit(path, lambda book: book["scenarios"].delete_rows(2)))
    assert [name for name in openpyxl.load_workbook(path).sheetnames if "simul" in name] == [
        "simulation",
        "simulation.B",
    ]


@pytest.mark.parametrize("template", ["outlook", "example"])
def test_a_template_runs_cleanly_and_validly_and_again_the_same(tmp_path, template):
    path = tmp_path / "new.xlsx"
    assert main(["new", str(path), "--template", template]) == 0
    results = run_ok(path)
    assert not results.problems and len(results.scenarios) == 3
    assert run_ok(path).to_json() == results.to_json()
    assert not audit_errors(path)


def test_the_outlook_builds_whole_plants_and_meets_its_target(tmp_path):
    main(["new", str(tmp_path / "new.xlsx"), "--template", "outlook"])
    results = run_ok(tmp_path / "new.xlsx")
    for frame in (results.simulation, *results.scenarios.values()):
        ahead = frame.loc["2025":]
        assert (ahead.NEW_PLANTS % 1 == 0).all() and ahead.PLANTS.iloc[-1] == ahead.NEW_PLANTS.sum()
        assert (ahead.MARGIN >= 0.2).all() and (ahead.CAPACITY - 600 < 1.2 * ahead.PEAK).all()
        np.testing.assert_allclose(ahead.COAL + ahead.GAS + ahead.RENEW, 1)
    co2 = {name: frame.CO2["2040"] for name, frame in results.scenarios.items()}
    assert co2["Target"] == pytest.approx(0.8 * co2["Policy"])
    assert co2["Policy"] < results.simulation.CO2["2040"] < co2["High growth"]


def test_the_blank_scenarios_sheet_offers_the_changes(tmp_path):
    main(["new", str(tmp_path / "new.xlsx")])
    book = openpyxl.load_workbook(tmp_path / "new.xlsx")
    (offer,) = book["scenarios"].data_validations.dataValidation
    offered = [cell.value for (cell,) in book["see.help"][offer.formula1.split("!")[1]]]
    assert offered == ["set", "add", "multiply", "grow", "reach", "target", "target ratio"]
