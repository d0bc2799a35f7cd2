"""Cells in files, however the program that saved them spells them."""

from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from see_addin.books.openpyxl_book import OpenpyxlBook
from see_addin.books.xlsx import FileBook
from see_addin.cells import UNCALCULATED, Area, Cell, ErrorValue
from see_addin.content import Changes, Dropdown, Run, SheetChange
from see_addin.problems import SeeError
from tests.books.files import MAIN, SHEET, audit, file_with_rows, file_with_sheet, parts, run_on, write_parts

SHARED = (
    '<row r="1"><c r="A1"><f t="shared" ref="A1:B2" si="0">IF(C1&lt;$D$1,C$1)</f><v>1</v></c>'
    '<c r="B1"><f t="shared" si="0"/><v>2</v></c></row><row r="2"><c r="B2"><f si="0" t="shared"></f><v>3</v></c></row>'
)


def patched(path, **fields):
    return run_on(path, Changes(sheets=[SheetChange("data", **fields)]))


def test_a_formula_without_a_result_differs_from_one_that_gives_empty_text(tmp_path):
    cells = [
        '"><f>1</f>',
        '"><f>1</f><v/>',
        '" t="str"><f>""</f><v></v>',
        '" t="str"><f>""</f><v/>',
        '" t="str"><f>"a"</f>',
        '"><f>1</f>\n  <v>1</v>',
        '"><f t="shared" si="0"/>',
    ]
    row = "".join(f'<c r="{letter}1{cell}</c>' for letter, cell in zip("ABCDEFG", cells))
    book = FileBook.open(file_with_rows(tmp_path / "a.xlsx", f'<row r="1">{row}</row>'))
    assert book.read("data").rows == [[UNCALCULATED, UNCALCULATED, None, None, UNCALCULATED, 1, UNCALCULATED]]


