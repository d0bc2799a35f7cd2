"""Where equations take over, and what they give."""

import random

import numpy as np
import pytest
from pytest import approx

from tests.workbooks import DATA, errors_of, messages, path_of, read_csv, series_rows, solved

YEARS = list(range(2001, 2026))
RNG = np.random.default_rng(5)
GDP = 100 * np.cumprod(1.03 + RNG.normal(0, 0.02, 25))
ELEC = (0.4 * GDP**1.1 * np.exp(RNG.normal(0, 0.02, 25)))[:20]


def data(**more):
    return series_rows(YEARS, {"GDP": GDP, "ELEC": ELEC} | more)


def last(results, name):
    return path_of(results, name)[-1]


@pytest.mark.parametrize("option", ["$CA", "$CA(level)"])
def test_constant_adjustment_with_a_lag(tmp_path, option):
    results = solved(tmp_path, data(), [("ELEC", f"$DL {option} $SAMPLE(..2015)", "GDP", "lag1.ELEC")])
    y, x = list(np.log(ELEC)), np.log(GDP)
    a, b, c = np.linalg.lstsq(np.c_[np.ones(14), x[1:15], y[:14]], y[1:15])[0]
    shift = (y[19] - a - b * x[19] - c * y[18]) * (1 - c if "level" in option else 1)
    unshifted = list(y)
    for t in range(20, 25):
        y.append(a + shift + b * x[t] + c * y[-1])
        unshifted.append(a + b * x[t] + c * unshifted[-1])
    assert path_of(results, "ELEC") == approx(np.exp(y))
    assert results.equations[0].coef == approx([a, b, c])
    assert f"moves 2025 by {np.exp(y[-1] - unshifted[-1]) - 1:+.1%}" in results.equations[0].check


def test_constant_adjustment_passes_over_a_dummy(tmp_path):
    results = solved(tmp_path, data(), [("ELEC", "$CA", "GDP", "dum.2020")])
    slope = np.polyfit(GDP[:19], ELEC[:19], 1)[0]
    assert last(results, "ELEC") == approx(ELEC[18] + slope * (GDP[-1] - GDP[18]))


@pytest.mark.parametrize("options", ["$GS", "$GS $CA"])
def test_ar1_forecasts_carry_the_residual(tmp_path, options):
    results = solved(tmp_path, data(), [("ELEC", options, "GDP")])
    (a, b), rho = results.equations[0].coef, 1 if "CA" in options else results.equations[0].stats["rho"]
    assert path_of(results, "ELEC")[20:] == approx(
        a + b * GDP[20:] + (ELEC[19] - a - b * GDP[19]) * rho ** np.arange(1, 6)
    )


@pytest.mark.parametrize(
    ("y", "forward"),
    [
        ("dif.LN(ELEC)", lambda e: np.diff(np.log(e))),
        ("grw.ELEC", lambda e: 100 * (e[1:] / e[:-1] - 1)),
        ("dif.(ELEC/GDP)", lambda e: np.diff(e / GDP[: len(e)])),
        ("SQRT(ELEC)*2-1", lambda e: np.sqrt(e) * 2 - 1),
        ("1/(5-LOG10(ELEC))", lambda e: 1 / (5 - np.log10(e))),
        ("-(EXP(ELEC/100)^2)", lambda e: -(np.exp(e / 100) ** 2)),
    ],
)
def test_y_as_an_expression(tmp_path, y, forward):
    past = forward(ELEC)
    line = np.polyfit(GDP[20 - len(past) : 20], past, 1)
    assert forward(path_of(solved(tmp_path, data(), [(y, "", "GDP")]), "ELEC"))[-5:] == approx(
        np.polyval(line, GDP[20:])
    )


