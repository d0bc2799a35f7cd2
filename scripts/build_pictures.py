"""Render the manual's pictures with LibreOffice and pdftoppm: ``python -m scripts.build_pictures``."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl

import see_addin
from scripts.tutorial import BOOK, follow

ROOT = Path(__file__).resolve().parents[1]
ONE_PAGE_A_SHEET = 'pdf:calc_pdf_Export:{"SinglePageSheets":{"type":"boolean","value":"true"}}'


def render(book: Path, sheet: str, picture: str, width: int, height: int) -> None:
    """The top left corner of a sheet, so many pixels wide and high."""
    folder = book.parent
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--convert-to", ONE_PAGE_A_SHEET, "--outdir", folder, book], check=True)
    page = str(openpyxl.load_workbook(book).sheetnames.index(sheet) + 1)
    crop = ["-r", "96", "-f", page, "-l", page, "-W", str(width), "-H", str(height), "-singlefile"]
    subprocess.run(["pdftoppm", "-png", *crop, book.with_suffix(".pdf"), ROOT / "docs/pictures" / picture], check=True)


def narrowed(path: Path, sheet: str, hidden: list[tuple[str, str]]) -> Path:
    """A copy with some columns hidden, as if the reader had scrolled."""
    book = openpyxl.load_workbook(path)
    columns = book[sheet].column_dimensions
    for first, last in hidden:
        columns.group(first, last, hidden=True, outline_level=0)
    book.save(copy := path.with_stem(sheet))
    return copy


if __name__ == "__main__":
    (ROOT / "docs/pictures").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        follow(Path(name))
        tutorial = Path(name, BOOK)
        render(narrowed(tutorial, "model", [("F", "I")]), "model", "model", 1620, 210)
        render(narrowed(tutorial, "simulation", [("D", "L")]), "simulation", "simulation", 1250, 190)
        render(tutorial, "see.summary", "summary", 1300, 900)
        example = Path(shutil.copy(ROOT / "examples.xlsx", name))
        assert see_addin.run(example).ok
        render(example, "see.summary", "example", 1150, 585)
