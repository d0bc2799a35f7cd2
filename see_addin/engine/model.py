"""Everything that the user typed, as the engine takes it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from see_addin.cells import Cell, Value, as_text, plain
from see_addin.engine.settings import Settings
from see_addin.options.base import Row
from see_addin.tables.table import Table


class Typed(NamedTuple):
    value: Value
    cell: Cell

    @property
    def text(self) -> str:
        return plain(as_text(self.value))


#: A row of the scenarios sheet, by its headers in lower case.
ScenarioRow = dict[str, Typed]


@dataclass
class Model:
    data: Table
    rows: list[Row]
    #: The table on the sheet that $DATA names: the same object each time, and ``data`` for that sheet.
    table: Callable[[str], Table]
    settings: Settings = field(default_factory=Settings)
    scenarios: list[ScenarioRow] = field(default_factory=list)
    #: The cells whose Excel formulas read any of these cells on ``data``, directly or not.
    dependents: Callable[[Collection[Cell]], Collection[Cell]] = field(default=lambda cells: ())
