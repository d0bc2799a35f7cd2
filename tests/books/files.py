"""Making workbook files for tests, and looking inside them without our own code."""

import shutil
import subprocess
from collections import Counter
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from openxml_audit import OpenXmlValidator

from see_addin.books.xlsx import FileBook
from see_addin.cells import Area
from see_addin.content import Changes, Chart, Dropdown, Line, Run, SheetChange, Style

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
SHEET = "xl/worksheets/sheet1.xml"


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_parts(path, contents):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def simple_file(path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "data"
    workbook.active.append(["GDP", 1.5])
    workbook.save(path)
    return path


def file_with_sheet(path, xml):
    """A workbook whose sheet, data, is that XML. Its style 1 is a date."""
    contents = parts(simple_file(path))
    contents["xl/styles.xml"] = contents["xl/styles.xml"].replace(b"</cellXfs>", b'<xf numFmtId="14"/></cellXfs>')
    return write_parts(path, contents | {SHEET: xml})


def file_with_rows(path, rows, after=""):
    return file_with_sheet(path, f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{after}</worksheet>')


def audit(path):
    """The errors. Its warnings include one against inline strings, which are valid."""
    findings = OpenXmlValidator().validate(path).errors
    return Counter((found.part_uri, found.description) for found in findings if found.severity.value == "error")


def results(name, top=0, left=0):
    """A change that uses every feature."""
    header = Style(bold=True, color="FFFFFF", fill="1F4E79", align="right", rule_below=True)
    block = Area(top + 1, left, top + 4, left + 4)
    lines = [Line("1F4E79"), Line("C00000", dashed=True, width=0)]
    return SheetChange(
        name,
        clear=[block],
        runs=[
            Run(top, left, ["Up to date"], Style(italic=True, wrap=True, indent=1), ['"Up to date"']),
            Run(top + 1, left, ["Year", 2020.0, 2021.0, 2022.0], header),
            Run(top + 2, left, ["Actual <&>", 1.5, 2.5, None], Style("#,##0.0")),
            Run(top + 3, left, ["Forecast", None, 2.5, 3.0], Style("0.0%", color="C00000"), ["", "", "5/2", "1+2"]),
        ],
        widths={left: 24},
        heights={top: 30},
        charts=[
            Chart(f"see.{kind}", "Sales & losses", block, lines, (top + 6, left + 9 * place), kind=kind, y_title="TWh")
            for place, kind in enumerate(["line", "scatter", "column"])
        ],
        dropdowns=[Dropdown(Area(top + 5, left, top + 6, left + 1), "'see.summary'!$A$3:$A$4")],
        alarm=(top, left),
        freeze=(2, 1),
    )


def run_on(path, changes=None):
    """Apply changes in place, and return where the file was saved."""
    book = FileBook.open(path)
    book.apply(changes or Changes(sheets=[results("see.summary")]))
    return book.save(book.home)


def converted(path, extension, profile):
    """The file as LibreOffice saves it."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = path.parent / "converted"
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", extension]
    subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True, timeout=180)
    return folder / f"{path.stem}.{extension}"
