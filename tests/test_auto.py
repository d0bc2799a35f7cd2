"""$AUTO, on series whose true law is known, and on the electricity panel."""

import numpy as np
import pytest

from benchmarks import auto_accuracy
from see_addin.engine.estimation import estimate
from see_addin.numerics.averaging import WITH_DRIVERS, WITHOUT_DRIVERS, History, average
from see_addin.problems import Problems
from tests.office import recalculated
from tests.workbooks import errors_of, make_book, messages, outside, path_of, run_ok, series_rows, sheet_rows, solved

YEARS = list(range(1990, 2031))
N = 31  # history ends in 2020
T = np.arange(len(YEARS))


def walk(seed, mean, sd, size=T.size):
    return np.exp(np.random.default_rng(seed).normal(mean, sd, size).cumsum())


GDP, PRICE = 100 * walk(1, 0.04, 0.03), 10 * walk(2, 0, 0.08)
EXACT = 2 * GDP**0.8
NOISY = EXACT * walk(3, 0.005, 0.015)


def data(y, periods=YEARS, **more):
    return series_rows(periods, {"Y": y, "GDP": GDP, "PRICE": PRICE} | more)


def auto(folder, y, *x, options="$AUTO", left="Y", settings=None, periods=YEARS, **more):
    return solved(folder, data(y, periods, **more), [[left, options, *x]], settings)


def forecasts(results):
    return {member["name"]: np.array(member["forecast"], float) for member in results.equations[0].extra["members"]}


def test_an_exact_law_is_followed_when_the_driver_changes_pace(tmp_path):
    gdp = np.append(GDP[:N], GDP[N - 1] * 1.1 ** np.arange(1, 11))
    results = auto(tmp_path, EXACT[:N], "GDP", GDP=gdp)
    assert path_of(results, "Y") == pytest.approx(2 * gdp**0.8, rel=1e-6)
    assert results.equations[0].coef == pytest.approx([0.8], rel=1e-6)


def test_several_drivers_dummies_and_a_gap(tmp_path):
    truth = EXACT * PRICE**-0.3 * np.exp(-0.1 * (T == N - 1) + 0.2 * (T >= 15))
    y = np.where(T == 8, np.nan, truth)[:N]
    results = auto(tmp_path, y, "GDP", "PRICE", "dum.2020", "dum.2005..")
    assert results.equations[0].coef == pytest.approx([0.8, -0.3, -0.1, 0.2], abs=1e-6)
    assert path_of(results, "Y")[N:] == pytest.approx(truth[N:], rel=1e-5)


def test_no_x_and_a_dummy_in_the_last_year(tmp_path):
    truth = 50 * 1.03**T
    assert path_of(auto(tmp_path, truth[:N]), "Y") == pytest.approx(truth, rel=1e-6)
    dipped = np.where(T == N - 1, 0.8, 1) * truth
    assert path_of(auto(tmp_path, dipped[:N], "dum.2020"), "Y") == pytest.approx(dipped, rel=1e-6)


def test_the_forecast_is_the_weighted_average_of_the_members(tmp_path):
    results = auto(tmp_path, NOISY[:N], "GDP")
    members = results.to_json()["equations"][0]["members"]
    weights = np.array([member["weight"] for member in members])
    assert len(members) == 4 and weights.min() > 0 and weights.sum() == pytest.approx(1)
    logs = np.log([path[N:] for path in forecasts(results).values()])
    assert path_of(results, "Y")[N:] == pytest.approx(np.exp(weights @ logs), rel=1e-10)


def test_members_match_their_formulas(tmp_path):
    members = {member["name"]: member for member in auto(tmp_path, NOISY[:N], "GDP").equations[0].extra["members"]}
    y, x, weights = np.log(NOISY[:N]), np.log(GDP[:N]), 0.9 ** T[:N][::-1]
    dy, dx, later = np.diff(y), np.diff(x), weights[1:]
    assert members["Levels"]["coef"] == pytest.approx([np.polyfit(x, y, 1, w=weights**0.5)[0]], rel=0.005)
    assert members["Growth"]["coef"] == pytest.approx([later * dx @ dy / (later * dx @ dx)], rel=0.02)
    slope = members["Growth and damped trend"]["coef"][0]
    assert slope == pytest.approx(np.polyfit(dx, dy, 1, w=later**0.5)[0], rel=0.08)  # the prior shrinks it a little
    trend = np.average(dy, weights=later)
    assert members["Damped trend"]["damped_trend"] == pytest.approx(trend)
    growth = np.diff(np.log(members["Damped trend"]["forecast"][N:]))
    assert growth == pytest.approx(trend * 0.9 ** np.arange(2, 11))


