import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree

import see_addin
from see_addin import progress
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.learning.search import defaults
from see_addin.numerics.learning.trees import Learner
from see_addin.problems import SeeError
from tests.learning.samples import economy, rows_of, survey
from tests.workbooks import solved


@pytest.mark.parametrize("code", ["$RF", "$ADA"])
@pytest.mark.parametrize("y", ["BUY", "USE"])
def test_trees_learn_and_importances_find_the_drivers(code, y):
    frame = survey()
    frame["A"] = 1e12 + 1e3 * frame.A  # beyond single precision
    fit = see_addin.fit(frame, y, f"{code} $CV(2)", ["NOISE", "A", "B"])
    assert (fit.stats["cv_logloss"] or fit.stats["cv_rmse"]) < 0.8 * fit.extra["cv"]["guess_loss"]
    noise, a, b = fit.extra["importances"].values()
    assert a > b > 2 * abs(noise)


@pytest.mark.parametrize(
    "plain",
    [
        ensemble.RandomForestClassifier(20, min_samples_leaf=5, max_features=0.577),
        ensemble.RandomForestRegressor(20, min_samples_leaf=5),
        ensemble.AdaBoostClassifier(),
        ensemble.AdaBoostRegressor(tree.DecisionTreeRegressor(max_depth=3)),
    ],
)
def test_ensembles_are_those_of_plain_scikit_learn(plain):
    frame, name = survey(), type(plain).__name__
    x, y, classes = frame[["A", "B", "NOISE"]].to_numpy(), frame.BUY.to_numpy(), "Classifier" in name
    truth = (
        Truth(np.array([1 - y, y]), np.ones(300), np.ones((2, 300), bool)) if classes else Truth(y[None], np.ones(300))
    )
    learner = Learner("Ada" in name, seed=3, trees=20)
    ours = learner.fit(x, truth, defaults(learner.settings(x, truth)))
    x = ((x - ours.mean) / ours.spread).astype(np.float32)
    plain.set_params(random_state=3).fit(x, y if classes else (y - ours.y_mean) / ours.y_size)
    predict = "predict_proba" if classes else "predict"
    assert getattr(ours.model, predict)(x) == pytest.approx(getattr(plain, predict)(x))


def test_trees_predict_yes_as_the_logit_does(tmp_path):
    frame = survey(60).sort_values("BUY", ascending=False)
    frame["BUY"] = np.where(frame.BUY, "Bought", "Not bought")
    for code in ("$ADA", "$LOGIT"):
        table = solved(tmp_path, rows_of(frame), [("BUY", code, "A")]).simulation
        assert list(table) == ["BUY", "P(BUY=Bought)", "BUY predicted"]
        assert table["P(BUY=Bought)"].corr(frame.A.reset_index(drop=True)) > 0.5


def test_labels_get_probabilities_and_blank_ys_get_predictions(tmp_path):
    frame = survey(150)
    frame["FUEL"] = truth = np.array(["gas", "oil", "wood"], object)[np.digitize(frame.A, [-0.5, 0.5])]
    frame["CODE"] = np.digitize(frame.A, [-0.5, 0.5]) + 1.0
    frame["AREA"] = np.array(["north", "south", "east"])[frame.PART % 3]
    frame.loc[120:, ["FUEL", "CODE"]] = np.nan
    frame.loc[149, "A"] = np.nan
    model = [("FUEL", "$RF", "A", "AREA"), ("CODE", "$ADA(classes)", "A")]
    table = solved(tmp_path, rows_of(frame), model).simulation
    for name, labels in (("FUEL", ["gas", "oil", "wood"]), ("CODE", [1, 2, 3])):
        chances = table[[f"P({name}={label})" for label in labels]].to_numpy()
        assert chances[:149].sum(axis=1) == pytest.approx(1) and chances[:149].min() > 0
        assert np.isnan(chances[149]).all() and pd.isna(table[f"{name} predicted"][149])
        assert (chances[120:149].argmax(axis=1) == np.digitize(frame.A[120:149], [-0.5, 0.5])).mean() > 0.9
    assert set(table["FUEL predicted"][:149]) == set(truth[:120])


@pytest.mark.parametrize("options", ["$RF $TUNE(8)", "$ADA $TUNE(8)", "$LASSO $LOGIT", "$TASTENET(V1, V2, V3, V4)"])
def test_on_pure_noise_a_tuned_model_scores_at_chance(options, capfd):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 8))).add_prefix("V")
    x = list(frame.columns)[: 1 if "TASTE" in options else None]
    frame["Y"] = random.permutation(400) % 2
    stats = see_addin.fit(frame, "Y", f"{options} $CV(2)", x).stats
    assert np.log(2) - 0.01 < stats["cv_logloss"] < np.log(2) + 0.04
    assert stats["cv_accuracy"] == pytest.approx(0.5, abs=0.075)  # three standard errors
    assert capfd.readouterr() == ("", "")


def test_tuning_finds_the_depth_that_an_interaction_needs():
    frame = survey()
    frame["BOTH"] = (frame.A * frame.B > 0) * 1.0
    assert see_addin.fit(frame, "BOTH", "$ADA $TUNE(8)", ["A", "B"]).extra["settings"]["depth of a tree"] > 1


@pytest.mark.parametrize(
    ("frame", "y", "options", "x", "message"),
    [
        (economy(), "ELEC", "$RF", "GDP", "cannot follow a trend past their data"),
        (economy(), "ELEC", "$ADA $TRY", "GDP", "cannot follow a trend past their data"),
        (survey(), "BUY", "$RF", "BUY", "is Y itself"),
        (survey(), "BUY", "$RF", [], "no X"),
        (survey(), "BUY", "$RF(500)", "A", "no argument but classes"),
        (survey(), "BUY", "$RF $TUNE(0)", "A", "whole number from 1"),
        (survey(), "BUY", "$RF $WHERE(BUY=1)", "A", "has only the value 1"),
        (survey(), "USE", "$TUNE", "A", r"goes with \$RF, \$ADA"),
        (survey(5), "USE", "$RF", "A", "too few cases"),
        (survey(), "PART<2", "$ADA", "0*A", "cannot start"),
    ],
)
def test_errors(frame, y, options, x, message):
    with pytest.raises(SeeError, match=message):
        see_addin.fit(frame, y, options, x)


def test_tuning_shows_a_progress_bar_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    see_addin.fit(survey(40), "BUY", "$ADA $TUNE(3)", "A")
    assert "Tuning row 2" in capsys.readouterr().err
