"""The test model: regions of ten equations, with 35 years of invented history and 30 of forecast."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tests.workbooks import make_book, series_rows

YEARS = list(range(1990, 2055))
HISTORY = 35


class Equation(NamedTuple):
    y: str
    option: str
    terms: list[str]


@dataclass
class Model:
    """``blocks`` are in the order of solving, and one of several equations is a loop."""

    periods: list[Any] = field(default_factory=YEARS.copy)
    history: int = HISTORY
    series: dict[str, np.ndarray] = field(default_factory=dict)
    blocks: list[list[Equation]] = field(default_factory=list)
    shuffled: bool = False
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @property
    def equations(self) -> list[Equation]:
        """As they stand on the sheet."""
        rows = [equation for block in self.blocks for equation in block]
        return [rows[n] for n in np.random.default_rng(1).permutation(len(rows))] if self.shuffled else rows

    def wander(self, name: str, level: float, growth: float, noise: float, assumed: bool = True) -> np.ndarray:
        """Add a random walk in logs. If ``assumed``, it goes on smoothly to the horizon."""
        steps = np.full(len(self.periods), growth)
        steps[: self.history] += self.random.normal(0, noise, self.history)
        values = np.round(level * np.exp(np.cumsum(steps)), 4)
        values[self.history :] *= 1 if assumed else np.nan
        self.series[name] = values
        return values

    def respond(self, name: str, level: float, elasticities: dict[str, float]) -> np.ndarray:
        """Add a history that closes half its distance to these long-run elasticities in each period."""
        logs = np.sum([b * np.log(self.series[x] / self.series[x][0]) for x, b in elasticities.items()], axis=0)
        impulses = logs[: self.history] / 2 + self.random.normal(0, 0.005, self.history)
        values = np.full(len(self.periods), np.nan)
        values[: self.history] = level * np.exp(np.convolve(impulses, 0.5 ** np.arange(40))[: self.history])
        self.series[name] = values.round(4)
        return self.series[name]

    def to_book(self, path: Path, settings: dict[str, Any] | None = None, **sheets: list[list[Any]]) -> Path:
        data = series_rows(self.periods, {name: values.tolist() for name, values in self.series.items()})
        rows = [[y, option, *terms] for y, option, terms in self.equations]
        return make_book(path.parent, data, rows, settings, path.name, **sheets)

    def to_csv(self, folder: Path) -> None:
        pd.DataFrame(self.series, pd.Index(self.periods, name="obs")).to_csv(folder / "data.csv")
        with (folder / "model.csv").open("w", newline="") as file:
            csv.writer(file).writerows([y, option, *terms] for y, option, terms in self.equations)


def regional(equations: int, irregular: bool = False, adjusted: bool = True) -> Model:
    """A regular region has five double-log equations with a lag and five identities, with one loop of five.

    Irregular regions differ in their forms, terms, lags, samples and loops, depend on each other, and have their
    rows shuffled. With ``adjusted``, some of their equations take $CA.
    """
    model = Model(shuffled=irregular)
    model.wander("OIL", 50, 0.01, 0.15)
    for region in range(1, equations // 10 + 1):
        _add_region(model, region, irregular, adjusted)
    return model


def _add_region(model: Model, region: int, irregular: bool, adjusted: bool) -> None:
    random, series = model.random, model.series
    codes = "GDP POP PRICE LOSS GOV CONS IND RES COM TRA ELEC COST GEN CO2"
    gdp, pop, price, loss, gov, cons, ind, res, com, tra, elec, cost, gen, co2 = (
        f"{name}_{region}" for name in codes.split()
    )

    def sometimes(share: float) -> bool:
        return irregular and random.random() < share

    def behaviour(name: str, level: float, elasticities: dict[str, float], forms: list[str]) -> Equation:
        if name != cons and region > 1 and sometimes(0.25):
            elasticities[f"GDP_{random.integers(max(1, region - 5), region)}"] = 0.2
        if name in (res, com) and sometimes(0.4):
            elasticities[gdp] = 0.3
        model.respond(name, level, elasticities)
        option = str(random.choice(forms)) if sometimes(0.5) else "$DL"
        terms = list(elasticities)
        if option != "$SL" and not sometimes(0.2):
            terms += [f"lag1.{name}", *[f"lag2.{name}"] * sometimes(0.2)]
        terms += [f"lag1.{price}"] * sometimes(0.2) + [f"dum.{random.integers(2005, 2020)}"] * sometimes(0.3)
        return Equation(name, option + ", $CA" * (sometimes(0.4) and adjusted), terms)

    size = 10 ** random.uniform(2, 4)
    model.wander(gdp, size, 0.025, 0.04, assumed=False)
    model.wander(pop, size / 10, 0.012, 0.02)
    model.wander(price, 10, 0.005, 0.07)
    model.wander(loss, 0.12, -0.005, 0.02)
    uses = [
        behaviour(res, size / 12, {pop: 1.0, price: -0.3}, ["$LS", "$SL"]),
        behaviour(com, size / 15, {pop: 1.2, "OIL": 0.1}, ["$LS", "$SL"]),
        behaviour(ind, size / 8, {gdp: 0.8, price: -0.4}, ["$LS"]),
    ]
    spending = behaviour(cons, size / 2, {gdp: 0.8}, ["$DL"])
    transport = behaviour(tra, size / 5, {gdp: 0.9, "OIL": -0.2}, ["$LS"])
    series[elec] = series[res] + series[com] + series[ind]
    series[cost] = series[elec] * series[price] / 100
    series[gen] = series[elec] / (1 - series[loss])
    series[co2] = 0.5 * series[gen] + 0.3 * series[tra]
    series[gov] = series[gdp] - series[cons] + series[cost]
    series[gov][HISTORY:] = series[gov][HISTORY - 1] * 1.025 ** np.arange(1, len(YEARS) - HISTORY + 1)
    for name in (res, com, tra):
        series[name][: random.integers(1, 10) * sometimes(0.4)] = np.nan
    loop = [
        *(use for use in uses if gdp in use.terms),
        spending,
        Equation(elec, "=", [f"{res} + {com} + {ind}"]),
        Equation(cost, "=", [f"{elec} * {price} / 100"]),
        Equation(gdp, "=", [f"{cons} + {gov} - {cost}"]),
    ]
    model.blocks += [[use] for use in uses if use not in loop] + [loop, [transport]]
    model.blocks += [[Equation(gen, "=", [f"{elec} / (1 - {loss})"])], [Equation(co2, "=", [f"0.5*{gen} + 0.3*{tra}"])]]