def test_extensions(tmp_path):
    typed = [None] * 17 + [8, None, 10, None, None, 16]
    rows = data(A=ELEC, B=ELEC, C=typed, D=[*ELEC, 7, 9], E=[*ELEC, None, 50])
    model = [
        ("ELEC", "", "GDP"),
        ("A", "$TG"),
        ("B", "$TG(-3%)"),
        ("C", "$IP"),
        ("D", "$HOLD"),
        ("E", "$TG(10%) $KEEP"),
    ]
    results = solved(tmp_path, rows, model)
    assert last(results, "A") == approx(ELEC[-1] * (ELEC[-1] / ELEC[0]) ** (5 / 19))
    assert last(results, "B") == approx(ELEC[-1] * 0.97**5)
    assert path_of(results, "C")[16:] == approx([np.nan, 8, 9, 10, 12, 14, 16, 16, 16], nan_ok=True)
    assert list(path_of(results, "D")[20:]) == [7, 9, 9, 9, 9]
    assert path_of(results, "E")[20:] == approx([ELEC[-1] * 1.1, 50, 55, 60.5, 66.55])


def test_history_identity_beside_a_forecast(tmp_path):
    generation = ELEC / np.linspace(0.8, 0.9, 20)
    model = [("GEN", "=", "ELEC/(1-LOSS)"), ("LOSS", "$HOLD"), ("LOSS", "$HIST", "1-ELEC/GEN"), ("ELEC", "$DL", "GDP")]
    results = solved(tmp_path, data(GEN=generation), model)
    assert path_of(results, "LOSS") == approx([*np.linspace(0.2, 0.1, 20), *[0.1] * 5])
    assert last(results, "GEN") == approx(last(results, "ELEC") / 0.9)
    assert not results.problems


def test_identities_fill_history_from_actuals_only(tmp_path):
    model = [("ELEC", "", "PC"), ("PC", "=", "GDP/POP"), ("POP", "$TG(1%)")]
    results = solved(tmp_path, data(POP=np.linspace(10, 12, 17)), model)
    line = np.polyfit(GDP[:17] / np.linspace(10, 12, 17), ELEC[:17], 1)
    assert results.equations[0].coef == approx(line[::-1])
    assert path_of(results, "ELEC")[:20] == approx(ELEC)
    assert last(results, "ELEC") == approx(np.polyval(line, GDP[-1] / (12 * 1.01**8)))


def test_a_regression_on_a_series_that_only_an_identity_makes(tmp_path):
    results = solved(tmp_path, data(), [("INT", "$HIST", "ELEC/GDP"), ("INT", "$TL"), ("ELEC", "=", "INT*GDP")])
    assert results.last_actual == "2020"
    assert last(results, "ELEC") == approx(np.polyval(np.polyfit(range(20), ELEC / GDP[:20], 1), 24) * GDP[-1])


def test_assumptions_are_never_estimated_on(tmp_path):
    results = solved(tmp_path, data(), [("ELEC", "", "GDP")], {"last actual": 2015})
    assert results.equations[0].coef == approx(np.polyfit(GDP[:15], ELEC[:15], 1)[::-1])
    assert path_of(results, "ELEC")[:20] == approx(ELEC)


def test_series_that_end_apart_and_a_rival(tmp_path):
    model = [("GAS", "", "ELEC"), ("ELEC", "", "GDP"), ("ELEC", "$TL $TRY")]
    results = solved(tmp_path, data(ELEC=ELEC[:17], GAS=GDP[:20] ** 0.5), model)
    elec = np.r_[ELEC[:17], np.polyval(np.polyfit(GDP[:17], ELEC[:17], 1), GDP[17:])]
    assert path_of(results, "ELEC") == approx(elec)
    assert path_of(results, "GAS")[20:] == approx(np.polyval(np.polyfit(ELEC[:17], GDP[:17] ** 0.5, 1), elec[20:]))


