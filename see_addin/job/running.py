"""One run: read, analyse, and apply the changes."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from see_addin.engine.run import Analysis, Stage, analyse
from see_addin.job.results import Results
from see_addin.numerics.threads import one_thread
from see_addin.problems import Problems, SeeError
from see_addin.sheets.inputs.workbook import Inputs, read_inputs
from see_addin.sheets.names import CHECK, DATA, GRAPH, LONGEST_NAME, MODEL, SIMULATION, find_sheet
from see_addin.sheets.outputs.cases import cases_page
from see_addin.sheets.outputs.check import check_page
from see_addin.sheets.outputs.estimates import estimates_page
from see_addin.sheets.outputs.outlook import outlook_pages
from see_addin.sheets.page import Page
from see_addin.sheets.upkeep.estate import Estate
from see_addin.sheets.upkeep.publish import Publisher, own_statistics

if TYPE_CHECKING:
    from see_addin.books.base import Book


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A run makes millions of objects and next to no garbage; searching them for some would only slow it."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.freeze()  # this and the next line count them all as old, or the first collection would search them
            gc.unfreeze()
            gc.enable()


@_without_collecting()
@one_thread()
def run_book(book: "Book", stage: Stage = "run", land_on: str | None = None) -> Results:
    """Errors in the model come back in the results, and on see.check. A workbook that is not ours raises."""
    if not any(find_sheet(name, book.sheet_names()) for name in (DATA, MODEL)):
        remedy = "Add them with see-addin new, or with the ribbon's working sheets."
        raise SeeError("The workbook has no sheet named data, and none named model.", remedy)
    problems = Problems()
    estate = Estate(book, problems)
    inputs = read_inputs(book, own_statistics(estate), problems)
    analysis = analyse(inputs.model, stage, problems) if inputs.model else None
    pages: list[Page] = []
    if analysis and stage != "check" and not problems.failed:
        with problems.at(None):
            pages = _pages(analysis, stage, estate)
    results = Results(stage, analysis, problems)
    _publish(results, pages, inputs, estate)
    landing = find_sheet(
        CHECK if problems.failed or stage == "check" else land_on or "", [c.name for c in estate.changes.sheets]
    )
    estate.changes.activate = landing if book.on_screen else None
    book.apply(estate.changes)
    return results


def _pages(analysis: Analysis, stage: Stage, estate: Estate) -> list[Page]:
    estimation = analysis.estimation
    data, last = estimation.model.data, estimation.last_actual
    pages = outlook_pages(analysis, estate.earlier, estate.in_use) if analysis.base else []
    for number, frame in enumerate(estimation.frames.values() if stage == "run" else ()):
        if not frame.axis:
            name = SIMULATION if frame.table is data else f"see.cases.{frame.table.grid.name}"
            name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 3]}.{number}"
            pages.append(cases_page(name, estimation, frame.table, estate.earlier(name), estate.in_use(name)))
    history = f" from history up to {data.axis.label(last)}" if data.axis and last is not None else ""
    return [*pages, estimates_page(estimation.equations, f"Estimated{history}.")]


def _publish(results: Results, pages: list[Page], inputs: Inputs, estate: Estate) -> None:
    publisher, problems, analysis = Publisher(estate, inputs), estate.problems, results.analysis
    for page in pages:
        estate.make_room(page)
        publisher.add(page)
    if pages and analysis and inputs.block:
        publisher.add_statistics(inputs.block, analysis.estimation.equations)
        if results.stage == "run":
            publisher.retire_others(sparing=(CHECK, GRAPH))
    # Making room may add a note, which the page must then show.
    room = check_page(problems, results.outcome)
    estate.make_room(room)
    check = check_page(problems, results.outcome)
    check.change.name, check.change.clear = room.change.name, room.change.clear
    publisher.add(check)
    used: Collection[str] = ()
    if analysis:
        used = analysis.base.system.names if analysis.base else analysis.estimation.model.data.series
    publisher.finish(problems.failed, used, analysis.estimation.last_actual if analysis else None)
