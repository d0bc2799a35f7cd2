"""The command line, and the templates that it makes."""

import json
import runpy
import shutil
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from pytest import approx

from see_addin.cli import TEMPLATES, main
from see_addin.options.registry import read_options, registry
from tests.office import audit_errors
from tests.workbooks import ROOT, make_book, outside, run_ok, series_rows, sheet_rows

DATA = series_rows(range(2001, 2007), {"X": [1, 2, 3, 4, 5, 6], "Y": [3, 5.5, 6.5, 9]})


def status(*arguments):
    try:
        return main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code


def test_json_on_standard_output_and_a_separate_result(tmp_path):
    path = make_book(tmp_path, DATA, [("Y", "", "X")])
    before = path.read_bytes()
    command = [sys.executable, "-m", "see_addin", "run", path, "-o", tmp_path / "out.xlsx", "--json", "-"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    found = json.loads(done.stdout)
    assert found["periods"][-1] == "2006" and found["simulation"]["Y"] == approx([3, 5.5, 6.5, 9, 10.75, 12.65])
    (equation,) = found["equations"]
    assert (equation["row"], equation["y"], equation["terms"]) == (4, "Y", ["const", "X"])
    assert equation["coef"] == approx([1.25, 1.9]) and equation["stats"]["n"] == 4 and equation["stats"]["dh"] is None
    assert path.read_bytes() == before and "simulation" in openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert "0.9757" in done.stderr


@pytest.mark.parametrize(("stage", "written"), [("check", {"see.check"}), ("solve", {"see.check", "see.estimates"})])
def test_stages(tmp_path, stage, written):
    path = make_book(tmp_path, DATA, [("Y", "", "X")])
    assert status(stage, path) == 0
    assert set(openpyxl.load_workbook(path).sheetnames) == {"data", "model", "see.state", *written}


def test_errors_give_status_1_and_json(tmp_path, capsys):
    broken, missing = make_book(tmp_path, DATA, [("Y", "", "Z")]), tmp_path / "missing.xlsx"
    assert status("run", broken, "--json", tmp_path / "a.json") == 1
    (problem,) = json.loads((tmp_path / "a.json").read_text())["problems"]
    assert (problem["severity"], problem["cell"]) == ("error", "model!D4") and "model!D4" in capsys.readouterr().err
    assert status("run", missing, "--json", tmp_path / "b.json") == 1 and not missing.exists()
    assert "missing.xlsx" in json.loads((tmp_path / "b.json").read_text())["problems"][0]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "run",
        "fly a.xlsx",
        "run a.xlsx b.xlsx -o c.xlsx",
        "run a.xlsx --json a.xlsx",
        "new a.xlsx --from soon",
        "new a.xlsx --template x",
    ],
)
def test_a_wrong_call_gives_status_2(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert status(*arguments.split()) == 2 and not list(tmp_path.iterdir())


def test_many_books_go_on_after_a_failure(tmp_path):
    paths = [make_book(tmp_path, DATA, [("Y", "", term)], name=f"{n}.xlsx") for n, term in enumerate("XZX")]
    (tmp_path / "out").mkdir()
    assert status("run", *paths, "-o", tmp_path / "out", "--json", tmp_path / "a.json") == 1
    assert [book["ok"] for book in json.loads((tmp_path / "a.json").read_text())] == [True, False, True]
    assert sheet_rows(tmp_path / "out/2.xlsx", "simulation")[4][8] == approx(12.65)


def test_a_read_only_book_keeps_its_results_elsewhere(tmp_path, capsys):
    path = make_book(tmp_path, DATA, [("Y", "", "X")])
    path.chmod(0o444)
    before = path.read_bytes()
    assert status("run", path) == 0 and path.read_bytes() == before
    (other,) = set(tmp_path.iterdir()) - {path}
    assert other.name in capsys.readouterr().err and sheet_rows(other, "simulation")[4][8] == approx(12.65)


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ("", [2000, 2050]),
        ("--from 1990 --to 1992 --frequency quarterly", ["1990Q1", "1992Q4"]),
        ("--from 2020-03 --to 2021", ["2020-03", "2021-12"]),
        ("--from 2024-02 --to 2024-02 --frequency daily", ["2024-02-01", "2024-02-29"]),
    ],
)
def test_new_makes_an_axis(tmp_path, options, ends):
    assert status("new", tmp_path / "a.xlsx", *options.split()) == 0
    header = sheet_rows(tmp_path / "a.xlsx", "data")[2]
    assert [header[3], header[-1]] == ends


def test_the_drop_down_offers_every_option_and_allows_more(tmp_path):
    status("new", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    (validation,) = book["model"].data_validations.dataValidation
    sheet, cells = validation.formula1.split("!")
    offered = [row[0].value for row in book[sheet.strip("'")][cells.replace("$", "")]]
    assert {text.split("(")[0] for text in offered} == {f"${code}" for code in registry()}
    assert not validation.showErrorMessage and "C4" in validation.sqref and read_options(offered[0])


def test_new_adds_only_what_is_missing(tmp_path):
    path = make_book(tmp_path, DATA, [("Y", "", "X")])
    data = sheet_rows(path, "data")
    assert status("new", path) == 0 and sheet_rows(path, "data") == data and not run_ok(path).problems
    before = path.read_bytes()
    assert status("new", path) == 0 and path.read_bytes() == before


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("template", TEMPLATES)
def test_stored_templates_are_current_and_run_clean(tmp_path, template):
    (built,) = runpy.run_path(ROOT / "scripts/build_workbooks.py")["build"](tmp_path, (template,))
    assert parts(built) == parts(ROOT / built.relative_to(tmp_path)), "run scripts/build_workbooks.py"
    if template not in ("blank", "choice"):  # the choice tests run that one, which is slow
        assert not run_ok(built).problems
    assert audit_errors(built) == []


def test_other_peoples_workbooks_take_new_data_and_a_run(tmp_path):
    from see_addin.books.xlsx import FileBook
    from see_addin.content import Changes, Run, SheetChange

    ours = ("[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/calcChain.xml")
    for original in sorted(outside("excel").glob("*.xlsx")):
        path = shutil.copyfile(original, tmp_path / original.name)
        assert status("new", path, "--from", "2001", "--to", "2006") == 0
        book = FileBook.open(path)
        data, model = (
            [name for name in book.sheet_names() if name.lower() == wanted][0] for wanted in ("data", "model")
        )
        typed = [
            SheetChange(data, runs=[Run(row, 0, DATA[row]) for row in (2, 3, 4)]),
            SheetChange(model, runs=[Run(3, 1, ["Y", None, "X"])]),
        ]
        book.apply(Changes(sheets=typed))
        book.save(path)
        assert run_ok(path).simulation.Y["2006"] == approx(12.65), original.name
        before, after = parts(original), parts(path)
        assert [name for name in before if name not in ours and after.get(name) != before[name]] == [], original.name
        assert set(audit_errors(path)) <= set(audit_errors(original)), original.name
