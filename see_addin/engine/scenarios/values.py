"""A change's Value, and the slips that per cent invites: 6 for 6%, and 30% for 30.

A cell's format is not known here, so 30% and 0.3 are alike, and only the variable's own size can show a slip.
"""

import re

import numpy as np

from see_addin.cells import UNCALCULATED, as_text
from see_addin.engine.model import Typed
from see_addin.engine.system import Projection
from see_addin.problems import Problems, SeeError
from see_addin.tables.numbers import is_missing, read_numbers
from see_addin.tables.table import Table

#: Beyond these, a Value is more likely a slip than meant.
_STEEP_GROWTH, _SMALL_MULTIPLE, _LARGE_MULTIPLE, _FAR_OFF = 0.25, 0.25, 10, 20
_SHARE, _PER_CENT = re.compile(r"share(?![a-z])|fraction"), re.compile(r"%|per ?cent")


def read_value(typed: Typed, kind: str, uncalculated_remedy: str) -> float:
    if is_missing(typed.value):
        raise SeeError("This row has no Value.", "Type a number.")
    (value,), faults = read_numbers([typed.value], None, uncalculated_remedy)
    if faults:
        remedy = uncalculated_remedy if typed.value == UNCALCULATED else "Type a number."
        raise SeeError(f"Value holds {faults[0].cause}.", remedy)
    if kind == "grow" and abs(value) >= 1 and "%" not in typed.text:
        remedy = f"Type the per cent sign: {typed.text}%. If you mean it, type it as text: '{value:.0%}."
        raise SeeError(f"Growth of {typed.text} would mean {value:.0%} a year.", remedy)
    if kind == "grow" and value < -1:
        raise SeeError(f"Nothing can grow by {typed.text}.")
    if kind in ("multiply", "target ratio") and value < 0:
        raise SeeError(f"A multiple of {as_text(float(value))} would turn the sign.", "For a cut of 10%, type 0.9.")
    if kind in ("multiply", "target ratio") and typed.text.startswith("+") and "%" in typed.text:
        raise SeeError(f"{typed.text} is a change, and {kind} takes a multiple.", f"Type {1 + value:g}.")
    return float(value)


def whole_of(key: str, run: Projection, table: Table) -> float:
    """1 or 100 for what its code or unit calls a share or a percentage, if it keeps within that; else infinity."""
    label = _label(key, table)
    wholes = [1.0, 100.0] if _SHARE.search(label) else [100.0] if _PER_CENT.search(label) else []
    return next((whole for whole in wholes if not (run.column(key) > whole).any()), np.inf)


def _label(key: str, table: Table) -> str:
    return f"{key} {table.series[key].unit if key in table.series else ''}".casefold()


def review_value(
    typed: Typed, kind: str, value: float, key: str, base: Projection, table: Table, problems: Problems
) -> None:
    sizes = np.abs(base.column(key)[base.system.last_actual :])
    if np.isnan(sizes).all():
        return
    name, size, least, most = base.system.names[key], abs(value), np.nanmin(sizes), np.nanmax(sizes)
    scale = f"{name} is about {np.nanmedian(sizes):.3g} in the base run"
    cause = remedy = ""
    if kind == "grow":
        if size >= _STEEP_GROWTH and "%" not in typed.text:
            cause, remedy = f"{name} grows by {value:.0%} a year.", f"If you meant {value:g}%, type the per cent sign."
    elif kind in ("multiply", "target ratio"):
        if value > _LARGE_MULTIPLE or (kind == "multiply" and 0 < value < _SMALL_MULTIPLE):
            cause = f"A multiple of {value:g} changes {name} by {value - 1:+,.0%}."
            remedy = "For a cut of 10%, type 0.9; for a rise of 10%, 1.1."
    elif size >= 2 and 0 < most <= 1:
        remedy = f"If you meant {value:g}%, type {value / 100:g}."
        if whole_of(key, base, table) == 1 and not _PER_CENT.search(_label(key, table)):
            remedy += f" If {name} is in per cent, give it the unit %."
            raise SeeError(f"{scale}, as a share of 1, so Value cannot be {value:g}.", remedy)
        if size > _FAR_OFF * most:
            cause = f"{scale}, and Value is {value:g}."
    elif 0 < size < 1 and least > 2:
        cause = f"{scale}, and Value is {value:g}, in the same units."
        remedy = "For a change in per cent, use multiply or grow. For a level in per cent, leave out the % sign."
        if "%" in typed.text:
            raise SeeError(cause, remedy)
        # Adding a little is usual; a sliver of it, which could be a percentage, is not.
        if size >= (min(0.5, least / 200) if kind == "add" else least / _FAR_OFF):
            return
    if cause:
        problems.warn(cause, remedy, typed.cell)
