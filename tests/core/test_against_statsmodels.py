"""The other options on seeded random models, and properties that any fit must have."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import statsmodels.api as sm
from pytest import approx
from statsmodels.sandbox.regression.gmm import IV2SLS

import see_addin
from see_addin.numerics.student import p_value
from tests.workbooks import case_rows, path_of, series_rows, sheet_rows, solved

YEARS = list(range(1981, 2031))
N = 40


@pytest.fixture(params=range(3))
def data(request):
    rng = np.random.default_rng(request.param)
    a, b, z = np.exp(rng.normal(1, 0.4, (3, len(YEARS))))
    y = 2 + a + 0.5 * b + z / 3 + rng.normal(0, 0.3, len(YEARS)) * a / 3
    y[N:] = np.nan
    columns = {"Y": y, "A": a, "B": b, "Z": z, "W": rng.integers(1, 5, len(YEARS)), "ID": np.arange(len(YEARS)) % 7}
    return pd.DataFrame(columns | {"JOB": rng.choice(["farm", "shop", "mine"], len(YEARS))})


def over_time(tmp_path, data, *equation):
    return solved(tmp_path, series_rows(YEARS, data.drop(columns="JOB").to_dict("list")), [equation])


def over_cases(tmp_path, data, *equation):
    return solved(tmp_path, case_rows(data.to_dict("list")), [equation])


def ols(y, *x, constant=True, **options):
    x = np.column_stack([np.ones(len(y))] * constant + list(x))
    return sm.OLS(np.asarray(y), x, missing="drop").fit(**options), x


def assert_same(fit, peer):
    assert fit.coef == approx(peer.params, rel=1e-9) and fit.se == approx(peer.bse, rel=1e-9)
    expected = {"n": peer.nobs, "r2": peer.rsquared, "adj_r2": peer.rsquared_adj, "rss": peer.ssr, "f": peer.fvalue}
    assert {key: fit.stats[key] for key in expected} == approx(expected, rel=1e-8)


def test_no_constant(tmp_path, data):
    results, (peer, x) = over_time(tmp_path, data, "Y", "$NC", "A", "B"), ols(data.Y, data.A, data.B, constant=False)
    assert_same(results.equations[0], peer)
    assert path_of(results, "Y")[N:] == approx(peer.predict(x[N:]))


@pytest.mark.parametrize(
    ("options", "forward", "back"),
    [
        ("$SL", np.log, np.exp),
        ("$LT(30)", lambda y: np.log(y / (30 - y)), lambda z: 30 / (1 + np.exp(-z))),
    ],
)
def test_scales(tmp_path, data, options, forward, back):
    results, (peer, x) = over_time(tmp_path, data, "Y", options, "A", "B"), ols(forward(data.Y), data.A, data.B)
    assert_same(results.equations[0], peer)
    assert path_of(results, "Y")[N:] == approx(back(peer.predict(x[N:])))


def test_double_log_leaves_dummies_trends_and_logs(tmp_path, data):
    years = np.array(YEARS)
    data["FLAG"] = data.W % 2
    results = over_time(tmp_path, data, "Y", "$DL", "A", "LN(B)", "FLAG", "dum.1990..1992", "TIME", "TREND^2")
    dummy, trend = (years >= 1990) & (years <= 1992), years - 1980.0
    peer, x = ols(np.log(data.Y), np.log(data.A), np.log(data.B), data.FLAG, dummy, years, trend**2)
    assert results.equations[0].coef == approx(peer.params, rel=1e-6)
    assert path_of(results, "Y")[N:] == approx(np.exp(peer.predict(x[N:])))


def test_trend_line(tmp_path, data):
    results, (peer, x) = over_time(tmp_path, data, "Y", "$TL"), ols(data.Y, np.arange(1, len(YEARS) + 1))
    assert_same(results.equations[0], peer)
    assert path_of(results, "Y")[N:] == approx(peer.predict(x[N:]))


def test_sample_and_where(tmp_path, data):
    fit = over_time(tmp_path, data, "Y", "$SAMPLE(1985..2000, 2005..) $WHERE(W>1)", "A").equations[0]
    years = np.array(YEARS)
    kept = data[((years >= 1985) & (years <= 2000) | (years >= 2005)) & (data.W > 1)].dropna()
    peer, _ = ols(kept.Y, kept.A)
    assert_same(fit, peer)
    adjacent, e = np.diff(kept.index) == 1, peer.resid
    assert fit.stats["dw"] == approx((np.diff(e)[adjacent] ** 2).sum() / (e @ e))


def test_fixed_coefficient(tmp_path, data):
    results = over_time(tmp_path, data, "Y", "$FIX(X2=-0.2)", "A", "B", "Z")
    fit, (peer, x) = results.equations[0], ols(data.Y + 0.2 * data.B, data.A, data.Z)
    assert fit.coef == approx([*peer.params[:2], -0.2, peer.params[2]])
    assert fit.se == approx([*peer.bse[:2], None, peer.bse[2]])
    assert fit.stats["df"] == peer.df_resid and fit.stats["f"] == approx(peer.fvalue)
    assert path_of(results, "Y")[N:] == approx(peer.predict(x[N:]) - 0.2 * data.B[N:].to_numpy())


def test_newey_west(tmp_path, data):
    peer, _ = ols(data.Y, data.A, data.B, cov_type="HAC", cov_kwds={"maxlags": 3, "use_correction": True})
    assert_same(over_time(tmp_path, data, "Y", "$ROBUST", "A", "B").equations[0], peer)


def test_hc1(tmp_path, data):
    assert_same(
        over_cases(tmp_path, data, "Y", "$ROBUST", "A", "B").equations[0],
        ols(data.Y, data.A, data.B, cov_type="HC1")[0],
    )


def test_clusters_and_their_p_values(tmp_path, data):
    results = over_cases(tmp_path, data, "Y", "$CLUSTER(ID)", "A", "B")
    peer, _ = ols(data.Y, data.A, data.B, cov_type="cluster", cov_kwds={"groups": data.ID[:N]}, use_t=True)
    assert_same(results.equations[0], peer)
    rows = {row[0]: row for row in sheet_rows(results.path, "see.estimates")[::-1]}
    assert [rows[term][4] for term in ("const", "A", "B")] == approx(peer.pvalues)
    assert rows["A"][5] == approx(peer.params[1] * data.A[:N].mean() / data.Y.mean())


@pytest.mark.parametrize("errors", ["", "$ROBUST", "$CLUSTER(ID)"])
def test_weights_equal_repeated_cases(tmp_path, data, errors):
    long = data[:N].loc[data.index[:N].repeat(data.W[:N])]
    options = {"": {}, "$ROBUST": {"cov_type": "HC1"}}.get(
        errors, {"cov_type": "cluster", "cov_kwds": {"groups": long.ID}}
    )
    peer, _ = ols(long.Y, long.A, long.B, **options)
    assert_same(over_cases(tmp_path, data, "Y", f"$WEIGHT(W) {errors}", "A", "B").equations[0], peer)


def test_instruments_are_logged_like_terms(tmp_path, data):
    data["C"] = data.A * data.Z**0.3
    fit = over_time(tmp_path, data, "Y", "$DL $IV(C, Z, X2)", "A", "B").equations[0]
    logs = np.log(data[:N][["Y", "A", "B", "C", "Z"]])
    peer = IV2SLS(logs.Y, sm.add_constant(logs[["A", "B"]]), sm.add_constant(logs[["C", "Z", "B"]])).fit()
    assert fit.coef == approx(list(peer.params)) and fit.se == approx(list(peer.bse))


@pytest.mark.parametrize("term", ["JOB", "cat.JOB", 'cat.JOB("Mine")'])
def test_labels_become_dummies(tmp_path, data, term):
    levels = [level for level in data.JOB.unique() if level != ("mine" if "(" in term else data.JOB[0])]
    results, (peer, x) = (
        over_cases(tmp_path, data, "Y", "", "A", term),
        ols(data.Y, data.A, *(v == data.JOB for v in levels)),
    )
    assert_same(results.equations[0], peer)
    assert results.equations[0].terms[2:] == [f"{term.split('(')[0]}[{level}]" for level in levels]
    assert path_of(results, "Y")[N:] == approx(peer.predict(x[N:]))


def test_numbered_categories_and_a_survey_sheet(tmp_path, data):
    series = series_rows(YEARS, {"G": [1.0, 2.0, 3.0]})
    model = [
        ("G", "$HOLD"),
        ("RICH", "= $DATA(survey)", 'AND(A>2, JOB<>"farm")'),
        ("Y", "$DATA(Survey)", "cat.W", "RICH"),
    ]
    results = solved(tmp_path, series, model, survey=case_rows(data.to_dict("list")))
    peer, x = ols(data.Y, data.W == 2, data.W == 3, data.W == 4, (data.A > 2) & (data.JOB != "farm"))
    assert_same(results.equations[2], peer)
    header, *rows = sheet_rows(results.path, "see.cases.survey")
    assert [row[header.index("Y predicted")] for row in rows] == approx(peer.predict(x))


@pytest.mark.parametrize("options", ["", "$GS", "$ROBUST", "$CA"])
def test_units_change_nothing(data, options):
    data = data.drop(columns="JOB").set_axis(YEARS)
    plain = see_addin.fit(data, "Y", options, ["A", "B", "lag1.Y"])
    scaled = see_addin.fit(data.assign(Y=data.Y * 1e9, A=data.A * 1e-7), "Y", options, ["A", "B", "lag1.Y"])
    assert scaled.coef == approx(np.multiply(plain.coef, [1e9, 1e16, 1e9, 1]), rel=1e-7)
    assert list(scaled.table().t) == approx(list(plain.table().t), rel=1e-7)
    assert [scaled.stats[key] for key in ("r2", "dw", "f")] == approx([plain.stats[key] for key in ("r2", "dw", "f")])


def test_order_of_cases_changes_nothing(data):
    fits = [
        see_addin.fit(frame, "Y", "$CLUSTER(JOB) $WEIGHT(W)", ["A", "B"])
        for frame in (data, data.sample(frac=1, random_state=1))
    ]
    assert fits[0].coef == approx(fits[1].coef, rel=1e-12) and fits[0].se == approx(fits[1].se, rel=1e-10)


def test_fit_raises_with_the_cause(data):
    with pytest.raises(see_addin.SeeError, match="JBO is not on the data sheet. Did you mean JOB"):
        see_addin.fit(data, "Y", "", ["JBO"])


@pytest.mark.parametrize("df", [1, 2, 3, 7.5, 30, 1000, 1e6])
def test_p_values(df):
    values = [0, 1e-200, 1e-8, 0.3, -1, 1.7, 1.96, 2.5, 8, -35, 1e4, np.inf, np.nan]
    expected = 2 * scipy.stats.t.sf(np.abs(values), df)
    assert [p_value(t, df) for t in values] == approx(expected, rel=1e-8, abs=1e-300, nan_ok=True)
