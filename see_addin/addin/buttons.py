"""What the ribbon's buttons run. Excel starts a new Python for each press."""

import atexit
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from datetime import datetime
from functools import partial
from typing import Any, Literal, NamedTuple

from see_addin import __version__
from see_addin.addin import places
from see_addin.books.xlwings_book import XlwingsBook
from see_addin.content import Changes
from see_addin.problems import SeeError, listing

TITLE = "see_addin"


class Outcome(NamedTuple):
    line: str = ""  # none where the result is plain to see
    ok: bool = True


def press(button: str, book_name_in_hex: str) -> None:
    """Run a button on the open workbook of that name, and tell the user how it went."""
    with redirect_stderr(io.StringIO()):  # on a Mac, any warning printed there would come up as an error
        app = _excel()
        try:
            book = app.books[bytes.fromhex(book_name_in_hex).decode("utf-16-be")]
            outcome = BUTTONS[button](XlwingsBook(book))
        except SeeError as error:
            outcome = Outcome(str(error), ok=False)
        except Exception:
            outcome = Outcome(_log_failure(button), ok=False)
        if outcome.line:
            with suppress(Exception):  # a Mac gives up on a box that nobody answers
                app.alert(outcome.line, TITLE, mode="info" if outcome.ok else "critical")


def _excel() -> Any:
    """The Excel whose button was pressed. Windows may run several, and xlwings knows the add-in as the caller."""
    import xlwings

    if places.system() == "macOS":
        return xlwings.apps.active
    # On its way out xlwings would kill every Excel that shows no workbook, such as one that another program drives.
    atexit.unregister(sys.modules["xlwings._xlwindows"].cleanup)
    return xlwings.Book.caller().app


def _log_failure(button: str) -> str:
    log = places.log_file()
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} see_addin {__version__}, {button}\n{traceback.format_exc()}\n")
    return (
        "Something unexpected stopped see_addin, and its result sheets may be incomplete: do not rely on them until "
        f"a run succeeds. The details are in {log}"
    )


def _stage(stage: Literal["check", "solve", "run"], book: XlwingsBook, **options: Any) -> Outcome:
    from see_addin.job import run_book

    results = run_book(book, stage, **options)
    return Outcome(results.outcome, results.ok)


def _new_file(book: XlwingsBook) -> Outcome:
    """The ribbon has just made the workbook, with one empty sheet."""
    from see_addin.templates import add_working_sheets

    empty = [name for name in book.sheet_names() if not book.read(name).rows]
    added = add_working_sheets(book)
    book.apply(Changes(deletions=empty, activate=added[0]))
    return Outcome()


def _this_file(book: XlwingsBook) -> Outcome:
    from see_addin.templates import add_working_sheets

    added = add_working_sheets(book)
    return Outcome(f"Added {listing(added)}." if added else "This workbook already has its working sheets.")


def _graph(book: XlwingsBook) -> Outcome:
    from see_addin.job import graph

    return Outcome(graph(book, *book.selection()))


def _help(book: XlwingsBook) -> Outcome:
    from see_addin.templates import show_help

    show_help(book)
    return Outcome()


#: By the tag of the button in ribbon.xml.
BUTTONS: dict[str, Callable[[XlwingsBook], Outcome]] = {
    "all_through": partial(_stage, "run"),
    "model_check": partial(_stage, "check"),
    "model_solve": partial(_stage, "solve"),
    "simulation": partial(_stage, "run", land_on="simulation"),
    "new_file": _new_file,
    "this_file": _this_file,
    "graph": _graph,
    "help": _help,
}
