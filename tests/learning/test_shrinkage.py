import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, Lasso

import see_addin
from see_addin.numerics.learning import elastic_net, folds
from see_addin.problems import SeeError
from tests.learning.samples import DATA, diabetes, economy, rows_of, survey
from tests.workbooks import make_book, path_of, series_rows, sheet_rows, solved

STORED = {
    name: entry["coef_original_units"] for name, entry in json.loads((DATA / "diabetes.json").read_text()).items()
}
CROSS_VALIDATED = STORED.pop("lasso_cv10")


def standardised(frame):
    return ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy()


@pytest.mark.parametrize("name", STORED)
def test_coefficients_match_scikit_learn_and_glmnet(name):
    frame, x = diabetes()
    code, penalty = name.split("_")[-2:]
    fit = see_addin.fit(frame, "target", f"${code}({float(penalty) / (len(frame) if code == 'ridge' else 1)})", x)
    assert fit.coef == pytest.approx(list(STORED[name].values()), abs=1e-6)
    assert fit.extra["dropped"] == [term for term, value in STORED[name].items() if value == 0]
    assert set(fit.se) == {None}


@pytest.mark.parametrize("code", ["LASSO", "RIDGE", "ENET"])
def test_no_penalty_is_least_squares_and_a_large_one_leaves_the_mean(code):
    frame, x = diabetes()
    exact = np.linalg.lstsq(np.column_stack([np.ones(len(frame)), frame[x]]), frame.target)[0]
    assert see_addin.fit(frame, "target", f"${code}(0)", x).coef == pytest.approx(exact)
    assert see_addin.fit(frame, "target", f"${code}(1e-10)", x).coef == pytest.approx(exact, rel=1e-6)
    assert see_addin.fit(frame, "target", f"${code}(1e13)", x).coef == pytest.approx(
        [frame.target.mean()] + [0] * 10, abs=1e-8
    )


@pytest.mark.parametrize("kind", [elastic_net.ElasticNet, elastic_net.LogitNet])
@pytest.mark.parametrize("mix", [1, 0.3, 0])
@pytest.mark.parametrize("shape", [(12, 60), (40, 10), (200, 40)])
def test_every_point_of_a_path_meets_the_conditions_for_a_minimum(kind, mix, shape):
    """With trending terms, a repeated one, a sum of two, a constant one, weights and an offset."""
    random, n = np.random.default_rng(shape[0]), shape[0]
    x = np.cumsum(random.normal(1, 0.3, shape), axis=0) * 10.0 ** random.integers(-6, 9, shape[1])
    x[:, 1], x[:, 2], x[:, 5] = x[:, 0], 0.1, x[:, 3] / x[:, 3].std() + x[:, 4] / x[:, 4].std()
    y = x[:, 0] / x[:, 0].std() + random.normal(size=n)
    y = y if kind is elastic_net.ElasticNet else (y > np.median(y)) * 1.0
    weights, offset = random.integers(1, 4, n) * 1.0, random.normal(0, 0.1, n)
    net = kind(x, y, weights, offset, mix)
    spread = np.sqrt(np.cov(x.T, aweights=weights, ddof=0).diagonal())
    spread[2] = 1
    for penalty, coef in zip(net.grid(1e-5), net.in_units(net.path(net.grid(1e-5)))):
        index = coef[0] + x @ coef[1:] + offset
        errors = (y - (index if kind is elastic_net.ElasticNet else 1 / (1 + np.exp(-index)))) * weights / weights.sum()
        pull = errors @ x / spread - penalty * (1 - mix) * coef[1:] * spread
        allowed = np.where(
            coef[1:] == 0, np.clip(pull, -penalty * mix, penalty * mix), penalty * mix * np.sign(coef[1:])
        )
        assert max(abs(errors.sum()), *np.abs(pull - allowed)) < 1e-6
        assert coef[3] == 0


