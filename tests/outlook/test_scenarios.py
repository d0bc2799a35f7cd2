"""Each kind of change against a separate run on an edited copy, or against arithmetic."""

import numpy as np
import pytest

from tests.outlook.models import HEADER, HISTORY, YEARS, assert_same, at, paths, run, series, with_shares
from tests.workbooks import messages, series_rows, solved


def edited(name, base, first, last, change):
    """The variable's base path, typed out to the horizon, with a change in a span of years."""
    values = base[name].copy()
    for year in range(first, last + 1):
        values[at(year)] = change(values, at(year))
    return {name: list(values)}


@pytest.mark.parametrize("name", ["PRICE", "LOSS", "GDP"])
@pytest.mark.parametrize(
    ("kind", "value", "change"),
    [("add", 0.02, lambda v, t: v[t] + 0.02), ("multiply", 1.2, lambda v, t: v[t] * 1.2)],
)
def test_adjusting_a_driver_equals_an_edited_copy(tmp_path, name, kind, value, change):
    results = run(tmp_path, [["S", name, kind, 2022, 2026, value]])
    copy = run(tmp_path, data=edited(name, paths(results), 2022, 2026, change))
    assert_same(paths(results, "S"), paths(copy))
    assert_same(paths(results), paths(run(tmp_path)))


@pytest.mark.parametrize(("name", "option"), [("PRICE", None), ("LOSS", "$IP"), ("LOSS", "$HOLD")])
def test_set_stops_after_to(tmp_path, name, option):
    held = {"data": {"LOSS": [0.15] * HISTORY}, "equations": {"LOSS": ("LOSS", option)}} if option == "$HOLD" else {}
    results = run(tmp_path, [["S", name, "set", 2022, 2026, 0.5]], **held)
    copy = run(tmp_path, data=edited(name, paths(results), 2022, 2026, lambda v, t: 0.5))
    assert_same(paths(results, "S"), paths(copy))


def test_an_equation_resumes_from_a_set_value(tmp_path):
    results = run(tmp_path, [["S", "ELEC", "set", 2022, 2022, 150]])
    kept = {"ELEC": ("ELEC", "$DL, $CA, $KEEP", "GDP", "PRICE", "lag1.ELEC")}
    copy = run(tmp_path, data={"ELEC": series()["ELEC"] + [None, None, 150]}, equations=kept)
    assert_same(paths(results, "S"), paths(copy))


def test_grow_to_the_horizon_equals_another_rate_on_the_model_sheet(tmp_path):
    results = run(tmp_path, [["High", "gdp", " Grow ", None, None, "6%"]])
    assert_same(paths(results, "High"), paths(run(tmp_path, equations={"GDP": ("GDP", "$TG(6%)")})))


@pytest.mark.parametrize("name", ["GDP", "PRICE", "LOSS", "ELEC"])
def test_grow_goes_on_at_the_base_runs_growth(tmp_path, name):
    results = run(tmp_path, [["S", name, "grow", 2022, 2025, 0.06], ["S", "GDP", "multiply", 2028, None, 1]])
    base, wanted = paths(results)[name], paths(results)[name].copy()
    for t in range(at(2022), len(YEARS)):
        wanted[t] = wanted[t - 1] * (1.06 if t <= at(2025) else base[t] / base[t - 1])
    np.testing.assert_allclose(paths(results, "S")[name], wanted, rtol=1e-12)


def test_the_growth_after_to_ignores_the_scenarios_other_changes(tmp_path):
    results = run(tmp_path, [["S", "ELEC", "grow", 2022, 2025, 0.06], ["S", "GDP", "grow", 2020, None, 0.1]])
    ratios = (paths(results, "S")["ELEC"] / paths(results)["ELEC"])[at(2025) :]
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-12)


@pytest.mark.parametrize("name", ["GDP", "PRICE", "LOSS"])
@pytest.mark.parametrize("to", [2022, 2026, 2040])
def test_reach_is_a_straight_line_that_then_holds(tmp_path, name, to):
    results = run(tmp_path, [["S", name, "reach", 2022, to, 0.3]])
    base = paths(results)
    line = np.interp(YEARS, [2021, to], [base[name][at(2021)], 0.3])
    assert_same(paths(results, "S"), paths(run(tmp_path, data=edited(name, base, 2022, 2030, lambda v, t: line[t]))))


@pytest.mark.parametrize(("options", "terms"), [("$DL, $CA", ["lag1.ELEC"]), ("$DL, $GS", [])])
def test_a_cut_does_not_compound_through_own_lags(tmp_path, options, terms):
    equations = {"ELEC": ("ELEC", options, "GDP", *terms), "LAST": ("LAST", "=", "lag1.ELEC")}
    results = run(tmp_path, [["S", "ELEC", "multiply", 2022, 2027, 0.9]], equations=equations)
    base, cut = paths(results), paths(results, "S")
    factors = np.where([2022 <= year <= 2027 for year in YEARS], 0.9, 1)
    np.testing.assert_allclose(cut["ELEC"], base["ELEC"] * factors, rtol=1e-12)
    np.testing.assert_allclose(cut["GEN"], base["GEN"] * factors, rtol=1e-12)
    np.testing.assert_allclose(cut["LAST"][1:], cut["ELEC"][:-1], rtol=1e-12)


