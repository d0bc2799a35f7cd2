"""Everything that the user typed, as the engine takes it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from see_addin.engine.settings import Settings
from see_addin.options.base import Row
from see_addin.tables.table import Table


@dataclass
class Model:
    data: Table
    rows: list[Row]
    #: The table on the sheet that $DATA names: the same object each time, and ``data`` for that sheet.
    table: Callable[[str], Table]
    settings: Settings = field(default_factory=Settings)
