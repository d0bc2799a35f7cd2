"""A workbook for each feature, at any size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import samples
from benchmarks.models import HISTORY, YEARS, Equation, Model, regional
from tests.workbooks import case_rows, make_book

_SCENARIOS = ["Scenario", "Variable", "Change", "From", "To", "Value", "Lever", "Based on"]
_FIRST = YEARS[HISTORY]


def plain(size: int, path: Path) -> None:
    regional(size, irregular=True).to_book(path)


def linked(closed: bool, size: int, path: Path) -> None:
    """Each variable follows the one before it, in the same year. In a loop it follows two others as well.

    Those elasticities are imposed, and add up to 0.6, so that the system is stable at any size.
    """
    model = Model()
    model.wander("DRIVER", 100, 0.02, 0.03)
    for n in range(size):
        others = {(n - 1) % size, (n + 1) % size, int(model.random.integers(size))} - {n} if closed else {n - 1} - {-1}
        drivers = [f"V_{other}" for other in sorted(others)]
        model.wander(f"V_{n}", 100, 0.02, 0.03, assumed=False)
        imposed = ", ".join(f"X{place}={0.6 / len(drivers):.1f}" for place in range(2, len(drivers) + 2))
        model.blocks.append([Equation(f"V_{n}", f"$DL $FIX({imposed})" if drivers else "$DL", ["DRIVER", *drivers])])
    model.to_book(path)


def scenarios(size: int, path: Path) -> None:
    changes = [("OIL", "grow", 0.03), ("PRICE_2", "multiply", 1.2), ("IND_3", "multiply", 0.9), ("LOSS_1", "set", 0.05)]
    rows = [
        [f"Case {n + 1}", variable, change, _FIRST + n, None, value]
        for n in range(size)
        for variable, change, value in changes
    ]
    regional(100, irregular=True).to_book(path, scenarios=[_SCENARIOS, *rows])


def target(size: int, path: Path) -> None:
    row = ["Target", "CO2_1", "target ratio", _FIRST, _FIRST + 15, 0.95, "PRICE_1"]
    regional(size, irregular=True).to_book(path, scenarios=[_SCENARIOS, row])


def backtest(size: int, path: Path) -> None:
    regional(size, irregular=True).to_book(path, {"backtest": 5})


def draws(size: int, path: Path) -> None:
    regional(100, irregular=True).to_book(path, {"draws": size})


def rows_of(options: list[str], size: int, path: Path) -> None:
    """Series that follow the same drivers, with these option types in turn."""
    model = Model()
    model.wander("GDP", 100, 0.025, 0.03)
    model.wander("PRICE", 10, 0.005, 0.07)
    for n in range(size):
        model.respond(f"USE_{n}", 50, {"GDP": model.random.uniform(0.5, 1.3), "PRICE": -0.3})
        option = options[n % len(options)]
        model.blocks.append([Equation(f"USE_{n}", option, [] if option in ("$TL", "$TG") else ["GDP", "PRICE"])])
    model.to_book(path)


def shares(size: int, path: Path) -> None:
    model = Model()
    model.wander("PRICE", 10, 0.005, 0.07)
    for n in range(size):
        names = [f"{fuel}_{n}" for fuel in ("COAL", "GAS", "HYDRO")]
        parts = np.array([model.respond(name, 50, {"PRICE": model.random.normal()}) for name in names])
        model.series.update(zip(names, parts / parts.sum(axis=0)))
        model.blocks.append([Equation(", ".join(names), "$MNL $CA", ["LN(PRICE)", "TREND"])])
    model.to_book(path)


def monthly(size: int, path: Path) -> None:
    """Twenty equations with seasons, and a quarter of the axis to forecast."""
    model = Model([f"{1950 + n // 12}-{n % 12 + 1:02}" for n in range(size)], size * 3 // 4)
    model.wander("GDP", 100, 0.002, 0.01)
    for n in range(20):
        model.respond(f"USE_{n}", 50, {"GDP": 0.9})
        model.blocks.append([Equation(f"USE_{n}", "$DL", ["GDP", f"lag1.USE_{n}", "dum.M1", "dum.M7"])])
    model.to_book(path)


def survey(options: str, size: int, path: Path) -> None:
    frame = samples.binary(size, 6).round(3)
    frame["grade"] = np.digitize(frame["x1"] + np.random.default_rng(1).logistic(size=size), [-1, 0, 1]) + 1
    frame["region"] = np.resize(["North", "South", "East"], size)
    _cases(frame, ["grade" if options == "$OLOGIT" else "y", options, *frame.filter(regex="^x"), "region"], path)


def choices(options: str, size: int, path: Path) -> None:
    frame = samples.conditional(size, 4, 3).round(3)
    frame["age"] = np.repeat(np.random.default_rng(1).integers(18, 80, size), 4)
    _cases(frame, ["y", f"{options} $ID(case) $ALT(alt)", "x1", "x2", "x3"], path)


def _cases(frame: pd.DataFrame, row: list[str], path: Path) -> None:
    make_book(path.parent, case_rows(frame.to_dict("list")), [row], name=path.name)


def unrelated(size: int, path: Path) -> None:
    readings = np.random.default_rng(0).random((size, 9)).round(3).tolist()
    regional(50).to_book(path, meters=[[f"Meter {n}", *values] for n, values in enumerate(readings)])


def workbooks(size: int, path: Path) -> None:
    content = regional(50, irregular=True).to_book(path).read_bytes()
    for n in range(1, size):
        path.with_stem(f"copy {n}").write_bytes(content)


@dataclass(frozen=True)
class Feature:
    """It runs at ``size`` and at ten times that, and in the slow Excel in memory from ``excel`` instead.

    The results must hold something under ``shows``, so that a feature which did nothing is not timed as done.
    """

    name: str
    title: str
    make: Callable[[int, Path], None]
    size: int
    excel: int
    shows: str = "simulation"
    slow: bool = False

    def write(self, size: int, folder: Path) -> list[Path]:
        folder.mkdir()
        self.make(size, folder / "book.xlsx")
        return sorted(folder.iterdir())


_OTHERS = [
    "$DL $GS",
    "$DL $IV(GDP, lag1.PRICE, lag1.GDP)",
    "$LT(900)",
    "$TL",
    "$TG",
    "$DL $ROBUST",
    "$DL $CV",
    "$DL $LASSO",
]
FEATURES = [
    Feature("plain", "equations, irregular", plain, 100, 10),
    Feature("loop", "equations in one loop", partial(linked, True), 100, 10),
    Feature("chain", "equations in one chain", partial(linked, False), 500, 5),
    Feature("scenarios", "scenarios of 100 equations", scenarios, 1, 1, "scenarios"),
    Feature("target", "equations with a target", target, 100, 10, "targets"),
    Feature("backtest", "equations with a backtest", backtest, 100, 10, "backtest"),
    Feature("bands", "draws of 100 equations", draws, 1_000, 100, "bands"),
    Feature("auto", "series with `$AUTO`", partial(rows_of, ["$AUTO"]), 20, 2),
    Feature("options", "series with other option types", partial(rows_of, _OTHERS), 40, 8),
    Feature("shares", "sets of shares over time", shares, 10, 2),
    Feature("monthly", "months of 20 equations", monthly, 120, 48),
    Feature("survey", "survey rows with `$LOGIT`", partial(survey, "$LOGIT"), 20_000, 200, slow=True),
    Feature("ordered", "survey rows with `$OLOGIT`", partial(survey, "$OLOGIT"), 2_000, 200),
    Feature("forest", "survey rows with `$RF $CV`", partial(survey, "$RF $CV"), 300, 100, slow=True),
    Feature("choices", "choices with `$MNL`", partial(choices, "$MNL"), 1_000, 100),
    Feature("tastenet", "choices with `$TASTENET`", partial(choices, "$TASTENET(age)"), 500, 100),
    Feature("unrelated", "rows of 10 cells on an unrelated sheet", unrelated, 10_000, 100, slow=True),
    Feature("workbooks", "workbooks of 50 equations", workbooks, 3, 0),
]