def test_a_loop_responds_with_its_multiplier(tmp_path):
    equations = {"ELEC": ("ELEC", "", "Y"), "Y": ("Y", "=", "ELEC + GDP")}
    results = run(tmp_path, [["S", "ELEC", "add", 2025, None, 10]], equations=equations)
    slope = results.equations[1].coef[1]
    gain = (paths(results, "S")["Y"] - paths(results)["Y"])[HISTORY:]
    np.testing.assert_allclose(gain, [0] * 5 + [10 / (1 - slope)] * 6, atol=1e-9)


def test_based_on_equals_the_same_rows_in_one_scenario_in_any_order(tmp_path):
    rows = [["GDP", "grow", 2021, 2024, 0.06], ["ELEC", "multiply", 2023, None, 0.9], ["GDP", "add", 2026, None, 5]]
    results = run(
        tmp_path,
        [
            ["C", *rows[2], None, "b"],
            ["B", *rows[1], None, "A"],
            ["A", *rows[0], None, "Base"],
            *(["All", *row] for row in rows[::-1]),
        ],
    )
    assert list(results.scenarios) == ["C", "B", "A", "All"]
    assert_same(paths(results, "C"), paths(results, "All"))
    assert results.scenarios["C"].loc["2030", "GDP"] == pytest.approx(
        results.simulation.loc["2030", "GDP"] * (1.06 / 1.03) ** 4 + 5
    )


def test_a_row_for_every_period_under_one_name(tmp_path):
    rows = [[None, "PRICE", "set", year, year, year - 2010] for year in YEARS[HISTORY:]]
    results = run(tmp_path, [["Dear"], ["# a note"], ["Dear", *rows[0][1:]], *rows[1:]])
    assert paths(results, "Dear")["PRICE"][HISTORY:].tolist() == list(range(10, 21))
    assert not results.problems


def test_quarters_grow_from_the_same_season_and_a_year_covers_them(tmp_path):
    quarters = [f"{year}Q{quarter}" for year in range(2018, 2024) for quarter in range(1, 5)]
    data = series_rows(quarters, {"X": [10, 20, 30, 15] * 3})
    changes = [HEADER, ["S", "X", "grow", 2022, 2022, 0.1], ["T", "X", "add", "2021Q3", 2021, 1]]
    results = solved(tmp_path, data, [("X", "$TG(0%)")], scenarios=changes)
    np.testing.assert_allclose(paths(results, "S")["X"][12:], [10, 20, 30, 15] + [11, 22, 33, 16.5] * 2)
    np.testing.assert_allclose(paths(results, "T")["X"][12:20], [10, 20, 31, 16, 10, 20, 30, 15])


def test_changing_shares_rescales_the_others(tmp_path):
    changes = [
        ["One", "SUN", "set", 2025, None, 0.6],
        ["Two", "SUN", "set", 2025, None, 0.6],
        ["Two", "COAL", "multiply", 2028, None, 0.5],
        ["Child", "COAL", "multiply", 2028, None, 0.5, None, "One"],
    ]
    results = run(tmp_path, changes, **with_shares())
    base, one, two, child = (paths(results, name) for name in (None, "One", "Two", "Child"))
    for found in (one, two, child):
        np.testing.assert_allclose(found["COAL"] + found["GAS"] + found["SUN"], 1, rtol=1e-12)
        np.testing.assert_allclose(found["SUN"], [*base["SUN"][: at(2025)], *[0.6] * 6], rtol=1e-12)
    np.testing.assert_allclose(one["COAL"] / one["GAS"], base["COAL"] / base["GAS"], rtol=1e-12)
    np.testing.assert_allclose(two["COAL"][-3:], base["COAL"][-3:] / 2, rtol=1e-12)
    np.testing.assert_allclose(child["COAL"][-3:], one["COAL"][-3:] / 2, rtol=1e-12)


def test_a_scenario_that_changes_nothing_is_a_warning(tmp_path):
    changes = [["Same", "GDP", "grow", None, None, 0.03], ["Idle", "UNUSED", "add", None, None, 1], ["Empty"]]
    warnings = messages(run(tmp_path, changes), "warning")
    assert sorted(text.split(":")[0] for text in warnings) == [f"scenarios!{c}" for c in ("A2", "A3", "A4", "B3")]
    assert all("changes nothing" in text for text in warnings)


def test_a_variable_that_a_scenario_turns_negative_is_a_warning(tmp_path):
    (warning,) = messages(run(tmp_path, [["S", "COALSHARE", "add", 2024, None, -0.6]]), "warning")
    assert "COALSHARE in 2024" in warning
