"""Shares over time in the simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from tests.office import recalculated
from tests.workbooks import errors_of, make_book, path_of, run_ok, series_rows, sheet_rows, solved

YEARS, HISTORY, FUELS = list(range(2000, 2026)), 20, ["COAL", "GAS", "WIND"]
ROW = ("COAL, GAS, WIND", "$MNL $TOTAL(GEN)", "LN(P_{})", "TREND")


def market(noise=0.0):
    """All series, to the horizon, from a known logit."""
    rng = np.random.default_rng(0)
    prices, trend = np.exp(rng.normal(size=(3, 26)) / 4) * 50, np.arange(1, 27)
    weights = np.exp(-1.5 * np.log(prices) + np.outer([0, 0.04, 0.2], trend) + [[0], [-0.5], [-4]])
    weights *= np.exp(noise * rng.normal(size=weights.shape))
    total = 100 * 1.03**trend
    parts = weights / weights.sum(axis=0) * total
    return {"GEN": total, **{f"P_{fuel}": row for fuel, row in zip(FUELS, prices)}, **dict(zip(FUELS, parts))}


def sheet(series, **lengths):
    ends = dict.fromkeys([*FUELS, "OIL", "EV"], HISTORY) | lengths
    return series_rows(YEARS, {name: list(values[: ends.get(name)]) for name, values in series.items()})


def parts_of(results, names=FUELS):
    return np.array([path_of(results, name) for name in names])


def with_options(options):
    return (ROW[0], f"{ROW[1]} {options}", *ROW[2:])


def test_known_coefficients_and_forecasts_are_recovered(tmp_path):
    series = market()
    results = solved(tmp_path, sheet(series), [ROW])
    assert results.equations[0].terms == ["const[GAS]", "const[WIND]", "LN(P_{})", "TREND[GAS]", "TREND[WIND]"]
    assert_allclose(results.equations[0].coef, [-0.5, -4, -1.5, 0.04, 0.2], rtol=1e-7)
    assert_allclose(parts_of(results), [series[fuel] for fuel in FUELS], rtol=1e-7)
    coal = (series["COAL"] / series["GEN"])[:HISTORY].mean()
    found = results.equations[0].extra["elasticities"]["LN(P_{})"]["COAL"]
    assert found == pytest.approx({"COAL": -1.5 * (1 - coal), "GAS": 1.5 * coal, "WIND": 1.5 * coal})


@pytest.mark.parametrize("whole", [1, 100])
def test_shares_without_a_total_add_up_as_they_did(tmp_path, whole):
    series = market(0.1)
    series |= {fuel: np.round(series[fuel] / series["GEN"], 3) * whole for fuel in FUELS}
    forecast = parts_of(solved(tmp_path, sheet(series), [(ROW[0], "$MNL", "TIME", "LN(P_{})")]))[:, HISTORY:]
    assert_allclose(forecast.sum(axis=0), whole)
    assert forecast.min() > 0


def test_adjustment_starts_from_the_last_actual_shares(tmp_path):
    series = market(0.2)
    for fuel in FUELS:
        series[f"P_{fuel}"][HISTORY:] = series[f"P_{fuel}"][HISTORY - 1]
    results = solved(tmp_path, sheet(series), [(ROW[0], "$MNL $TOTAL(GEN) $CA $SAMPLE(2000..2015)", "P_{}*1000")])
    shares = parts_of(results) / series["GEN"]
    assert_allclose(shares[:, -1], shares[:, HISTORY - 1])


def test_zero_years_and_shares_that_ended_at_zero(tmp_path):
    series = market(0.1)
    series["WIND"][:6], series["COAL"][17:], series["OIL"] = 0, 0, np.zeros(26)
    series["GEN"] = sum(series[fuel] for fuel in FUELS)
    for options, has_coal in (("", True), ("$CA", False)):
        row = ("OIL, COAL, GAS, WIND", *with_options(options)[1:])
        forecast = parts_of(solved(tmp_path, sheet(series), [row]), ["OIL", *FUELS])[:, HISTORY:]
        assert_allclose(forecast.sum(axis=0), series["GEN"][HISTORY:])
        assert (forecast > 0).all(axis=1).tolist() == [False, has_coal, True, True]


def test_typed_parts_leave_the_rest_to_the_others(tmp_path):
    series = market()
    free = series["COAL"] / series["GAS"]
    series["WIND"][HISTORY:] = 60
    parts = parts_of(solved(tmp_path, sheet(series, WIND=24, GAS=18), [ROW], {"last actual": 2019}))
    assert_allclose(parts.sum(axis=0), series["GEN"])
    assert_allclose(parts[2, HISTORY:24], 60)
    assert_allclose((parts[0] / parts[1])[HISTORY:], free[HISTORY:], rtol=1e-6)
    series["WIND"][22] = 1000
    assert "in 2022 exceed their total" in errors_of(tmp_path, sheet(series, WIND=24), [ROW], {"last actual": 2019})[0]


@pytest.mark.parametrize(
    ("name", "value", "row", "expected"),
    [
        ("GAS", 1.0, ROW, "do not add up to GEN in 2003"),
        ("GAS", -1.0, ROW, "GAS is negative in 2003"),
        ("P_GAS", 0.0, ROW, "In 2003, P_GAS is zero or less under a log"),
        ("P_GAS", 1.0, (ROW[0], "$MNL"), "do not add up to 100"),
        ("P_GAS", 1.0, (ROW[0], "$NL(a: COAL GAS)"), "needs single choices"),
        ("P_GAS", 1.0, ("GAS", "$LOGIT", "TREND"), "GAS is outside 0 to 1"),
        ("P_GAS", 1.0, with_options("$SAMPLE(2000..2001)"), "too few observations"),
    ],
)
def test_errors(tmp_path, name, value, row, expected):
    series = market(0.1)
    series[name][3] = value
    assert expected in errors_of(tmp_path, sheet(series), [row])[0]


@pytest.mark.parametrize("link", ["Logit", "Probit"])
def test_one_share_matches_a_fractional_glm(tmp_path, link):
    series = market(0.2)
    series["EV"] = series["WIND"] * (np.arange(26) > 2)
    share, x = (series["EV"] / series["GEN"])[:HISTORY], sm.add_constant(np.arange(1.0, 27))
    family = sm.families.Binomial(getattr(sm.families.links, link)())
    expected = sm.GLM(share, x[:HISTORY], family).fit(method="newton", cov_type="HC0")
    results = solved(tmp_path, sheet(series), [("EV/GEN", f"${link}", "TREND")])
    assert_allclose(results.equations[0].se, expected.bse * (20 / 19) ** 0.5, rtol=1e-5)
    assert_allclose(path_of(results, "EV")[HISTORY:], (expected.predict(x) * series["GEN"])[HISTORY:], rtol=1e-6)
    adjusted = path_of(solved(tmp_path, sheet(series), [("EV/GEN", f"${link} $CA", "TREND")]), "EV") / series["GEN"]
    assert_allclose(np.diff(family.link(adjusted[HISTORY - 1 :])), expected.params[1], rtol=1e-6)


def test_formulas_are_live(tmp_path):
    series = market(0.1)
    series["EV"], series["WIND"][HISTORY:] = series["WIND"] / series["GEN"], 60
    rows, settings = [with_options("$CA"), ("EV", "$PROBIT $CA", "TREND", "P_GAS")], {"last actual": 2019}
    path = make_book(tmp_path, sheet(series, WIND=22), rows, settings)
    run_ok(path)
    series["P_GAS"][-1] = 5
    expected = run_ok(make_book(tmp_path, sheet(series, WIND=22), rows, settings, name="edited.xlsx"))
    (copy,) = recalculated(path, lambda book: book["data"].cell(6, 29, 5))
    found = {row[2]: row[3:29] for row in sheet_rows(copy, "simulation")}
    assert_allclose([found[name] for name in [*FUELS, "EV"]], parts_of(expected, [*FUELS, "EV"]), rtol=1e-9)


def test_scenarios_move_the_shares_and_keep_their_total(tmp_path):
    series = market()
    series["OIL"] = np.zeros(26)
    scenarios = [
        ["Scenario", "Variable", "Change", "From", "To", "Value"],
        ["Tax", "P_COAL", "multiply", 2020, None, 2],
        ["Oil", "OIL", "set", 2022, None, 10],
    ]
    results = solved(tmp_path, sheet(series), [("OIL, COAL, GAS, WIND", *with_options("$CA")[1:])], scenarios=scenarios)
    tax, oil = (
        np.array([paths[name] for name in ["OIL", *FUELS]]) for paths in results.to_json()["scenarios"].values()
    )
    assert_allclose([tax.sum(axis=0), oil.sum(axis=0)], [series["GEN"]] * 2)
    assert_allclose((tax[1] / tax[2])[HISTORY:], (series["COAL"] / series["GAS"])[HISTORY:] * 2**-1.5, rtol=1e-6)
    assert_allclose([oil[0, -1], oil[1, -1] / oil[2, -1]], [10, series["COAL"][-1] / series["GAS"][-1]], rtol=1e-6)


def test_bands_and_backtest(tmp_path):
    series = market(0.1)
    results = solved(tmp_path, sheet(series), [with_options("$CA")], {"draws": 300, "backtest": 4})
    for fuel in FUELS:
        low, high = (results.to_json()["bands"][fuel][key][-1] for key in ("p10", "p90"))
        assert 0 < low < path_of(results, fuel)[-1] < high < series["GEN"][-1]
        assert 1.05 < high / low < 2


@pytest.mark.parametrize("early", [{"P_GAS": 17}, {"WIND": 17}, {"WIND": 16, "GAS": 18}])
def test_adjustment_starts_from_the_last_shares_although_a_series_ends_early(tmp_path, early):
    series = market(0.2)
    for fuel in FUELS:
        series[f"P_{fuel}"][16:] = series[f"P_{fuel}"][16]
    rows = [(ROW[0], "$MNL $TOTAL(GEN) $CA $CV(2)", "LN(P_{})"), ("P_GAS", "$HOLD")]
    results = solved(tmp_path, sheet(series, **early), rows)
    shares = parts_of(results) / series["GEN"]
    assert shares[0, -1] == pytest.approx((series["COAL"] / series["GEN"])[HISTORY - 1])
    assert_allclose(shares[:, -1], shares[:, HISTORY - 1])
    assert results.equations[0].stats["cv_rmse"] > 0


def test_one_share_is_adjusted_to_its_last_value_although_its_driver_ends_early(tmp_path):
    series = market(0.2)
    rows = [("WIND/GEN", "$LOGIT $CA", "P_WIND"), ("P_WIND", "$HOLD")]
    share = path_of(solved(tmp_path, sheet(series, P_WIND=17), rows), "WIND") / series["GEN"]
    assert share[-1] == pytest.approx((series["WIND"] / series["GEN"])[HISTORY - 1])


def test_adjustment_passes_over_a_year_with_one_alternatives_dummy(tmp_path):
    series = market(0.2)
    row = (ROW[0], "$MNL $TOTAL(GEN) $CA", 'IF(ALT="GAS", dum.2019, 0)')
    shares = parts_of(solved(tmp_path, sheet(series), [row])) / series["GEN"]
    assert_allclose(shares[:, -1], shares[:, HISTORY - 2])


@pytest.mark.parametrize("early", [{}, {"WIND": 17}])
def test_actual_parts_may_not_exceed_a_forecast_of_their_total(tmp_path, early):
    (error,) = errors_of(tmp_path, sheet(market(), GEN=17, **early), [with_options("$CA"), ("GEN", "$TG(-50%)")])
    assert "2017..2019 exceed their total" in error