def test_held_out_losses_standardise_within_each_fold():
    frame, x = diabetes()
    net = elastic_net.ElasticNet(frame[x].to_numpy(), frame.target.to_numpy(), np.ones(442), np.zeros(442), 0.5)
    for numbers in (np.arange(442) % 3, np.arange(442) < 400):
        cut, expected = folds.each_held_out(numbers), []
        for train, test in cut:
            scaled = (frame[x] - frame[x][train].mean()) / frame[x][train].std(ddof=0)
            peer = ElasticNet(0.2, tol=1e-12, max_iter=100_000).fit(scaled[train], frame.target[train])
            expected.append(((peer.predict(scaled[test]) - frame.target[test]) ** 2).mean())
        assert net.held_out_losses(np.array([0.2]), cut)[:, 0] == pytest.approx(expected)


def test_cross_validation_chooses_the_lambda_that_scikit_learn_does():
    frame, x = diabetes()
    fit = see_addin.fit(
        frame.assign(PART=np.repeat(range(10), [45] * 2 + [44] * 8)), "target", "$LASSO $FOLDS(PART)", x
    )
    assert fit.coef == pytest.approx(list(CROSS_VALIDATED.values()), abs=1e-6)


def test_more_terms_than_observations():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(40, 120))).add_prefix("V")
    x = list(frame.columns)
    frame["Y"] = 3 * frame.V0 - 2 * frame.V7 + random.normal(0, 0.1, 40)
    fit = see_addin.fit(frame, "Y", "$LASSO", x)
    assert fit.coef[1:] == pytest.approx([{"V0": 3, "V7": -2}.get(name, 0) for name in x], abs=0.1)
    peer = Lasso(fit.stats["lambda"], tol=1e-13, max_iter=100_000).fit(standardised(frame[x]), frame.Y)
    assert fit.coef[1:] == pytest.approx(peer.coef_ / frame[x].std(ddof=0).to_numpy(), abs=1e-7)


@pytest.mark.parametrize("code", ["LASSO", "RIDGE", "ENET"])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_search_for_lambda_suits_any_unit_of_y(code, unit):
    frame = survey()
    frame["USE"] *= unit
    fit = see_addin.fit(frame, "USE", f"${code}", ["A", "B", "NOISE"])
    assert np.array(fit.coef) / unit == pytest.approx([10, 2, -1, 0], abs=0.2)


@pytest.mark.parametrize("options", ["$LASSO(0.1)", "$ENET(0.02, 0.3) $LOGIT"])
def test_weights_count_as_repeats(options):
    frame = survey(60)
    frame["N"] = frame.PART + 1
    repeated = frame.loc[frame.index.repeat(frame.N)].reset_index(drop=True)
    weighted = see_addin.fit(frame, "BUY", f"{options} $WEIGHT(N)", ["A", "B"])
    assert weighted.coef == pytest.approx(see_addin.fit(repeated, "BUY", options, ["A", "B"]).coef)


def test_an_imposed_coefficient_is_not_shrunk():
    frame = survey()
    fit = see_addin.fit(frame, "USE", "$LASSO(0.3) $FIX(X1=2)", ["A", "B"])
    peer = Lasso(0.3).fit(standardised(frame[["B"]]), frame.USE - 2 * frame.A)
    assert fit.coef[1:] == pytest.approx([2, peer.coef_[0] / frame.B.std(ddof=0)])


@pytest.mark.parametrize("mix", [1, 0.5, 0])
def test_logit_matches_statsmodels(mix):
    import statsmodels.api as sm

    frame, x = survey(), ["A", "B", "NOISE"]
    model = sm.GLM(frame.BUY.to_numpy(), sm.add_constant(standardised(frame[x])), sm.families.Binomial())
    peer = model.fit_regularized(alpha=np.array([0, 0.04, 0.04, 0.04]), L1_wt=mix or 1e-9, cnvrg_tol=1e-10, maxiter=500)
    fit = see_addin.fit(frame, "BUY", f"$LOGIT $ENET(0.04, {mix})", x)
    assert fit.coef[1:] == pytest.approx(peer.params[1:] / frame[x].std(ddof=0).to_numpy(), abs=1e-4)
    assert see_addin.fit(frame, "BUY", "$LASSO(0) $LOGIT", x).coef[1:] == pytest.approx(
        model.fit().params[1:] / frame[x].std(ddof=0).to_numpy()
    )


