"""The settings of a run."""

import re
from dataclasses import dataclass, field

from see_addin.cells import Cell, Value, as_text, key_of
from see_addin.periods import Axis
from see_addin.problems import SeeError

#: Every setting, with its line of help.
SETTINGS = {
    "last actual": "The last period that counts as history. Later values are assumptions.",
    "dash": "What a dash on the data sheet means: zero or missing.",
    "simulate from": "From this period on, equations replace the data.",
    "mode": "With simulate from: dynamic (the default), or static to take lags from the data.",
    "summary variables": "The variables that see.summary shows, such as ELEC, CO2. The default is a few of them.",
    "summary years": "The milestones that see.summary shows, such as 2030, 2040, 2050.",
    "backtest": "Estimate again without this many last periods, forecast them, and report the errors.",
    "draws": "How many random simulations give the bands around the base run. 1,000 is usual.",
    "seed": "A whole number that makes everything random repeatable. The default is 0.",
}


@dataclass
class Settings:
    """What was typed for each setting, and where. A value is checked when it is asked for."""

    typed: dict[str, tuple[Value, Cell]] = field(default_factory=dict)

    def cell(self, name: str) -> Cell | None:
        return self.typed[name][1] if name in self.typed else None

    def text(self, name: str) -> str:
        return as_text(self.typed[name][0]) if name in self.typed else ""

    def choice(self, name: str, *allowed: str) -> str | None:
        text = key_of(self.text(name))
        if text and text not in allowed:
            raise SeeError(f"{name} cannot be {self.text(name)}.", f"Type {' or '.join(allowed)}.", self.cell(name))
        return text or None

    def whole_number(self, name: str, most: int) -> int:
        """0 if not given."""
        text = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", key_of(self.text(name))) or "0"
        if not text.isdecimal() or len(text) > 20 or int(text) > most:
            raise SeeError(f"{name} cannot be {text}.", f"Type a whole number from 0 to {most:,}.", self.cell(name))
        return int(text)

    @property
    def seed(self) -> int:
        return self.whole_number("seed", 2**32 - 1)

    def period(self, name: str, axis: Axis | None) -> tuple[int, int] | None:
        """The first and last period that the value covers: a year covers its quarters."""
        if name not in self.typed:
            return None
        value, cell = self.typed[name]
        if axis is None:
            raise SeeError(f"{name} needs a time axis, and the data sheet is a table of cases.", cell=cell)
        try:
            first, last = axis.locate(value)
        except SeeError as error:
            raise SeeError(error.problem.cause, error.problem.remedy, cell) from None
        if last < 0 or first >= axis.size:
            span = f"{axis.labels[0]}..{axis.labels[-1]}"
            raise SeeError(f"{name} is {as_text(value)}, outside the data sheet's periods, {span}.", cell=cell)
        return max(first, 0), min(last, axis.size - 1)
