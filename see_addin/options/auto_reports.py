"""The members of an $AUTO row, for see.estimates and the JSON."""

from dataclasses import dataclass

import numpy as np

from see_addin.expressions.evaluate import Mask, Scope, evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Node
from see_addin.numerics.averaging import Average, Member, Parameters
from see_addin.options.auto_series import Series
from see_addin.options.results import Fit, Plot, Report
from see_addin.options.spec import Spec

AVERAGE = "Average"
#: The normal distribution's 90th percentile.
P90 = 1.2815515655446004
YEARS_SHOWN = (1, 2, 3, 5, 10)


@dataclass
class Members:
    """``parameters``, ``steps`` and ``paths`` have one item for each member, and then the average's."""

    spec: Spec
    series: Series
    fit: Fit
    members: list[Member]
    result: Average
    parameters: list[Parameters]
    steps: list[Node]
    paths: Array | None = None

    def __post_init__(self) -> None:
        series, result = self.series, self.result
        per_period = series.unit * series.axis.per_year
        self.names = [*(member.name for member in self.members), AVERAGE]
        self.entries = [
            {
                "name": name,
                "weight": weight,
                "coef": series.slopes(own),
                "steady_trend": float(own.steady * per_period),
                "damped_trend": float(own.damped * per_period),
                "past_rmse": errors * series.unit,
            }
            for name, weight, own, errors in zip(
                self.names, [*result.weights.tolist(), 1.0], self.parameters, result.errors
            )
        ]
        self.fit.extra |= {
            "members": self.entries[:-1],
            "average": self.entries[-1],
            "in_logs": series.in_logs,
            "spread": result.spread[: series.axis.size - series.origin - 1] * series.unit,
        }

    def project(self, simulated: Scope) -> None:
        """Each one's own forecast of Y as typed, from its last actual value, with the drivers as simulated."""
        series = self.series
        steps = np.array([evaluate(step, simulated) for step in self.steps])
        given, typed = evaluate(self.spec.left, simulated), self._typed(simulated)
        self.paths = paths = np.full(steps.shape, np.nan)
        values = np.full(len(steps), series.observed[series.origin])
        for period in range(series.origin + 1, series.axis.size):
            values = np.full(len(steps), given[period]) if typed[period] else series.next(values, steps[:, period])
            paths[:, period] = values
        for entry, path in zip(self.entries, paths):
            entry["forecast"] = path

    def _typed(self, simulated: Scope) -> Mask:
        """Where the simulation has Y as it stands on the data sheet."""
        key, table = self.spec.target.key, self.spec.frame.table
        return np.equal(table.read(key)[0] if key in table.series else np.nan, simulated.column(key))

    def reports(self) -> list[Report]:
        return [self._members(), *self._errors(), *self._forecasts()]

    def _members(self) -> Report:
        series = self.series
        trend = "0.00%" if series.in_logs else ""
        rows = [[e["name"], e["weight"], *e["coef"], e["damped_trend"], e["steady_trend"]] for e in self.entries]
        logged = [driver.name for driver in series.drivers if driver.logged]
        return Report(
            "Members",
            ["Member", "Weight", *self.fit.terms, "Damped trend", "Steady trend"],
            rows,
            ["0%", *[""] * len(series.drivers), trend],
            "Weights go by past errors. Trends are for a year, beyond what the drivers give."
            + f" Elasticities: {', '.join(logged)}." * bool(logged),
        )

    def _errors(self) -> list[Report]:
        series, result = self.series, self.result
        unit = "period" if series.axis.per_year > 1 or series.axis.frequency == "serial" else "year"
        wanted = sorted({1, *(round(years * series.axis.per_year) for years in YEARS_SHOWN)})
        places = [horizon - 1 for horizon in wanted if horizon <= len(result.spread)]
        errors, counts = (
            np.pad(values, [(0, 0), (0, len(result.spread))], constant_values=fill)[:, places]
            for values, fill in ((result.errors * series.unit, np.nan), (result.counts[None], 0))
        )
        rows = [[name, *row] for name, row in zip(self.names, errors.tolist())]
        rows.append(["10 to 90 band, ±", *(P90 * series.unit * result.spread[places]).tolist()])
        made = ", ".join(f"{count:.0f}" for count in counts[0])
        return [
            Report(
                "Past errors",
                [f"{unit.capitalize()}s ahead", *(place + 1.0 for place in places)],
                rows,
                ["0.0%" if series.in_logs else ""],
                f"Root mean squares{', in logs' * series.in_logs}, of forecasts from earlier origins with actual "
                f"drivers. Forecasts behind each column: {made}.",
            )
        ]

    def _forecasts(self) -> list[Report]:
        series = self.series
        if self.paths is None or np.isnan(self.paths).all():
            return []
        start, paths = float(series.observed[series.origin]), self.paths[:, series.origin + 1 :].tolist()
        return [
            Report(
                f"Members' forecasts of {self.spec.row.y.text}",
                ["Period", *series.axis.headers[series.origin :]],
                [[name, start, *path] for name, path in zip(self.names, paths)],
                note="Each from the last actual value, with the base run's drivers.",
                plot=Plot(y_title=self.spec.row.y.text),
            )
        ]
