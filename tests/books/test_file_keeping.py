"""Nothing of the user's is lost, and nothing of ours piles up."""

import re
from pathlib import Path

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from see_addin.books.xlsx import FileBook
from see_addin.cells import ErrorValue
from see_addin.content import Changes, Run, SheetChange
from tests.books.files import SHEET, audit, converted, file_with_rows, parts, results, run_on, simple_file

OUTSIDE = Path(__file__).parents[3] / "shared" / "outside" / "excel"
needs_outside = pytest.mark.skipif(not OUTSIDE.is_dir(), reason="../shared/outside/excel is absent")
every_workbook = pytest.mark.parametrize("source", sorted(OUTSIDE.glob("*.xlsx")), ids=lambda path: path.stem)
INDEXES = {"[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/calcChain.xml"}


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("libreoffice")


def changed_parts(before, after):
    new = parts(after)
    return {name for name, content in parts(before).items() if new.get(name) != content} - INDEXES


def cells(path):
    return set(re.findall(rb"<c [^>]*/>|<c .*?</c>", parts(path)[SHEET], re.DOTALL))


def counts(path):
    contents = parts(path)
    sheets = b"".join(xml for name, xml in contents.items() if "worksheets/sheet" in name)
    return {
        "charts": sum(bool(re.search(r"charts/chart\d+.xml$", name)) for name in contents),
        "rules": sheets.count(b"<cfRule "),
        "lists": sheets.count(b"<dataValidation "),
        "styles": contents["xl/styles.xml"].count(b"<xf "),
        "dxfs": contents["xl/styles.xml"].count(b"<dxf>"),
    }


@needs_outside
@every_workbook
def test_a_real_workbook_takes_new_sheets_and_a_patch(source, tmp_path):
    book = FileBook.open(source)
    first = book.sheet_names()[0]
    grids = {name: book.read(name, formulas=True) for name in book.sheet_names()}
    book.apply(Changes(sheets=[results("see.summary")]))
    assert not changed_parts(source, book.save(tmp_path / "added.xlsx"))

    changes = Changes(sheets=[results(first, top=1, left=40), results("see.summary")])
    book.apply(changes)
    path = book.save(tmp_path / "patched.xlsx")
    own = {
        SHEET,
        "xl/worksheets/_rels/sheet1.xml.rels",
        "xl/drawings/drawing1.xml",
        "xl/drawings/_rels/drawing1.xml.rels",
    }
    assert changed_parts(source, path) <= own
    assert cells(source) <= cells(path)
    assert not audit(path) - audit(source)
    after = FileBook.open(path)
    assert after.read(first).rows[3][40:43] == ["Actual <&>", 1.5, 2.5]
    for name, grid in grids.items():
        assert [row[: grid.width] for row in after.read(name).rows[: grid.height]] == grid.rows
    assert counts(path)["charts"] == counts(source)["charts"] + 6
    saved = path.read_bytes()
    assert run_on(path, changes).read_bytes() == saved


@needs_outside
@every_workbook
def test_a_real_workbook_takes_a_rename_a_copy_and_a_deletion(source, tmp_path):
    book = FileBook.open(source)
    first = book.sheet_names()[0]
    grid = book.read(first)
    book.apply(Changes(renames={first: "it's <new>"}, copies={"it's <new>": "copy"}, activate="copy"))
    renamed = book.save(tmp_path / "renamed.xlsx")
    everything = b"".join(xml for name, xml in parts(renamed).items() if name.startswith("xl/"))
    assert f"{first}!".encode() not in everything and f'sheet="{first}"'.encode() not in everything
    assert everything.count(b'tabSelected="1"') == 1
    book.apply(Changes(deletions=["it's <new>"]))
    deleted = book.save(tmp_path / "deleted.xlsx")
    assert SHEET not in parts(deleted) and FileBook.open(deleted).read("copy").rows == grid.rows
    known = {description for _, description in audit(source)}
    assert {description for path in (renamed, deleted) for _, description in audit(path)} <= known