def test_drivers_that_move_together_get_tame_elasticities(tmp_path):
    twin = GDP * walk(4, 0, 0.0005)
    first, second = auto(tmp_path, NOISY[:N], "GDP", "TWIN", TWIN=twin).equations[0].coef
    assert 0 < first < 1 and 0 < second < 1


def test_assumptions_for_y_move_the_path_and_not_the_estimates(tmp_path):
    plain = path_of(auto(tmp_path, NOISY[:N], "GDP"), "Y")
    results = auto(tmp_path, [*NOISY[:N], *1.2 * plain[N : N + 2]], "GDP", settings={"last actual": 2020})
    assert path_of(results, "Y")[N:] == pytest.approx(1.2 * plain[N:])
    assert results.equations[0].extra["average"]["forecast"][N:] == pytest.approx(1.2 * plain[N:])
    kept = auto(tmp_path, [*NOISY[:N], None, None, None, 1.1 * plain[N + 3]], "GDP", options="$AUTO,$KEEP")
    assert path_of(kept, "Y") == pytest.approx(plain * np.where(T >= N + 3, 1.1, 1))


def test_simulate_from_tracks_history_and_keeps_the_forecast_growth(tmp_path):
    plain = path_of(auto(tmp_path, NOISY[:N], "GDP"), "Y")
    path = path_of(auto(tmp_path, NOISY[:N], "GDP", settings={"simulate from": 1991}), "Y")
    assert path[:N] == pytest.approx(NOISY[:N], rel=0.1) and path[10] != pytest.approx(NOISY[10])
    assert path[N:] / path[N] == pytest.approx(plain[N:] / plain[N])
    assert path[N] == pytest.approx(plain[N], rel=0.02)


def test_scenarios_on_a_driver_and_on_y(tmp_path):
    changes = [["Scenario", "Variable", "Change", "From", "To", "Value"]]
    changes += [["High", "GDP", "multiply", 2025, None, 1.5], ["Cut", "Y", "multiply", 2025, None, 0.9]]
    results = solved(tmp_path, data(NOISY[:N]), [["Y", "$AUTO", "GDP"]], scenarios=changes)
    base, paths, later = path_of(results, "Y"), results.to_json()["scenarios"], np.array(YEARS) >= 2025
    assert paths["High"]["Y"] == pytest.approx(base * 1.5 ** (results.equations[0].coef[0] * later))
    assert paths["Cut"]["Y"] == pytest.approx(base * 0.9**later)
    assert results.equations[0].extra["average"]["forecast"][N:] == pytest.approx(base[N:])


def test_draws_give_the_stated_spread(tmp_path):
    results = auto(tmp_path, NOISY[:N], "GDP", settings={"draws": 20_000})
    band = results.to_json()["bands"]["Y"]
    widths = np.log(np.array(band["p90"][N:]) / band["p10"][N:])
    assert widths == pytest.approx(2 * 1.28155 * np.array(results.equations[0].extra["spread"]), rel=0.03)


def test_bands_hold_about_eight_outcomes_in_ten(tmp_path):
    truths = {f"Y_{seed}": EXACT * walk(seed, 0.005, 0.02) for seed in range(10, 160)}
    rows = series_rows(YEARS, {"GDP": GDP} | {name: truth[:N] for name, truth in truths.items()})
    bands = solved(tmp_path, rows, [[name, "$AUTO", "GDP"] for name in truths], {"draws": 500}).to_json()["bands"]
    inside = np.array([(bands[y]["p10"][N:] < own[N:]) & (own[N:] < bands[y]["p90"][N:]) for y, own in truths.items()])
    assert inside.mean(axis=0) == pytest.approx(0.8, abs=0.1)


def test_in_a_loop(tmp_path):
    other = GDP - 0.2 * EXACT
    rows = [["Y", "$AUTO", "GDP"], ["GDP", "=", "OTHER + 0.2*Y"]]
    results = solved(tmp_path, data(EXACT[:N], GDP=GDP[:N], OTHER=other), rows)
    assert path_of(results, "GDP") == pytest.approx(GDP, rel=1e-6)


