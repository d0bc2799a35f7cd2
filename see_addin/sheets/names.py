"""The names of sheets."""

import re
from collections.abc import Iterable

from see_addin.cells import key_of
from see_addin.problems import SeeError

DATA, MODEL, SETTINGS, SCENARIOS = "data", "model", "settings", "scenarios"
SIMULATION, ESTIMATES, CHECK = "simulation", "see.estimates", "see.check"
SUMMARY, BANDS, BACKTEST = "see.summary", "see.bands", "see.backtest"
GRAPH, HELP, STATE = "see.graph", "see.help", "see.state"

LONGEST_NAME = 31


def scenario_sheet(scenario: str) -> str:
    """Within Excel's rules for a sheet's name, whose length it counts in UTF-16."""
    name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "_", f"{SIMULATION}.{scenario}")
    return name.encode("utf-16-le")[: 2 * LONGEST_NAME].decode("utf-16-le", "ignore").rstrip("' ")


def find_sheet(name: str, sheets: Iterable[str]) -> str | None:
    """The workbook's spelling of a name, whatever its letter case and spaces."""
    found = [sheet for sheet in sheets if key_of(sheet) == key_of(name)]
    if len(found) > 1:
        raise SeeError(f"Two sheets are named {name}: '{found[0]}' and '{found[1]}'.", "Rename one of them.")
    return found[0] if found else None