def test_a_penalty_gives_separated_data_an_estimate_and_none_does_not():
    frame = survey()
    frame["OWNS"] = np.where(frame.A > 0, "yes", "no")
    fit = see_addin.fit(frame, "OWNS", "$LASSO $LOGIT $CV", ["A", "B"])
    assert fit.coef[1] > 5 and fit.stats["cv_accuracy"] > 0.97 and fit.equation.startswith("P(OWNS=yes)")
    with pytest.raises(SeeError, match="Separation"):
        see_addin.fit(frame, "OWNS", "$LASSO(0) $LOGIT", ["A", "B"])


def outlook(**more):
    series = {name: column.tolist() for name, column in economy().assign(**more).items()}
    return series_rows(range(1990, 2026), series)


def test_a_lasso_in_logs_simulates_with_its_adjustment(tmp_path):
    model = [("GDP", "$TG(3%)"), ("RAIN", "$HOLD"), ("ELEC", "$LASSO $DL $CA", "GDP", "RAIN", "dum.2015")]
    results = solved(tmp_path, outlook(), model)
    fit, last = results.equations[2], economy().ELEC.iloc[-1]
    assert fit.coef[1] == pytest.approx(0.8, abs=0.03)
    assert path_of(results, "ELEC")[30:] == pytest.approx(last * 1.03 ** (fit.coef[1] * np.arange(1, 7)))
    titles = {row[0] for row in sheet_rows(results.path, "see.estimates")}
    assert {"Coefficients", "Coefficient path", "Cross-validation curve", "Fitted values"} <= titles
    header, *rows = sheet_rows(results.path, "model")[2:]
    assert rows[2][header.index("t-values")] is None


def test_a_shrunken_logit_simulates_a_share(tmp_path):
    share = 1 / (1 + np.exp(3 - 0.1 * np.arange(30)))
    results = solved(tmp_path, outlook(EV=share), [("EV", "$LASSO(0.001) $LOGIT $CA $CV", "TREND")])
    slope = results.equations[0].coef[1]
    assert 0.095 < slope < 0.1
    assert path_of(results, "EV")[30:] == pytest.approx(1 / (1 + np.exp(0.1 - slope * np.arange(1, 7))))


def test_a_cross_validated_lasso_imports_no_heavy_library(tmp_path):
    path = make_book(tmp_path, rows_of(survey(50)), [("USE", "$LASSO $CV", "A", "B")])
    code = "import sys, see_addin; assert see_addin.run(sys.argv[1]).ok; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True, text=True).stdout
    assert not {"sklearn", "optuna", "scipy", "pandas"} & set(loaded.split())


@pytest.mark.parametrize(
    ("options", "x", "message"),
    [
        ("$LASSO(-1)", ["A"], "cannot be negative"),
        ("$ENET(0.1, 2)", ["A"], "from 0 to 1"),
        ("$LASSO", [], "no X"),
        ("$LASSO $RIDGE", ["A"], "does not combine"),
        ("$LASSO $ROBUST", ["A"], "does not combine"),
        ("$LASSO $LOGIT $DL", ["A"], "does not combine"),
        ("$LASSO(0)", ["A", "2*A"], "collinear"),
        ("$LASSO $WHERE(A>2.3)", ["A"], "too few observations"),
    ],
)
def test_errors(options, x, message):
    with pytest.raises(SeeError, match=message):
        see_addin.fit(survey(), "BUY", options, x)


def test_an_imposed_coefficient_that_swamps_the_logit_is_an_error():
    frame = pd.DataFrame({"A": np.linspace(-1e12, 1e12, 40), "B": np.arange(40) % 3, "Y": np.arange(40) % 2})
    with pytest.raises(SeeError, match="does not converge.*suit the terms' units"):
        see_addin.fit(frame, "Y", "$LASSO $LOGIT $FIX(X1=0.1)", ["A", "B"])