@pytest.mark.parametrize(
    "left, x", [("Y/PRICE", "GDP"), ("LN(Y/PRICE)", "GDP"), ("dif.LN(Y/PRICE)", "dif.LN(GDP)")], ids=str
)
def test_y_as_an_expression(tmp_path, left, x):
    truth = EXACT * PRICE
    results = auto(tmp_path, np.where(T == 8, np.nan, truth)[:N], x, left=left)
    assert path_of(results, "Y")[N:] == pytest.approx(truth[N:], rel=1e-6)


def test_negative_values_are_taken_in_levels(tmp_path):
    truth = 0.5 * GDP - 3 * PRICE - 50
    assert truth[:N].min() < 0 < truth[:N].max()
    results = auto(tmp_path, truth[:N], "GDP", "PRICE")
    assert path_of(results, "Y") == pytest.approx(truth, abs=1e-4)
    assert "nothing is in logs" in results.equations[0].check


def test_a_driver_with_negative_values_stays_unlogged(tmp_path):
    gap = np.log(PRICE / PRICE.mean())
    truth = EXACT * np.exp(0.4 * gap)
    assert path_of(auto(tmp_path, truth[:N], "GDP", "GAP", GAP=gap), "Y") == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize("y", [np.maximum(28.0 - T[:N], 0), np.zeros(N)])
def test_what_has_ended_at_zero_does_not_turn_negative(tmp_path, y):
    assert path_of(auto(tmp_path, y), "Y")[N:] == pytest.approx(0)


