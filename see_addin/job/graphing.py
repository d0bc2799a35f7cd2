"""The Graph button: charts of the selected variables."""

import re
from typing import TYPE_CHECKING

from see_addin.cells import Area, as_text, key_of
from see_addin.problems import Problems, SeeError, listing
from see_addin.sheets.inputs.settings_sheet import read_settings
from see_addin.sheets.names import DATA, GRAPH, SETTINGS, SIMULATION, find_sheet
from see_addin.sheets.outputs.graph import MOST_CHARTS, graph_page
from see_addin.sheets.upkeep.estate import Estate
from see_addin.tables.reader import read_table
from see_addin.tables.table import Table

if TYPE_CHECKING:
    from see_addin.books.base import Book


def graph(book: "Book", sheet: str, areas: list[Area]) -> str:
    """Chart the series whose cells are selected or, on any other sheet, whose names are. Returns the outcome."""
    problems = Problems()
    estate = Estate(book, problems)
    is_table = key_of(sheet) == DATA or key_of(sheet).partition(".")[0] == SIMULATION
    simulation = estate.earlier(SIMULATION)
    source = sheet if is_table else simulation.name if simulation else find_sheet(DATA, estate.names)
    table = read_table(estate.earlier(source) or book.read(source), problems) if source else None
    if table is None or table.axis is None:
        raise SeeError("There is no series over time to graph.", "Graph needs a data sheet with a time axis.")
    if settings := find_sheet(SETTINGS, estate.names):
        table.dash = read_settings(book.read(settings), Problems()).choice("dash", "zero", "missing")
    keys = _on_lines(table, areas) if is_table else _named(table, book, sheet, areas)
    keys = [key for key in dict.fromkeys(keys) if any(value == value for value in table.read(key)[0].tolist())]
    if not keys:
        raise SeeError("The selection holds no variable.", "Select variables on the data, model or simulation sheet.")
    page = graph_page(table, keys)
    estate.make_room(page)
    estate.add(page)
    estate.changes.sheets.append(estate.records.change(estate.state_name))
    estate.changes.activate = page.change.name
    book.apply(estate.changes)
    names = listing([table.series[key].name for key in keys[:MOST_CHARTS]])
    return " ".join(
        [f"Graph of {names}: see {GRAPH}.", *(problem.cause for problem in problems if problem.severity == "note")]
    )


def _on_lines(table: Table, areas: list[Area]) -> list[str]:
    spans = [range(area.left, area.right) if table.sideways else range(area.top, area.bottom) for area in areas]
    return [key for key, series in table.series.items() if any(series.line in span for span in spans)]


def _named(table: Table, book: "Book", sheet: str, areas: list[Area]) -> list[str]:
    rows = book.read(sheet).rows
    texts = [
        key_of(as_text(cell)) for a in areas for cells in rows[a.top : a.bottom] for cell in cells[a.left : a.right]
    ]
    words = [word for text in texts for word in [text, *re.findall(r"(?<=\[)[^\]]+|[^\s\-+*/^%=<>(),;\[\]]+", text)]]
    bare = [word if word in table.series else re.sub(r"^(?:(?:lag\d+|dif|grw)\.)+", "", word) for word in words]
    return [key for key in bare if key in table.series]
