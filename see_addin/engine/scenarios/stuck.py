"""Series that are Excel formulas of what a scenario changes. Only their stored values are read, so they stay put."""

from collections.abc import Collection, Iterable

from see_addin.engine.model import Model
from see_addin.engine.system import System
from see_addin.problems import Problems


def report_stuck(
    scenario: str,
    moved: Iterable[tuple[str, int]],
    settled: Collection[str],
    model: Model,
    base: System,
    problems: Problems,
) -> None:
    """``moved`` has the variable and period of each changed value. ``settled`` variables have a path of their own."""
    table = model.data
    reached = model.dependents({cell for key, period in moved if (cell := table.cell_of(key, period))})
    used = base.used if reached else ()
    for key, series in table.series.items() if reached else ():
        ahead = (period for period in range(base.last_actual + 1, table.size) if series.cells[period] is not None)
        cells = (table.cell_of(key, period) for period in ahead)
        if key not in settled and (cell := next((cell for cell in cells if cell in reached), None)):
            (problems.error if key in used else problems.warn)(
                f"{series.name} is an Excel formula of something that {scenario} changes, and cannot follow it.",
                f"Give {series.name} an = row on the model sheet, or paste it as values if it is to stay as it is.",
                cell,
            )
