"""How well $AUTO forecasts from actual drivers, beside other option types, and how often its band holds.

    python benchmarks/auto_accuracy.py [--draws N] [--shared FOLDER]

Each test is a workbook with one row for each series, and is run as a user's would be. A series' error is its mean
absolute percentage error over the forecast; the table has the median over series, or over series and origins.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.workbooks import make_book, run_ok, series_rows  # noqa: E402

GDP, POP = "gdp_bn_usd2015", "pop_million"
SECTORS = ["res_sales_gwh", "com_sales_gwh", "ind_sales_gwh"]
FUELS = ["co2_coal_mt", "co2_oil_mt", "co2_gas_mt"]
FEWEST_OBSERVATIONS = 12


class Case(NamedTuple):
    y: pd.Series
    x: pd.DataFrame


class Test(NamedTuple):
    name: str
    cases: list[Case]
    origins: list
    ahead: int = 10
    seasons: tuple[str, ...] = ()


def by_country(frame, ys, xs):
    return [Case(own[y], own[xs]) for _, own in frame.set_index("year").groupby("iso3") for y in ys]


def single(frame, ys, xs):
    return [Case(frame[y], frame[xs]) for y in ys]


def tests(shared):
    def read(name, index=None):
        return pd.read_csv(next(shared.glob(f"*/energy/{name}.csv")), index_col=index)

    panel, workshop = read("panel_electricity"), read("workshop_countries")
    sectors, monthly = read("us_electricity_sector_annual", 0), read("us_electricity_sector_monthly", 0)
    us, gasoline, city = read("us_annual", 0), read("us_gasoline", 0), read("san_diego_quarterly", 0)
    electricity, others = by_country(panel, ["elec_twh"], [GDP]), [2003, 2006, 2009]
    months, quarters = tuple(f"dum.M{n}" for n in range(2, 13)), ("dum.Q2", "dum.Q3", "dum.Q4")
    return [
        Test("Electricity, 2007", electricity, [2007]),
        Test("Electricity, 2012", electricity, [2012]),
        Test("Electricity, 2004, 2009, 2013", electricity, [2004, 2009, 2013]),
        Test("Electricity on GDP and population", by_country(panel, ["elec_twh"], [GDP, POP]), [2009]),
        Test("Electricity with no X", by_country(panel, ["elec_twh"], []), [2009]),
        Test("Primary energy", by_country(workshop, ["primary_energy_mtoe"], [GDP]), [*others, 2012]),
        Test("CO2", by_country(workshop, ["co2_total_mt"], [GDP]), others),
        Test("CO2 from coal, oil and gas", by_country(workshop, FUELS, [GDP]), others),
        Test("US sales by sector", single(sectors, SECTORS, [GDP]), [*range(1978, 2009, 5)]),
        Test("US gasoline, barrels", single(us, ["gasoline_mbd"], ["gdp_bn_usd2012"]), [2003, 2004, 2005, 2006]),
        Test("US gasoline on income and price", single(gasoline, ["G"], ["Y", "Pg"]), [*range(1973, 1986, 3)]),
        Test(
            "San Diego, quarterly",
            single(city, ["reskwh"], ["nocust", "cdd", "hdd"]),
            [f"{year}Q4" for year in range(1978, 1991, 2)],
            12,
            quarters,
        ),
        Test(
            "US sales by sector, monthly, no X",
            single(monthly, SECTORS, []),
            [f"{year}-{month:02}" for year, month in zip(range(1985, 2016, 5), range(1, 13))],
            36,
            months,
        ),
    ]


def window(case, origin, ahead):
    """Y and X to the horizon, if all are there and positive from some way before the origin."""
    both = pd.concat([case.y, case.x], axis=1)
    if origin not in both.index:
        return None
    end = both.index.get_loc(origin) + 1 + ahead
    sound = (both.iloc[:end] > 0).all(axis=1).to_numpy()
    start = np.flatnonzero(np.append(True, ~sound))[-1]
    return both.iloc[start:end] if end <= len(both) and end - start >= ahead + FEWEST_OBSERVATIONS else None


def forecast(test, origin, option, draws):
    """Each series' error, and whether each outcome is inside the band."""
    frames = [frame for case in test.cases if (frame := window(case, origin, test.ahead)) is not None]
    periods = max((frame.index for frame in frames), key=len)
    data, rows = {}, []
    for number, frame in enumerate(frames):
        y, *xs = frame.reindex(periods).to_numpy().T
        names = [f"D{number}_{place}" for place in range(len(xs))]
        data |= {f"Y_{number}": y[: -test.ahead], **dict(zip(names, xs))}
        terms = {"$AUTO": names, "$TG": []}.get(option, [*(names or ["TREND"]), *test.seasons])
        rows.append([f"Y_{number}", option, *terms])
    with tempfile.TemporaryDirectory() as folder:
        settings = {"last actual": origin} | ({"draws": draws} if draws else {})
        found = run_ok(make_book(Path(folder), series_rows(list(periods), data), rows, settings)).to_json()

    def ahead(paths):
        return np.array([path[-test.ahead :] for path in paths], float)

    actual = ahead(frame.iloc[:, 0].to_numpy() for frame in frames)
    errors = np.abs(ahead(found["simulation"][row[0]] for row in rows) / actual - 1).mean(axis=1)
    if not draws:
        return errors, np.full(actual.shape, np.nan)
    low, high = (ahead(found["bands"][row[0]][side] for row in rows) for side in ("p10", "p90"))
    return errors, (low <= actual) & (actual <= high)


def measure(test, option, draws=0):
    errors, inside = map(np.concatenate, zip(*(forecast(test, origin, option, draws) for origin in test.origins)))
    return errors, np.median(errors), inside.mean(), inside[:, -1].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=1000, help="for the bands; 0 leaves them out")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the folder of data sets")
    arguments = parser.parse_args()
    if not (arguments.shared / "outside").exists():
        sys.exit(f"The data sets are read in place from {arguments.shared}, which is absent.")
    print("| test | forecasts | `$TG` | `$DL,$CA` | `$AUTO` | against `$DL,$CA` | in band | at the horizon |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    medians, fuels = [], []
    for test in tests(arguments.shared):
        (_, trend, *_), (rivals, rival, *_) = (measure(test, option) for option in ("$TG", "$DL,$CA"))
        cases, auto, inside, inside_last = measure(test, "$AUTO", arguments.draws)
        medians.append((auto, rival))
        if test.name.startswith(("Primary", "CO2", "US gasoline")):
            fuels += zip(cases, rivals)
        errors = f"{trend:.1%} | {rival:.1%} | {auto:.1%} | {auto / rival - 1:+.0%}"
        bands = f"{inside:.0%} | {inside_last:.0%}" if arguments.draws else " | "
        print(f"| {test.name} | {len(cases)} | {errors} | {bands} |", flush=True)
    auto, rival = np.mean(medians[:2], axis=0)
    print(f"\nElectricity, mean of 2007 and 2012: {auto:.1%} against {rival:.1%}, or {auto / rival - 1:+.1%}.")
    auto, rival = np.median(fuels, axis=0)
    print(f"Other fuels and CO2, {len(fuels)} in all: {auto:.1%} against {rival:.1%}, or {auto / rival - 1:+.1%}.")


if __name__ == "__main__":
    main()
