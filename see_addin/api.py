"""The Python interface."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from see_addin.cells import Cell
from see_addin.engine.estimation import estimate, finish_together
from see_addin.engine.model import Model
from see_addin.engine.run import Stage
from see_addin.job import Estimate, Results, run_book
from see_addin.numerics.threads import one_thread
from see_addin.options.base import Entry, Row
from see_addin.problems import Problem, Problems, SeeError
from see_addin.tables.dataframe import table_of
from see_addin.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from see_addin.books.base import Book


def run(book: Any, output: str | os.PathLike[str] | None = None, stage: Stage = "run") -> Results:
    """All through on a path, an openpyxl Workbook or an xlwings Book.

    A file is updated in place unless ``output``, a file or folder, is given. ``stage`` may be "check" or "solve".
    Errors do not raise: ``ok`` is then false, and ``problems`` lists them.
    """
    if stage not in ("check", "solve", "run"):
        raise ValueError(f"stage must be 'check', 'solve' or 'run', not {stage!r}")
    try:
        if isinstance(book, str | os.PathLike):
            return _run_file(Path(book), None if output is None else Path(output), stage)
        if output is not None:
            raise TypeError("output applies to a path; save an open workbook yourself")
        return run_book(_adapter(book), stage)
    except (SeeError, OSError) as error:
        problems = Problems()
        problems.add(error.problem if isinstance(error, SeeError) else Problem("error", f"{error}."))
        return Results(stage, None, problems)


def _adapter(book: Any) -> "Book":
    libraries = {kind.__module__.partition(".")[0]: kind.__name__ for kind in type(book).__mro__}
    if libraries.get("openpyxl") == "Workbook":
        from see_addin.books.openpyxl_book import OpenpyxlBook

        return OpenpyxlBook(book)
    if libraries.get("xlwings") == "Book":
        from see_addin.books.xlwings_book import XlwingsBook

        return XlwingsBook(book)
    raise TypeError(f"run takes a path, an openpyxl Workbook or an xlwings Book, not {type(book).__name__}")


def _run_file(path: Path, output: Path | None, stage: Stage) -> Results:
    from see_addin.books.xlsx import FileBook
    from see_addin.books.xlsx.saving import free_name, real

    book = FileBook.open(path)
    results = run_book(book, stage)
    wanted = output or book.home
    if wanted.is_dir():
        wanted /= book.home.name
        wanted = wanted if book.home == path or real(wanted) == real(book.home) else free_name(wanted)
    results.path = book.save(wanted)
    if results.path.suffix != wanted.suffix:
        results.log.note(f"Excel would not open this workbook as {wanted.name}, so it is saved as {results.path}.")
    elif results.path != wanted:
        cause = f"{wanted.name} is open in Excel, read-only or just changed, so the results are in {results.path}."
        results.log.warn(cause, "Close it and run again to have them in the workbook itself.")
    return results


@one_thread()
def fit(frame: "pd.DataFrame", y: str, options: str = "", x: str | Sequence[str] = ()) -> Estimate:
    """Estimate one row of a model on a DataFrame, or raise a SeeError.

    It has a time axis if its index holds periods, or if a column does as on a data sheet.
    """
    problems = Problems()
    table = table_of(frame, problems)

    def only_table(name: str) -> Table:
        raise SeeError("$DATA names a sheet, and fit has only its frame.")

    terms = [
        Entry(text, Cell("model", 1, 2 + n), f"X{n + 1}") for n, text in enumerate([x] if isinstance(x, str) else x)
    ]
    row = Row(Entry(y, Cell("model", 1, 0), "Y"), Entry(options or "", Cell("model", 1, 1)), terms)
    equation = estimate(Model(table, [row], only_table), problems).equations[0]
    finish_together([equation])
    if problems.failed:
        raise SeeError(" ".join(problem.message for problem in problems if problem.severity == "error"))
    result = Estimate.of(equation)
    result.check = " ".join(filter(None, [result.check, *(problem.cause for problem in problems)]))
    return result
