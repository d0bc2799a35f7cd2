"""A workbook that a released version has run opens whole in this one, and gives the numbers that it holds."""

import shutil

import openpyxl
import pytest
from pytest import approx

from tests.workbooks import DATA, run_ok


def contents(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return {sheet.title: {cell.coordinate: cell.value for row in sheet for cell in row} for sheet in book}


def numbers(cells):
    return {address: value for address, value in cells.items() if isinstance(value, float | int)}


@pytest.mark.parametrize("name", ["format-1.xlsx"])
def test_it_runs_to_the_same_numbers(tmp_path, name):
    before = contents(DATA / "saved" / name)
    results = run_ok(shutil.copy(DATA / "saved" / name, tmp_path))
    after = contents(results.path)
    assert not results.problems and list(after)[: len(before)] == list(before)
    for sheet in ("data", "scenarios", "settings", "survey", "travel"):
        assert after[sheet] == before[sheet]
    compared = [sheet for sheet in before if sheet.startswith(("model", "simulation", "see.cases"))]
    assert len(compared) == 7
    for sheet in compared:
        assert numbers(after[sheet]) == approx(numbers(before[sheet]), rel=1e-7, abs=1e-12)