LOOPS = {
    "explosive for plain iteration": ([("A", "=", "100 - 3*B"), ("B", "=", "2*A + GDP")], lambda g: (100 - 3 * g) / 7),
    "slow for plain iteration": ([("A", "=", "0.9999*B + GDP"), ("B", "=", "A")], lambda g: g / 0.0001),
    "on itself": ([("A", "=", "SQRT(A*GDP)")], lambda g: g),
    "huge": ([("A", "=", "1E15*GDP + B/2"), ("B", "=", "A/2")], lambda g: 1e15 * g / 0.75),
    "tiny": ([("A", "=", "1E-15*GDP + B/2"), ("B", "=", "A/2")], lambda g: 1e-15 * g / 0.75),
    "supply and demand": ([("A", "=", "GDP*B^-1.5"), ("B", "=", "A^2")], lambda g: g**0.25),
    "with a kink": ([("A", "=", "MIN(B + 1, GDP)"), ("B", "=", "A")], lambda g: g),
    "with steps": ([("A", "=", "CEILING(GDP + B/10, 50)"), ("B", "=", "A")], lambda g: np.ceil(g / 45) * 50),
    "undefined at 1": ([("A", "=", "5000 + LN(B - 4000)*0"), ("B", "=", "A")], lambda g: 5000),
    "zero": ([("A", "=", "B/3 + GDP*0.1 - GDP/10"), ("B", "=", "A")], lambda g: 0),
}


@pytest.mark.parametrize("case", LOOPS)
def test_loops(tmp_path, case):
    model, solution = LOOPS[case]
    results = solved(tmp_path, data(), [("ELEC", "", "GDP"), *model])
    assert path_of(results, "A")[20:] == approx(solution(GDP[20:]), rel=1e-9, abs=1e-12 * (case == "zero"))


@pytest.mark.parametrize("seed", range(4))
def test_a_random_system_in_any_order(tmp_path, seed):
    rng, size = np.random.default_rng(seed), 60
    now = rng.normal(0, 0.5, (size, size)).round(3) * (rng.random((size, size)) < 0.05)
    before = rng.normal(0, 0.1, (size, size)).round(3) * (rng.random((size, size)) < 0.03)
    model = [("ELEC", "", "GDP")]
    for i in range(size):
        terms = [f"{now[i, j]}*V_{j}" for j in np.flatnonzero(now[i])] + [
            f"{before[i, j]}*lag1.V_{j}" for j in np.flatnonzero(before[i])
        ]
        model.append((f"V_{i}", "=", "+".join(["ELEC", *terms])))
    random.Random(seed).shuffle(model)
    results = solved(tmp_path, data(**{f"V_{i}": [None] * 19 + [1] for i in range(size)}), model)
    state = np.ones(size)
    for elec in path_of(results, "ELEC")[20:]:
        state = np.linalg.solve(np.eye(size) - now, elec + before @ state)
    assert [last(results, f"V_{i}") for i in range(size)] == approx(state, rel=1e-9)


def test_a_loop_with_no_data_fills_history(tmp_path):
    model = [("ELEC", "", "GDP"), ("GEN", "=", "ELEC + LOST"), ("LOST", "=", "0.2*GEN")]
    results = solved(tmp_path, data(), model)
    assert path_of(results, "GEN") == approx(path_of(results, "ELEC") / 0.8)


@pytest.mark.parametrize("formula", ["B + 1", "B", "B + 1/B", "B^2 + GDP", "IF(B > 1, 0, 2)"])
def test_a_loop_without_one_solution_is_an_error(tmp_path, formula):
    (error,) = errors_of(
        tmp_path, data(A=ELEC), [("ELEC", "", "GDP"), ("A", "=", formula), ("B", "=", "A"), ("C", "=", "A*2")]
    )
    assert error.startswith("model!B5: In 2021, the loop of A and B does not converge")


def test_a_deep_chain_and_a_long_sum(tmp_path):
    model = [(f"V_{n + 1}", "=", f"V_{n} + 1") for n in range(1500)] + [("V_0", "=", "ELEC"), ("ELEC", "$HOLD")]
    model.append(("ALL", "=", "-".join(f"V_{n}" for n in range(1500))))
    results = solved(tmp_path, data(), model[::-1])
    assert last(results, "V_1500") == approx(ELEC[-1] + 1500)
    assert last(results, "ALL") == approx(-1498 * ELEC[-1] - 1499 * 750)


