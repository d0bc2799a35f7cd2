"""Excel calls a file damaged unless each header cell of a table holds its column's name, as text that is unique."""

from itertools import count

from see_addin.areas import Written, overlap
from see_addin.cells import Area
from see_addin.content import Run, SheetChange, Style


def reconcile(table: Area, names: list[str], change: SheetChange, written: Written) -> tuple[list[str], list[Run]]:
    """The columns' names after the change, and the cells to write afterwards so that the header agrees."""
    ours = written.within(table._replace(bottom=table.top + 1))
    touched = [
        column
        for column in range(table.left, table.left + len(names))
        if (table.top, column) in ours
        or any(overlap(area, Area(table.top, column, table.top + 1, column + 1)) for area in change.clear)
    ]
    new_names = list(names)
    taken = {name.lower() for column, name in enumerate(names, table.left) if column not in touched}
    mends = []
    for column in touched:
        run, index = ours.get((table.top, column), (Run(table.top, column, [None], Style()), 0))
        value = run.values[index]
        wanted = f"{value:.15g}" if isinstance(value, float) else str(value or names[column - table.left])
        options = (wanted[:250] + ("" if number == 1 else str(number)) for number in count(1))
        name = new_names[column - table.left] = next(option for option in options if option.lower() not in taken)
        taken.add(name.lower())
        if name != value or run.formulas:
            mends.append(Run(table.top, column, [name], run.style))
    return new_names, mends