def test_xlsxwriters_stand_in_zeros_are_not_results_but_our_zeros_are(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet("data")
        sheet.write_row(0, 0, [0, "=1+1"])
        sheet.write_formula("C1", "=2+2", None, 4)
        sheet.write_array_formula("D1:E1", "{=A1:B1}")
    path = patched(tmp_path / "a.xlsx", runs=[Run(0, 5, [0, False, "0"], formulas=["0", "1>2", '"0"'])])
    assert FileBook.open(path).read("data").rows == [[0, UNCALCULATED, 4, UNCALCULATED, UNCALCULATED, 0, False, "0"]]


def test_a_zero_from_excel_2007_is_still_a_result_after_a_run(tmp_path):
    contents = parts(file_with_rows(tmp_path / "a.xlsx", '<row r="1"><c r="A1"><f>1-1</f><v>0</v></c></row>'))
    contents["xl/workbook.xml"] = contents["xl/workbook.xml"].replace(b' fullCalcOnLoad="1"', b"")
    assert FileBook.open(run_on(write_parts(tmp_path / "a.xlsx", contents))).read("data").rows == [[0]]


def test_numbers_under_date_formats_and_iso_dates(tmp_path):
    row = (
        '<row r="1"><c r="A1" s="1"><v>-3</v></c><c r="B1" s="1"><v>43831</v></c>'
        '<c r="C1" t="d"><v>2020-01-02T00:00:00.000Z</v></c><c r="D1" t="e"><v>#SPILL!</v></c></row>'
    )
    book = FileBook.open(file_with_rows(tmp_path / "a.xlsx", row))
    assert book.read("data").rows == [[-3, datetime(2020, 1, 1), datetime(2020, 1, 2), ErrorValue("#SPILL!")]]


def test_shared_formulas_are_read_as_each_cells_own(tmp_path):
    formulas = FileBook.open(file_with_rows(tmp_path / "a.xlsx", SHARED)).read("data", formulas=True).formulas
    assert formulas == {(0, 0): "IF(C1<$D$1,C$1)", (0, 1): "IF(D1<$D$1,D$1)", (1, 1): "IF(D2<$D$1,D$1)"}


def test_shared_formulas_outlive_their_first_cell(tmp_path):
    path = patched(file_with_rows(tmp_path / "a.xlsx", SHARED), clear=[Area(0, 0, 1, 1)])
    assert list(openpyxl.load_workbook(path)["data"].values) == [(None, "=IF(D1<$D$1,D$1)"), (None, "=IF(D2<$D$1,D$1)")]
    assert FileBook.open(path).read("data").rows == [[None, 2], [None, 3]]


def test_an_array_formula_does_not_spill_over_our_cells(tmp_path):
    row = '<row r="1"><c r="A1"><f t="array" ref="A1:B1">D1:E1</f><v>1</v></c><c r="B1"><v>2</v></c></row>'
    sheet = openpyxl.load_workbook(patched(file_with_rows(tmp_path / "a.xlsx", row), runs=[Run(0, 1, [9.0])]))["data"]
    assert (sheet["A1"].value.ref, sheet["A1"].value.text, sheet["B1"].value) == ("A1", "=D1:E1", 9)


UNUSUAL = (
    f'<x:worksheet xmlns:x="{MAIN}">\n <x:sheetData><!-- <c r="A9"> -->\n'
    "  <x:row><x:c><x:v>1</x:v></x:c><x:c t='inlineStr'><x:is><x:t><![CDATA[a<é]]></x:t></x:is></x:c></x:row>\n"
    '  <x:row xmlns:e="urn:e" e:mark="1" ht="30" r="3"><x:c s="0" r="B3"><x:f>A1</x:f><x:v>1</x:v></x:c>'
    "<x:c><x:v>7</x:v></x:c></x:row>\n </x:sheetData>\n</x:worksheet>"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_prefixes_and_missing_addresses(tmp_path, encoding):
    path = file_with_sheet(tmp_path / "a.xlsx", UNUSUAL.encode(encoding))
    grid = FileBook.open(path).read("data", formulas=True)
    assert (grid.rows, grid.formulas) == ([[1, "a<é", None], [None] * 3, [None, 1, 7]], {(2, 1): "A1"})
    patched(path, runs=[Run(0, 0, [5.0]), Run(1, 1, [6.0]), Run(2, 0, [8.0])], widths={0: 9}, freeze=(1, 0))
    assert list(openpyxl.load_workbook(path)["data"].values) == [(5, "a<é", None), (None, 6, None), (8, "=A1", 7)]


def test_parts_are_found_by_their_relationships(tmp_path):
    contents = parts(file_with_rows(tmp_path / "a.xlsx", '<row r="1"><c r="A1" s="1"><v>43831</v></c></row>'))

    def moved(text):
        return text.replace(b"xl/", b"book/").replace(b"styles.xml", b"looks.xml").replace(b"workbook.xml", b"main.xml")

    path = write_parts(
        tmp_path / "a.xlsx", {moved(name.encode()).decode(): moved(xml) for name, xml in contents.items()}
    )
    assert FileBook.open(run_on(path)).read("data").rows == [[datetime(2020, 1, 1)]]


def test_our_list_is_found_where_excel_moves_it(tmp_path):
    extension = (
        '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" '
        'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">'
        '<x14:dataValidations count="1" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">'
        '<x14:dataValidation type="list" allowBlank="1"><x14:formula1><xm:f>see.help!$A$1:$A$9</xm:f></x14:formula1>'
        "<xm:sqref>C4:C9</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst>"
    )
    path = file_with_rows(tmp_path / "a.xlsx", "", extension)
    patched(path, dropdowns=[Dropdown(Area(3, 2, 20, 3), "'see.help'!$A$1:$A$12")])
    assert parts(path)[SHEET].count(b"dataValidation ") == 1 and b"extLst" not in parts(path)[SHEET]


def test_values_that_a_file_cannot_hold_do_not_damage_it(tmp_path):
    book = FileBook.blank()
    values = [float("nan"), float("inf"), ErrorValue("#SPILL!"), datetime(1850, 1, 1), "a\ud800"]
    book.apply(Changes(sheets=[SheetChange("data", runs=[Run(0, 0, values)])]))
    path = book.save(tmp_path / "a.xlsx")
    assert list(openpyxl.load_workbook(path)["data"].values) == [("#NUM!", "#NUM!", "#VALUE!", "1850-01-01", "a?")]
    assert not audit(path)


@pytest.mark.parametrize("run", [Run(0, 16_383, [1.0, 2.0]), Run(0, 0, [1.0], formulas=["1" + "+1" * 5000])])
def test_what_passes_excels_limits_is_refused(run):
    with pytest.raises(SeeError, match="Excel allows"):
        FileBook.blank().apply(Changes(sheets=[SheetChange("data", runs=[run])]))


@pytest.mark.parametrize(("far", "cell"), [("XFD1048576", (1_048_575, 16_383)), ("AD1048576", (1_048_575, 29))])
def test_a_stray_value_far_away_is_named(tmp_path, far, cell):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active[far] = 1
    workbook.save(tmp_path / "a.xlsx")
    for book in FileBook.open(tmp_path / "a.xlsx"), OpenpyxlBook(workbook):
        with pytest.raises(SeeError, match="stray") as refusal:
            book.read("Sheet")
        assert refusal.value.problem.cell == Cell("Sheet", *cell)


def test_a_sheet_formatted_to_the_last_cell_is_ordinary(tmp_path):
    blanks = "".join(f'<row r="{row}"><c r="XFD{row}" s="1"/></row>' for row in range(2, 1_048_577, 51))
    path = file_with_rows(tmp_path / "a.xlsx", f'<row r="1"><c r="A1"><v>1</v></c></row>{blanks}')
    assert FileBook.open(patched(path, runs=[Run(1, 1, [2.0])])).read("data").rows == [[1, None], [None, 2]]


def test_reading_an_openpyxl_workbook_creates_no_cells_and_no_results():
    workbook = openpyxl.Workbook()
    workbook.active["C3"] = "=1+1"
    assert OpenpyxlBook(workbook).read("Sheet").at(2, 2) == UNCALCULATED
    assert list(workbook.active._cells) == [(3, 3)]
