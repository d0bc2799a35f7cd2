"""The results of a run, for Python and as JSON."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from see_addin.engine.equations import Equation
from see_addin.engine.run import Analysis, Stage
from see_addin.expressions.evaluate import Column, present
from see_addin.job import outlook
from see_addin.numerics.threads import one_thread
from see_addin.options.results import STATISTICS, Fit
from see_addin.periods import Axis
from see_addin.problems import Problem, Problems, count
from see_addin.sheets.outputs.cases import added_columns

if TYPE_CHECKING:
    import pandas as pd


def plain_data(value: Any) -> Any:
    """Nested lists and dicts of plain values, with None for what is missing."""
    if callable(value):
        value = value()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is float and math.isfinite(item) else plain_data(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _table(rows: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)


@dataclass
class Estimate:
    """One row of the model. ``coef`` and ``se`` go with ``terms``; what is undefined is None."""

    row: int
    y: str
    options: str
    equation: str
    terms: list[str]
    coef: list[float]
    se: list[float | None]
    stats: dict[str, float | None]
    sample: str
    check: str
    _fit: Fit = field(repr=False, compare=False)

    @classmethod
    def of(cls, equation: Equation) -> "Estimate":
        row, fit = equation.row, equation.fit
        assert fit
        stats = plain_data(dict.fromkeys(STATISTICS) | fit.stats)
        stats.update({key: int(stats[key]) for key in ("n", "df") if stats[key] is not None and stats[key] % 1 == 0})
        numbers = plain_data(fit.coef), plain_data(fit.se), stats
        texts = fit.sample, " ".join(fit.remarks)
        return cls(
            row.number,
            row.y.text,
            row.option.text,
            fit.equation,
            fit.terms,
            *numbers,
            *texts,
            fit,
        )

    @cached_property
    @one_thread()
    def extra(self) -> dict[str, Any]:
        """What only some option types have, such as ``effects`` and ``elasticities``."""
        return plain_data(self._fit.extra)

    def table(self) -> "pd.DataFrame":
        """Coefficients, errors and t-values by term."""
        import pandas as pd

        fit = self._fit
        return pd.DataFrame({"coef": fit.coef, "se": fit.se, "t": fit.t}, index=pd.Index(self.terms, name="term"))

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("extra", "_fit")} | self.extra


@dataclass
class Results:
    """If there are errors, ``ok`` is false and there are no equations or forecasts, only ``problems``."""

    stage: Stage
    analysis: Analysis | None
    log: Problems
    #: The file that was written, if one was.
    path: Path | None = None

    @property
    def ok(self) -> bool:
        return not self.log.failed

    @property
    def problems(self) -> list[Problem]:
        return list(self.log)

    @property
    def _axis(self) -> Axis | None:
        return self.analysis.estimation.model.data.axis if self.analysis else None

    @property
    def periods(self) -> list[str]:
        return self._axis.labels if self._axis else []

    @property
    def last_actual(self) -> str | None:
        last = self.analysis.estimation.last_actual if self.analysis else None
        return None if last is None else self.periods[last]

    @cached_property
    def equations(self) -> list[Estimate]:
        found = self.analysis.estimation.equations if self.analysis and self.ok and self.stage != "check" else []
        return [Estimate.of(equation) for equation in found if equation.fit]

    @property
    def outcome(self) -> str:
        """One line on how the run went."""
        severities = [problem.severity for problem in self.log]
        counts = [count(severities.count(kind), kind) for kind in ("error", "warning", "note") if kind in severities]
        listed = f" {', '.join(counts)}: see see.check." if counts else ""
        if not self.ok or not self.analysis:
            return f"Stopped, with no new results.{listed}"
        done = count(len(self.analysis.estimation.equations), "equation")
        done += {"check": " checked", "solve": " solved", "run": " solved"}[self.stage]
        if self.last_actual:
            done += f", last actual {self.last_actual}" + f", simulated to {self.periods[-1]}" * (self.stage == "run")
        if self.analysis.scenarios:
            done += f", with {count(len(self.analysis.scenarios), 'scenario')}"
        return f"{done}.{listed or ' No problems.'}"

    @property
    def _finished(self) -> Analysis | None:
        return self.analysis if self.ok and self.stage == "run" else None

    def _simulated(self) -> dict[str, Column]:
        """Each variable's path. For a case table: each Y, with predictions in its blanks, and the added columns."""
        if not (self.analysis and self.ok and self.stage == "run"):
            return {}
        if self.analysis.base:
            return outlook.paths(self.analysis, self.analysis.base)
        estimation = self.analysis.estimation
        columns: dict[str, Column] = {}
        for equation in (e for e in estimation.equations if e.table is estimation.model.data and e.fit):
            for target in equation.targets if equation.fit else ():
                values = estimation.history.columns.get(target.key)
                predicted = equation.fit.predictions.get(f"{target.name} predicted") if equation.fit else None
                if equation.fit and values is not None and predicted is not None and predicted.dtype == values.dtype:
                    answered = present(values) | equation.fit.answered
                    columns.setdefault(target.name, np.where(answered, values, predicted))
        return columns | added_columns(estimation, estimation.model.data)

    def _frame(self, columns: dict[Any, Column]) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(columns, index=pd.Index(self.periods, name="period") if self.periods and columns else None)

    @cached_property
    def simulation(self) -> "pd.DataFrame":
        """A row for each period or case, and a column for each variable."""
        return self._frame(self._simulated())

    @cached_property
    def scenarios(self) -> "dict[str, pd.DataFrame]":
        """For each scenario by name, a frame like ``simulation``."""
        return {name: self._frame(paths) for name, paths in outlook.scenarios(self._finished).items()}

    @cached_property
    def targets(self) -> "pd.DataFrame":
        """A row for each target: what was wanted and reached, and the factor on the lever."""
        return _table(outlook.targets(self._finished))

    @cached_property
    def bands(self) -> "pd.DataFrame":
        """A row for each period. ``bands["ELEC"]`` has the columns p10, p50 and p90."""
        bands = outlook.bands(self._finished)
        return self._frame({(name, level): path for name, own in bands.items() for level, path in own.items()})

    @cached_property
    def backtest(self) -> "pd.DataFrame":
        """A row for each variable: its errors, and those of a plain trend."""
        variables = outlook.backtest(self._finished).get("variables", {})
        rows = [{name: value for name, value in own.items() if np.isscalar(value)} for own in variables.values()]
        return _table(rows).set_axis(list(variables)).rename_axis("variable")

    @cached_property
    def rivals(self) -> "pd.DataFrame":
        """The backtest's ranks of $TRY rows and of the rows that they contest."""
        return _table(outlook.backtest(self._finished).get("rivals", []))

    @cached_property
    def statistics(self) -> "pd.DataFrame":
        """A row for each equation."""
        return _table([{"row": estimate.row, "y": estimate.y, **estimate.stats} for estimate in self.equations])

    def to_json(self) -> dict[str, Any]:
        bands = self._finished and self._finished.bands
        return {
            "ok": self.ok,
            "periods": self.periods,
            "last_actual": self.last_actual,
            "equations": [estimate.to_json() for estimate in self.equations],
            "simulation": plain_data(self._simulated()),
            "scenarios": plain_data(outlook.scenarios(self._finished)),
            "targets": plain_data(outlook.targets(self._finished)),
            "bands": plain_data(outlook.bands(self._finished)),
            "draws": {"asked": bands.draws, "failed": bands.failed} if bands else None,
            "backtest": plain_data(outlook.backtest(self._finished)),
            "problems": [
                {"severity": problem.severity, "cell": problem.cell and str(problem.cell), "message": problem.message}
                for problem in self.log
            ],
        }
