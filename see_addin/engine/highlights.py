"""The variables and periods that the summary shows: those that settings names, or a sensible few."""

from typing import NamedTuple

from see_addin.cells import key_of
from see_addin.engine.estimation import Estimation
from see_addin.engine.scenarios.changes import find_variable, variable_names
from see_addin.engine.system import System
from see_addin.expressions.tokens import split_list
from see_addin.problems import Problems, SeeError

VARIABLES, YEARS = "summary variables", "summary years"
USUAL_VARIABLES, MOST_VARIABLES = 6, 50
USUAL_MILESTONES, MOST_MILESTONES = 4, 60
_ROUND_STEPS = (1, 2, 5, 10, 20, 25, 50, 100, 1000, 10_000, 100_000)


class Highlights(NamedTuple):
    keys: list[str]
    periods: list[int]


def choose_highlights(estimation: Estimation, system: System, problems: Problems) -> Highlights:
    settings, names = estimation.model.settings, variable_names(estimation, system)
    keys: list[str] = []
    periods: set[int] = set()
    with problems.at(settings.cell(VARIABLES)):
        for text in _items(settings.text(VARIABLES), names):
            with problems.at(settings.cell(VARIABLES)):
                keys.append(find_variable(text, names))
        if len(keys) > MOST_VARIABLES:
            raise SeeError(f"The summary takes {MOST_VARIABLES} variables at most.", "The Graph button shows others.")
    with problems.at(settings.cell(YEARS)):
        for text in settings.text(YEARS).replace(";", ",").split(","):
            words = text.split() if text.replace(" ", "").isdecimal() else [text.strip()] * bool(text.strip())
            periods.update(_milestone(word, system) for word in words)
        if len(periods) > MOST_MILESTONES:
            raise SeeError(f"The summary takes {MOST_MILESTONES} periods at most.")
    return Highlights(
        list(dict.fromkeys(keys)) or _usual_variables(estimation, system),
        sorted({system.last_actual, *(periods or _usual_periods(system))}),
    )


def _items(text: str, names: dict[str, str]) -> list[str]:
    """Commas or semicolons part the names; so do spaces, if that makes names of them all."""
    items = [text] if key_of(text) in names else filter(None, map(str.strip, split_list(text) if text else []))
    return [
        word
        for item in items
        for word in (item.split() if key_of(item) not in names and set(key_of(item).split()) <= set(names) else [item])
    ]


def _milestone(text: str, system: System) -> int:
    """A year of quarters or months stands for the last actual's season in it, so that like is compared with like."""
    axis = system.axis
    first, last = axis.locate(text)
    if last < 0 or first >= axis.size:
        raise SeeError(f"{text} lies outside the data sheet's periods, {axis.labels[0]}..{axis.labels[-1]}.")
    alike = last - (last - system.last_actual) % axis.seasons
    return alike if max(first, 0) <= alike < axis.size else min(last, axis.size - 1)


def _usual_periods(system: System) -> list[int]:
    """Ten years back, round years ahead, and the horizon."""
    axis, last = system.axis, system.last_actual
    ahead = list(range(last + axis.seasons, axis.size, axis.seasons)) or [axis.size - 1]
    rounds = (
        [period for period in ahead[:-1] if (axis.start + period) // axis.seasons % step == 0] for step in _ROUND_STEPS
    )
    between = next(periods for periods in rounds if len(periods) < USUAL_MILESTONES)
    return [last - min(10, last // axis.seasons) * axis.seasons, *between, ahead[-1]]


def _usual_variables(estimation: Estimation, system: System) -> list[str]:
    """What has a target; the first regressions on drivers; the results that nothing else reads; then any other."""
    read = {leaf.key for key, leaves in system.reads.items() for leaf in leaves if leaf.key != key}
    aims = [key_of(row["variable"].text.strip("[]")) for row in estimation.model.scenarios if row["lever"].text]
    own = [e for e in estimation.equations if e.forecasts and e.table is estimation.model.data]
    explained = [target.key for e in own if e.kind == "regression" and e.row.x for target in e.targets]
    results = [key for key in system.rules if key not in read]
    ranked = [*aims, *explained[: USUAL_VARIABLES // 2], *results, *explained, *system.rules, *system.names]
    return [key for key in dict.fromkeys(ranked) if key in system.names][:USUAL_VARIABLES]