@pytest.mark.parametrize("seasons", [4, 12])
def test_seasons(tmp_path, seasons):
    t = np.arange(2, 10 * seasons)  # from the middle of a year
    label = "{}Q{}" if seasons == 4 else "{}-{:02}"
    periods = [label.format(2010 + n // seasons, n % seasons + 1) for n in t]
    gdp, pattern, n = walk(5, 0.01, 0.01, len(t)), 1 + 0.3 * np.sin(t * 2 * np.pi / seasons + 1), 7 * seasons + 1
    for truth, x in [(gdp**0.7 * pattern, ["GDP"]), (1.01**t * pattern, [])]:
        results = solved(tmp_path, series_rows(periods, {"Y": truth[:n], "GDP": gdp}), [["Y", "$AUTO", *x]])
        assert path_of(results, "Y") == pytest.approx(truth, rel=1e-5)


def test_noise_in_the_last_month_is_not_carried_forward(tmp_path):
    periods = [f"{2010 + n // 12}-{n % 12 + 1:02}" for n in range(132)]
    y = 100 + np.random.default_rng(6).normal(0, 4, 120)
    y[-1] = 112
    results = solved(tmp_path, series_rows(periods, {"Y": y}), [["Y", "$AUTO"]])
    assert path_of(results, "Y")[120:].mean() == pytest.approx(100, abs=4)


def test_a_short_history_drops_members_and_says_so(tmp_path):
    results = auto(tmp_path, np.where(T < N - 3, np.nan, NOISY)[:N], "GDP")
    assert list(forecasts(results)) == ["Levels", "Growth", "Damped trend"]
    assert "Too few observations for the member Growth and damped trend" in results.equations[0].check


def test_own_lags_and_trends_are_left_out(tmp_path):
    results = auto(tmp_path, NOISY[:N], "GDP", "lag1.Y", "TREND")
    assert "Left out lag1.Y and TREND" in results.equations[0].check
    assert path_of(results, "Y") == pytest.approx(path_of(auto(tmp_path, NOISY[:N], "GDP"), "Y"))


def test_sample_fix_and_expect(tmp_path):
    broken = np.where(T < 10, 0, EXACT * PRICE**0.3 * np.where(T > 25, 2, 1))
    options = "$AUTO $SAMPLE(2000..2015) $FIX(X2=0.3) $EXPECT(X2-)"
    results = auto(tmp_path, broken[:N], "GDP", "PRICE", options=options)
    assert path_of(results, "Y") == pytest.approx(broken, rel=1e-5)
    assert results.equations[0].sample == "2000..2015" and "Wrong sign: PRICE" in results.equations[0].check


def test_try_reports_its_own_forecast(tmp_path):
    results = solved(tmp_path, data(EXACT[:N]), [["Y", "$AUTO $TRY", "GDP"], ["Y", "$HOLD"]])
    assert path_of(results, "Y")[N:] == pytest.approx(EXACT[N - 1])
    assert results.equations[0].extra["average"]["forecast"][N:] == pytest.approx(EXACT[N:], rel=1e-6)


def test_a_restricted_fit_sees_nothing_later(tmp_path):
    def restricted(y):
        model = auto(tmp_path, y, "GDP").analysis.estimation.model
        return estimate(model, Problems()).equations[0].spec.restricted(T < 20).fit()

    fit, other = restricted(NOISY[:N]), restricted(np.where(T < 20, NOISY, -5)[:N])
    assert fit.equation == other.equation == auto(tmp_path, NOISY[:20], "GDP").equations[0].equation
    assert fit.fitted[1:N] == pytest.approx(NOISY[1:N], rel=0.06)


@pytest.mark.parametrize(
    "y, x, message",
    [
        (NOISY[:2], ["GDP"], "model!B4: There are too few observations of Y for $AUTO: 2 (1990..1991)"),
        (NOISY[:3], ["GDP", "PRICE"], "model!B4: There are too few observations"),
        (NOISY[:N], ["Y"], "model!D4: Y is Y itself"),
        (NOISY[:N], ["GDP", "dum.2025.."], "model!E4: dum.2025.. lies outside the sample"),
        (NOISY[:N], ["GDP/GDP"], "model!D4: GDP/GDP never varies"),
    ],
)
def test_errors(tmp_path, y, x, message):
    assert message in errors_of(tmp_path, data(y), [["Y", "$AUTO", *x]])[0]


def test_a_take_off_is_warned_of(tmp_path):
    assert "grown by 50% a year" in messages(auto(tmp_path, 1.5 ** T[:N]), "warning")[0]


def test_live_formulas_recalculate_and_answer_to_an_edit(tmp_path):
    def double_gdp(book):
        book["data"].cell(5, 3 + len(YEARS)).value *= 2

    y = NOISY * np.exp(np.random.default_rng(7).normal(0, 0.03, len(YEARS)))
    path = make_book(tmp_path, data(y[:N]), [["Y", "$AUTO", "GDP"]])
    results = run_ok(path)
    stored, elasticity = path_of(results, "Y"), results.equations[0].coef[0]
    same, edited = (sheet_rows(copy, "simulation")[3][3:][: len(T)] for copy in recalculated(path, None, double_gdp))
    assert same == pytest.approx(stored, rel=1e-10)
    assert edited[-1] == pytest.approx(stored[-1] * 2**elasticity)
    labels = [row[0] for row in sheet_rows(path, "see.estimates")]
    assert labels.count("Growth and damped trend") == 3 and "Members' forecasts of Y" in labels


@pytest.mark.parametrize("members", [WITH_DRIVERS, WITHOUT_DRIVERS])
def test_past_errors_are_those_of_forecasts_that_knew_no_more(members):
    y, x = np.log(NOISY), np.log(GDP)[:, None][:, : int(members is WITH_DRIVERS)]

    def until(n):
        return average(History(y[:n], x[:n], np.zeros(x.shape[1], bool), T[:n], 0 * T[:n], 1, 1), members, 3)

    errors = []
    for n in range(5 + x.shape[1], N - 1):
        own = until(n).combined
        step = (x[n + 1] - x[n - 1]) @ own.slopes + 2 * own.steady + (0.9 + 0.81) * own.damped
        errors.append(y[n + 1] - (y[n - 1] - own.passing + step))
    assert until(N).errors[-1, 1] == pytest.approx(np.sqrt(np.mean(np.square(errors))))


def test_the_electricity_panel():
    outside("energy/panel_electricity.csv")
    both = auto_accuracy.tests(auto_accuracy.ROOT.parent / "shared")[:2]
    rival = np.mean([auto_accuracy.measure(test, "$DL,$CA")[1] for test in both])
    error, inside, _ = np.mean([auto_accuracy.measure(test, "$AUTO", 300)[1:] for test in both], axis=0)
    assert error < 0.85 * rival and 0.7 <= inside <= 0.9
