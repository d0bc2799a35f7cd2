"""see.backtest: each variable's error beside a plain trend's, the ranks of rival rows, and the forecasts."""

import math

from see_addin.cells import MAX_COLUMNS
from see_addin.content import Style
from see_addin.engine.backtest import Backtest, Errors
from see_addin.periods import Axis
from see_addin.problems import listing
from see_addin.sheets.names import BACKTEST
from see_addin.sheets.page import HEADER, HEADER_RIGHT, HEADING, NOTE, Page, finite, format_for, numeric

_CODE, _RIGHT = Style(bold=True), Style(align="right")
_ERRORS = ["Mean % error", "RMSE", "Last % error"]


def backtest_page(test: Backtest, axis: Axis) -> Page:
    history, held = axis.label(test.periods.start - 1), axis.describe(test.periods)
    page = Page.titled(
        BACKTEST, "Backtest", f"Estimated on history up to {history}; {held} forecast from actual drivers."
    )
    if test.drivers:
        page.put(
            2,
            0,
            [f"Besides the typed drivers, these keep their actual values: {listing(test.drivers, most=30)}."],
            NOTE,
        )
    row = _paths(page, test, axis, _rivals(page, test, _scores(page, test, 4)))
    notes = [
        "Mean % error is the mean of |forecast - actual| / |actual|. Last % error is signed: above 0 is too high.",
        "The plain trend grows from the last value before the test at the variable's past compound rate.",
        "Where an actual is zero, there are no errors in per cent, and RMSE decides.",
    ]
    for line, note in enumerate(notes, row):
        page.put(line, 0, [note], NOTE)
    longest = max((len(score.name) for score in test.scores), default=0)
    page.change.widths = {0: max(longest + 3.0, 16.0)} | dict.fromkeys(range(1, page.size[1]), 14.0)
    return page


def _errors(page: Page, row: int, column: int, errors: Errors) -> None:
    formats = "0.0%", format_for(errors.rmse, 3), "+0.0%;-0.0%;0.0%"
    for place, (value, number_format) in enumerate(zip(finite(errors), formats), column):
        page.put(row, place, [value], numeric(number_format))


def _scores(page: Page, test: Backtest, row: int) -> int:
    if not test.scores:
        return row
    page.put(row, 1, ["The model"], HEADING)
    page.put(row, 4, ["A plain trend"], HEADING)
    page.put(row + 1, 0, ["Variable"], HEADER)
    page.put(row + 1, 1, [*_ERRORS, *_ERRORS, "Better"], HEADER_RIGHT)
    for line, score in enumerate(test.scores, row + 2):
        page.put(line, 0, [score.name], _CODE)
        _errors(page, line, 1, score.errors)
        _errors(page, line, 4, score.trend_errors)
        own, trend = score.errors.size, score.trend_errors.size
        if trend < own and not math.isclose(own, trend):
            page.put(line, 7, ["trend"], _RIGHT._replace(color="C00000"))
        elif not math.isnan(trend):
            page.put(line, 7, ["neither" if math.isclose(own, trend) else "model"], _RIGHT)
    return row + len(test.scores) + 3


def _rivals(page: Page, test: Backtest, row: int) -> int:
    if not test.rivals:
        return row
    page.put(row, 0, ["Rival rows, each tried in the whole model and scored on the same periods"], HEADING)
    page.put(row + 1, 0, ["Variable"], HEADER)
    page.put(row + 1, 1, [*_ERRORS, "Rank", "Model row", "In use"], HEADER_RIGHT)
    page.put(row + 1, 7, ["As typed", None, None, None], HEADER._replace(align="left", indent=1))
    for line, (name, equation, errors, rank) in enumerate(test.rivals, row + 2):
        typed = equation.row
        page.put(line, 0, [name], _CODE)
        _errors(page, line, 1, errors)
        page.put(line, 4, [rank or "no forecast", typed.number, "yes" if equation.forecasts else None], _RIGHT)
        text = "   ".join([typed.y.text, typed.option.text or "$LS", ", ".join(entry.text for entry in typed.x)])
        page.put(line, 7, [text.strip()], Style(align="left", indent=1))
    return row + len(test.rivals) + 3


def _paths(page: Page, test: Backtest, axis: Axis, row: int) -> int:
    if not test.scores:
        return row
    periods = test.periods[: MAX_COLUMNS - 2]
    page.put(row, 0, ["Actuals and forecasts"], HEADING)
    page.put(row + 1, 0, ["Variable", None], HEADER)
    page.put(row + 1, 2, [axis.headers[period] for period in periods], HEADER_RIGHT)
    row += 2
    for score in test.scores:
        style = numeric(format_for(next(value for value in score.actual.tolist() if value == value)))
        page.put(row, 0, [score.name], _CODE)
        for label, values in (("actual", score.actual), ("model", score.forecast), ("trend", score.trend)):
            page.put(row, 1, [label], NOTE)
            page.put(row, 2, finite(values[: len(periods)].tolist()), style._replace(rule_below=label == "trend"))
            row += 1
    return row + 1
