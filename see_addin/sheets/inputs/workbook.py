"""Reading all of a workbook's inputs."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from see_addin.cells import Area, Grid
from see_addin.engine.model import Model
from see_addin.engine.settings import Settings
from see_addin.problems import Problems, SeeError, did_you_mean
from see_addin.sheets.inputs.dependents import Dependents
from see_addin.sheets.inputs.model_sheet import Header, find_header, read_rows
from see_addin.sheets.inputs.scenarios_sheet import read_scenario_rows
from see_addin.sheets.inputs.settings_sheet import read_settings
from see_addin.sheets.names import DATA, MODEL, SCENARIOS, SETTINGS, find_sheet
from see_addin.sheets.upkeep.results_block import Block, find_block
from see_addin.sheets.upkeep.watch import Watch
from see_addin.tables.cases import read_cases
from see_addin.tables.reader import read_table
from see_addin.tables.table import Table

if TYPE_CHECKING:
    from see_addin.books.base import Book


@dataclass
class Inputs:
    """As much as could be read. ``model`` is None if that is not enough to go on with."""

    model: Model | None = None
    header: Header | None = None
    block: Block | None = None  # our earlier results on the model sheet
    watches: list[Watch] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # optional sheets that the workbook lacks


def read_inputs(book: "Book", own_results: set[str] | None, problems: Problems) -> Inputs:
    """``own_results`` identifies the cells that the last run wrote on the model sheet."""
    inputs, sheets = Inputs(), book.sheet_names()

    def required(name: str) -> str:
        if found := find_sheet(name, sheets):
            return found
        remedy = did_you_mean(name, sheets) or "Add it; see-addin new, or the ribbon's working sheets, makes one."
        raise SeeError(f"The workbook has no sheet named {name}.", remedy)

    def optional(name: str) -> Grid:
        if not (found := find_sheet(name, sheets)):
            inputs.absent.append(name)
            if near := find_sheet(name.removesuffix("s"), sheets):
                problems.warn(f"The sheet {near} is not read.", f"If it is meant to be, name it {name}.")
            return Grid(name, [])
        grid = book.read(found)
        inputs.watches.append(Watch(grid, Area(0, 0, grid.height + 100, grid.width + 10)))
        return grid

    settings, dash = Settings(), None
    with problems.at(None):
        settings = read_settings(optional(SETTINGS), problems)
        dash = settings.choice("dash", "zero", "missing")
    scenarios = []
    with problems.at(None):
        scenarios = read_scenario_rows(optional(SCENARIOS), problems)
    tables: dict[str, Table] = {}

    def table(name: str) -> Table:
        if (sheet := required(name)) not in tables:
            grid = book.read(sheet)
            tables[sheet] = read = (
                read_table(grid, problems) if sheet == find_sheet(DATA, sheets) else read_cases(grid, problems)
            )
            read.dash, read.uncalculated_remedy = dash, book.uncalculated_remedy
            inputs.watches += Watch.of_table(read)
        return tables[sheet]

    data = rows = None
    with problems.at(None):
        data = table(DATA)
    with problems.at(None):
        grid = book.read(required(MODEL), formulas=True)
        inputs.header = find_header(grid)
        inputs.block = find_block(grid, inputs.header.row, inputs.header.y, own_results)
        typed = inputs.block.typed
        inputs.watches.append(Watch(typed, inputs.header.watched(typed)))
        rows = read_rows(typed, inputs.header, problems)
    if data and rows:
        inputs.model = Model(data, rows, table, settings, scenarios, Dependents(book, data.grid.name))
    return inputs
