"""Empty working sheets."""

from dataclasses import replace
from typing import cast

from see_addin.cells import MAX_COLUMNS
from see_addin.content import SheetChange
from see_addin.periods import Axis, Frequency, read_axis, readings
from see_addin.problems import SeeError
from see_addin.templates.parts import data_sheet, model_sheet, scenarios_sheet, settings_sheet


def blank_axis(first: str | None = None, last: str | None = None, frequency: str | None = None) -> Axis:
    """From the start of one period to the end of another. Their own frequency is the default."""
    first, last = first or "2000", last or "2050"
    if unread := [text for text in (first, last) if not readings(text)]:
        raise SeeError(f"{unread[0]} is not a period.", "Type it as in 1990, 1990Q1, 1990-01 or 1990-01-31.")
    ends = [read_axis([text])[0] for text in (first, last)]
    finest = max(ends, key=lambda axis: axis.per_year)
    axis = Axis(cast(Frequency, frequency or finest.frequency), 0, 0, finest.buddhist)
    if axis.frequency == "daily":
        axis = replace(axis, start=1)  # there is no day 0
    start, end = axis.locate(first)[0], axis.locate(last)[1]
    if not 3 <= end - start + 1 <= MAX_COLUMNS - 200:
        raise SeeError(
            f"From {first} to {last} is {end - start + 1:,} periods; a sheet takes 3 to {MAX_COLUMNS - 200:,}."
        )
    return replace(axis, start=axis.start + start, size=end - start + 1)


def sheets(axis: Axis | None = None) -> list[SheetChange]:
    note = "One series a row, each with a code. Leave missing values blank. The last period is the forecast horizon."
    return [
        data_sheet("Outlook", note, (axis or blank_axis()).headers, []),
        model_sheet("Model", []),
        scenarios_sheet(),
        settings_sheet({}),
    ]
