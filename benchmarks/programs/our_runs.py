"""see_addin.run on the workbooks in the folder `books`, after an untimed run on `first`: our_runs.py REPEATS WAY"""

import shutil
import sys
from pathlib import Path
from typing import Any

import see_addin
from benchmarks.programs.stopwatch import hand_over, timed
from see_addin.job import Results, run_book


def _answer(results: list[Results]) -> dict[str, Any]:
    if failed := [str(problem) for one in results for problem in one.problems if problem.severity == "error"]:
        raise SystemExit(failed[0])
    return {"results": results[-1].to_json()}


def in_python(way: str, repeats: int) -> None:
    def opened(folder: str) -> list[Any]:
        """Loading and saving an openpyxl workbook are the caller's work, and are not timed."""
        paths = sorted(
            Path(shutil.copytree(folder, "copies", dirs_exist_ok=True), p.name) for p in Path(folder).iterdir()
        )
        if way == "path":
            return paths
        import openpyxl

        return [openpyxl.load_workbook(path) for path in paths]

    def run(books: list[Any]) -> list[Results]:
        return [see_addin.run(book) for book in books]

    run(opened("first"))
    usage, results = timed(run, lambda: opened("books"), repeats)
    hand_over(usage, _answer(results))


def in_excel() -> None:
    """The Excel in memory is far slower than the real one, so only the calls into it count."""
    from tests.books.fake_excel import FakeExcel

    results, calls = [], 0
    for path in sorted(Path("books").iterdir()):
        excel = FakeExcel()
        book = excel.open(path.resolve())
        excel.calls.clear()
        results.append(run_book(excel.adapter(book), "run"))
        calls += len(excel.calls)
    hand_over([0, 0, 0], {"calls": calls, **_answer(results)})


if __name__ == "__main__":
    if sys.argv[2] == "xlwings":
        in_excel()
    else:
        in_python(sys.argv[2], int(sys.argv[1]))