def test_months_grow_from_the_same_month_and_take_seasons(tmp_path):
    table = read_csv(DATA / "us_generation_monthly.csv")
    past = np.array(table["generation_billion_kwh"])
    periods = table["period"] + [f"2013-{month:02}" for month in range(7, 13)]
    model = [("A", "$TG(2%)"), ("B", "$SAMPLE(2000..2012)", "TIME", "dum.M7", "dum.Q1", "lag12.B")]
    results = solved(tmp_path, series_rows(periods, {"A": past, "B": past}), model)
    assert path_of(results, "A")[-6:] == approx(past[-12:-6] * 1.02)
    t = np.arange(len(periods))
    x = np.c_[t * 0 + 1, 1973 + t // 12, t % 12 == 6, t % 12 < 3, np.r_[np.zeros(12), past[:-6]]]
    coef = np.linalg.lstsq(x[324:480], past[324:480])[0]
    assert path_of(results, "B")[-6:] == approx(x[-6:] @ coef)


def test_days(tmp_path):
    days = [str(day) for day in np.arange("2023-12-20", "2024-03-05", dtype="datetime64[D]")]
    load = 50 + RNG.normal(0, 1, 60)
    results = solved(
        tmp_path, series_rows(days, {"L": load, "G": load}), [("L", "", "dum.2024-01-01", "dum.M2"), ("G", "$TG(5%)")]
    )
    assert results.periods == days
    assert last(results, "G") == approx(load[-1] * 1.05 ** (16 / 365.25))
    assert path_of(results, "L")[[60, -1]] == approx([load[43:].mean(), np.delete(load[:43], 12).mean()])


def test_a_driver_may_be_blank_in_a_branch_not_taken(tmp_path):
    results = solved(
        tmp_path, data(NEW=[None] * 23 + [4, 5]), [("ELEC", "$HOLD"), ("A", "=", "IF(dum.2024.., NEW, 0)")]
    )
    assert list(path_of(results, "A")[21:]) == [0, 0, 4, 5]


WARNINGS = {
    "leaves out 2005..2006": (
        {"ELEC": np.where(np.isin(YEARS[:20], [2005, 2006]), np.nan, ELEC)},
        [("ELEC", "", "GDP")],
    ),
    "explosive": ({"A": 1.2 ** np.arange(20) + RNG.normal(0, 0.01, 20)}, [("A", "", "lag1.A")]),
    "moves 2025 by +": ({"ELEC": [*ELEC[:19], ELEC[19] * 1.5]}, [("ELEC", "$DL $CA", "GDP")]),
    "starts with a jump": ({"GDP": np.r_[GDP[:20], GDP[20:] * 1.5]}, [("ELEC", "$DL", "GDP")]),
    "turns negative in 2023": ({"A": 21.5 - np.arange(20) + RNG.normal(0, 0.01, 20)}, [("A", "$TL")]),
    "disagrees with its data in 2020": ({"A": [*ELEC[:19] * 2, 3]}, [("ELEC", "", "GDP"), ("A", "=", "2*ELEC")]),
    "thousandfold": ({"A": [*ELEC[:10], *ELEC[10:] * 1000]}, [("A", "$HOLD")]),
}


@pytest.mark.parametrize("expected", WARNINGS)
def test_warnings(tmp_path, expected):
    series, model = WARNINGS[expected]
    assert any(expected in warning for warning in messages(solved(tmp_path, data(**series), model), "warning"))


def test_a_sound_model_gets_no_warning(tmp_path):
    model = [("ELEC", "$DL $CA", "GDP", "lag1.ELEC"), ("GEN", "=", "ELEC/0.9"), ("NET", "=", "dif.dif.GEN")]
    assert not solved(tmp_path, data(GEN=(ELEC / 0.9).round(1)), model).problems


def test_wrong_sign_and_few_degrees_of_freedom(tmp_path):
    check = solved(tmp_path, data(), [("ELEC", "$EXPECT(GDP-) $SAMPLE(2016..)", "GDP")]).equations[0].check
    assert "Wrong sign: GDP" in check and "Only 3 degrees of freedom" in check
