"""The tastes of a $TASTENET row, for see.estimates and the JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from see_addin.cells import Value, as_text
from see_addin.expressions.evaluate import Mask
from see_addin.expressions.tree import Category
from see_addin.numerics.choice.arrays import Floats
from see_addin.options.design import Term
from see_addin.options.results import Report

#: A number with more values than this is cut into quarters.
_MOST_LEVELS = 8
_STATISTICS = {"n": "n", "loglik": "Log-likelihood", "pseudo_r2": "Pseudo R²", "penalty": "Penalty"}


@dataclass
class Tastes:
    names: list[str]
    values: Floats  # tastes × cases; NaN where the alternative is not on offer
    weights: Floats

    def means(self, cases: Mask | bool = True, values: Floats | None = None) -> Floats:
        weights = self.weights * cases * ~np.isnan(self.values)
        totals = weights.sum(axis=1)
        sums = (np.nan_to_num(self.values if values is None else values) * weights).sum(axis=1)
        return sums / np.where(totals > 0, totals, np.nan)

    def summary(self) -> dict[str, dict[str, float]]:
        means = self.means()
        spreads = np.sqrt(self.means(values=(self.values - means[:, None]) ** 2))
        summary = {}
        for name, row, mean, spread in zip(self.names, self.values, means.tolist(), spreads.tolist()):
            known = ~np.isnan(row)
            points = np.quantile(row[known], [0.1, 0.5, 0.9], weights=self.weights[known], method="inverted_cdf")
            summary[name] = {"mean": mean, "sd": spread * (spread > 1e-12 * abs(mean))}
            summary[name] |= dict(zip(("p10", "p50", "p90"), points.tolist()))
        return summary

    def by_trait(self, traits: Sequence[Term]) -> dict[str, dict[str, float]]:
        """For each group of choosers, its number of cases and its average tastes."""
        return {
            group: {"cases": float(self.weights @ cases), **dict(zip(self.names, self.means(cases).tolist()))}
            for trait in traits
            for group, cases in _groups(trait)
        }

    def reports(self, traits: Sequence[Term], stats: dict[str, float]) -> list[Report]:
        summary = self.summary()
        rows: list[list[Value]] = [[name, *values.values()] for name, values in summary.items()]
        headers = ["Term[alternative]", "Average", "SD", "10th percentile", "Median", "90th percentile"]
        shown = {header: stats[key] for key, header in _STATISTICS.items() if key in stats}
        varying = [name for name in self.names if summary[name]["sd"]]
        groups: list[list[Value]] = [
            [group, *(row[key] for key in ("cases", *varying))] for group, row in self.by_trait(traits).items()
        ]
        return [
            Report("Tastes", headers, rows, note="Over the cases that are offered the alternative."),
            Report("Statistics", ["", *shown], [["Value", *shown.values()]], ["#,##0", ""]),
            Report("Average tastes by trait", ["Trait", "Cases", *varying], groups, ["#,##0", ""]),
        ]


def _groups(trait: Term) -> Iterator[tuple[str, Mask]]:
    values = trait.values
    levels = list(dict.fromkeys(values.tolist())) if values.dtype == object else np.unique(values).tolist()
    if isinstance(trait.node, Category) or len(levels) <= _MOST_LEVELS:
        yield from ((f"{trait.name} = {as_text(level)}", values == level) for level in levels)
        return
    quarter = np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values)
    for cases in (quarter == number for number in np.unique(quarter)):
        yield f"{trait.name} {values[cases].min():,.6g} to {values[cases].max():,.6g}", cases
