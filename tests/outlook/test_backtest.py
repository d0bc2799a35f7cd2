import numpy as np
import pytest

from tests.outlook.models import HISTORY, paths, run, series
from tests.workbooks import errors_of, messages, series_rows, sheet_rows, solved

HELD = slice(HISTORY - 5, HISTORY)
BACKTEST = {"backtest": 5}


def forecast(results, name):
    return np.array(results.to_json()["backtest"]["variables"][name]["forecast"])


def truncated(folder, equation):
    """A separate run in which the last five actuals of ELEC were never typed."""
    data = {"ELEC": series()["ELEC"][: HISTORY - 5]}
    return paths(run(folder, data=data, equations={"ELEC": equation}, settings={"last actual": 2014}))


@pytest.mark.parametrize(
    "equation",
    [("ELEC", "$DL, $CA", "GDP", "PRICE", "lag1.ELEC"), ("ELEC", "$GS $KEEP", "GDP"), ("ELEC", "$AUTO", "GDP")],
)
def test_it_equals_a_run_that_never_saw_the_last_actuals(tmp_path, equation):
    results, copy = run(tmp_path, equations={"ELEC": equation}, settings=BACKTEST), truncated(tmp_path, equation)
    assert list(results.backtest.index) == ["ELEC", "GEN", "CO2"]
    for name in results.backtest.index:
        np.testing.assert_allclose(forecast(results, name), copy[name][HELD], rtol=1e-10)
    assert results.simulation.equals(run(tmp_path, equations={"ELEC": equation}).simulation)


def test_errors_stand_beside_those_of_a_plain_trend(tmp_path):
    results, elec = run(tmp_path, settings=BACKTEST), np.array(series()["ELEC"])
    trend = elec[19] * (elec[19] / elec[0]) ** (np.arange(1, 6) / 19)
    wanted = []
    for path in (forecast(results, "ELEC"), trend):
        shares = path / elec[HELD] - 1
        wanted += [np.abs(shares).mean(), np.sqrt(np.mean((path - elec[HELD]) ** 2)), shares[-1]]
    assert results.backtest.loc["ELEC"].tolist() == pytest.approx(wanted)
    assert next(row for row in sheet_rows(results.path, "see.backtest") if row[0] == "ELEC")[1:7] == pytest.approx(
        wanted
    )


def test_a_trend_row_keeps_its_actuals_only_if_it_drives_a_regression(tmp_path):
    driver = run(tmp_path, equations={"GDP": ("GDP", "$TL")}, settings=BACKTEST)
    np.testing.assert_allclose(forecast(driver, "ELEC"), forecast(run(tmp_path, settings=BACKTEST), "ELEC"))
    alone = run(tmp_path, equations={"ELEC": ("ELEC", "$TL")}, settings=BACKTEST)
    line = np.polyfit(np.arange(20), series()["ELEC"][:20], 1)
    np.testing.assert_allclose(forecast(alone, "ELEC"), np.polyval(line, np.arange(20, 25)))


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        (("$DL $EXPECT(X1-, X2+) $FIX(X3=-0.2)", "dum.2017", "GDP", "PRICE"), ("$DL $FIX(X2=-0.2)", "GDP", "PRICE")),
        (("$DL", "GDP", "dum.2016..", "dum.2000"), ("$DL", "GDP", "dum.2000")),
        (("$IV(PRICE, lag1.GDP, X2)", "GDP", "dum.2018"), ("$IV(PRICE, lag1.GDP)", "GDP")),
        (("$DL $SAMPLE(2014..)", "GDP"), ("$DL $SAMPLE(2009..)", "GDP")),
    ],
)
def test_dummies_and_samples_beyond_the_shorter_history(tmp_path, typed, mended):
    results = run(tmp_path, equations={"ELEC": ("ELEC", *typed)}, settings=BACKTEST)
    (note,) = messages(results, "note")
    assert note.startswith("model!B5: The backtest estimates ELEC on")
    np.testing.assert_allclose(forecast(results, "ELEC"), truncated(tmp_path, ("ELEC", *mended))["ELEC"][HELD])


def test_rivals_are_ranked_as_if_each_were_in_use(tmp_path):
    rivals = {9: ("ELEC", "$TL"), 10: ("ELEC", "$DL $CA", "GDP"), 11: ("ELEC", "$HOLD")}
    tried = {row: (y, f"{options} $TRY", *terms) for row, (y, options, *terms) in rivals.items()}
    results, actual = run(tmp_path, equations=tried, settings=BACKTEST), np.array(series()["ELEC"])[HELD]
    wanted = {row: np.abs(truncated(tmp_path, own)["ELEC"][HELD] / actual - 1).mean() for row, own in rivals.items()}
    wanted[5] = results.backtest.mape["ELEC"]
    assert dict(zip(results.rivals.row, results.rivals.mape)) == pytest.approx(wanted)
    assert results.rivals.row.tolist() == sorted(wanted, key=wanted.get)
    assert results.rivals["rank"].tolist() == [1, 2, 3, 4]


def test_a_held_ratio_to_a_forecast_does_not_give_its_actuals_away(tmp_path):
    gen = np.array(series()["ELEC"]) * np.linspace(1.3, 1.1, HISTORY)
    results = run(tmp_path, data={"GEN": gen}, equations={"GEN": ("GEN/ELEC", "$HOLD")}, settings=BACKTEST)
    ratio = gen[HISTORY - 6] / series()["ELEC"][HISTORY - 6]
    np.testing.assert_allclose(forecast(results, "GEN"), ratio * forecast(results, "ELEC"))


def test_rivals_share_their_periods(tmp_path):
    other = series()["GDP"][: HISTORY - 2]
    results = run(tmp_path, data={"Z": other}, equations={"try": ("ELEC", "$TRY", "Z")}, settings=BACKTEST)
    errors = np.abs(forecast(results, "ELEC") / series()["ELEC"][HELD] - 1)
    assert results.rivals.set_index("row").mape[5] == pytest.approx(errors[:3].mean())


def test_a_seasonal_trend_keeps_its_seasons(tmp_path):
    quarters = [f"{year}Q{quarter}" for year in range(2015, 2022) for quarter in range(1, 5)]
    values = [season * 1.1**year for year in range(6) for season in (10, 20, 30, 15)]
    results = solved(tmp_path, series_rows(quarters, {"Y": values}), [("Y", "$TL")], {"backtest": 6})
    assert results.backtest.trend_mape["Y"] == pytest.approx(0, abs=1e-12)


def test_too_many_periods(tmp_path):
    (error,) = run(tmp_path, settings={"backtest": 2015}, solve=errors_of)
    assert error.startswith("settings!B1") and "22 at most" in error
    warnings = messages(run(tmp_path, settings={"backtest": 21}), "warning")
    assert warnings[0].startswith("model!B5: The backtest cannot estimate ELEC")


def test_a_trend_in_intensity_is_tested_from_the_actual_driver(tmp_path):
    results = run(tmp_path, equations={"ELEC": ("ELEC/GDP", "$TG")}, settings={"backtest": 5, "last actual": 2019})
    gdp, elec = (np.array(series()[name]) for name in ("GDP", "ELEC"))
    intensity = elec / gdp
    wanted = gdp[20:] * intensity[19] * (intensity[19] / intensity[0]) ** (np.arange(1, 6) / 19)
    found = results.to_json()["backtest"]["variables"]
    assert list(found) == ["ELEC", "GEN", "CO2"]
    np.testing.assert_allclose(found["ELEC"]["forecast"], wanted, rtol=1e-12)
