"""Build examples.xlsx and templates/*.xlsx from the code in see_addin/templates."""

import sys
from pathlib import Path

from see_addin.books.xlsx import FileBook
from see_addin.cli import TEMPLATES
from see_addin.templates import add_working_sheets


def build(root: Path, templates: tuple[str, ...] = TEMPLATES) -> list[Path]:
    (root / "templates").mkdir(exist_ok=True)
    paths = []
    for template in templates:
        book = FileBook.blank()
        add_working_sheets(book, template)
        paths.append(book.save(root / ("examples.xlsx" if template == "example" else f"templates/{template}.xlsx")))
    return paths


if __name__ == "__main__":
    print(*build(Path(__file__).resolve().parents[1], tuple(sys.argv[1:]) or TEMPLATES), sep="\n")