@needs_outside
def test_pivots_count_as_use_and_follow_a_rename(tmp_path):
    source = OUTSIDE / "pivots.xlsx"
    book = FileBook.open(source)
    assert book.in_use("DataSheet", [])
    book.apply(Changes(renames={"DataSheet": "moved"}))
    everything = b"".join(parts(book.save(tmp_path / "a.xlsx")).values())
    assert set(re.findall(rb'<worksheetSource [^>]*sheet="([^"]+)"', everything)) == {b"moved", b"DataSheet2"}


def test_a_link_into_another_workbook_does_not_follow_a_rename(tmp_path):
    link = '<hyperlinks><hyperlink xmlns:r="urn:r" ref="A1" r:id="rId1" location="data!A1"/></hyperlinks>'
    path = run_on(file_with_rows(tmp_path / "a.xlsx", "", link), Changes(renames={"data": "other"}))
    assert b'location="data!A1"' in parts(path)[SHEET]


def test_a_new_workbook_is_valid_and_stores_what_its_charts_show(tmp_path):
    book = FileBook.blank()
    assert book.sheet_names() == []
    book.apply(Changes(sheets=[results("see.summary")]))
    path = book.save(tmp_path / "a.xlsx")
    assert not audit(path)
    assert b'fullCalcOnLoad="1"' in parts(path)["xl/workbook.xml"]
    series = openpyxl.load_workbook(path).active._charts[0].series[1]
    assert [(point.idx, float(point.v)) for point in series.val.numRef.numCache.pt] == [(1, 2.5), (2, 3.0)]
    assert CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()[3][3] == 3


def test_a_deleted_sheet_leaves_no_parts_and_no_dangling_references(tmp_path):
    path = simple_file(tmp_path / "a.xlsx")
    before, errors = set(parts(path)), audit(path)
    reference = SheetChange("data", runs=[Run(1, 0, [1.5], formulas=["'see.summary'!B3"])])
    run_on(path, Changes(sheets=[results("see.summary"), reference], activate="see.summary"))
    run_on(path, Changes(deletions=["see.summary"]))
    assert set(parts(path)) == before and audit(path) == errors
    assert openpyxl.load_workbook(path).active["A2"].value == "=#REF!"


@pytest.mark.parametrize("program", ["openpyxl", "LibreOffice"])
def test_a_rerun_after_another_program_saved_adds_nothing(program, tmp_path, profile):
    path = run_on(simple_file(tmp_path / "a.xlsx"))
    if program == "openpyxl":
        openpyxl.load_workbook(path).save(path)
    else:
        path = converted(path, "xlsx", profile)
    before, errors = counts(path), audit(path)
    assert not FileBook.open(path).in_use("see.summary", [])
    assert counts(run_on(path)) == before
    assert (before["charts"], before["rules"], before["lists"]) == (3, 1, 1)
    assert not audit(path) - errors


@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_other_formats_are_carried_into_a_new_workbook(extension, tmp_path, profile):
    workbook = openpyxl.load_workbook(simple_file(tmp_path / "a.xlsx"))
    workbook.active.append([None, "=B1*2", "=1/0", True, "=NA()"])
    workbook.save(tmp_path / "a.xlsx")
    source = converted(tmp_path / "a.xlsx", extension, profile)
    original = source.read_bytes()
    unrelated = simple_file(source.with_suffix(".xlsx")).read_bytes()

    result = run_on(source)
    assert result == source.with_name("a (results).xlsx") == run_on(source)
    rows = [["GDP", 1.5, None, None, None], [None, 3, ErrorValue("#DIV/0!"), True, ErrorValue("#N/A")]]
    assert FileBook.open(result).read("data").rows == rows

    run_on(result, Changes(sheets=[SheetChange("the user's")]))
    assert run_on(source) == source.with_name("a (results 2).xlsx")
    assert "the user's" in FileBook.open(result).sheet_names()
    assert (source.read_bytes(), source.with_suffix(".xlsx").read_bytes()) == (original, unrelated)
