import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import see_addin
from see_addin.numerics.learning import folds
from see_addin.problems import SeeError
from tests.learning.samples import economy, rows_of, survey, travel
from tests.workbooks import make_book, messages, run_ok, series_rows, sheet_rows, solved

LONG = "$ID(individual) $ALT(mode)"


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_scores_on_given_folds_match_scikit_learn():
    frame, x = survey(), ["A", "B", "NOISE"]
    cut = PredefinedSplit(frame.PART)
    predicted = cross_val_predict(LinearRegression(), frame[x], frame.USE, cv=cut)
    assert see_addin.fit(frame, "USE", "$FOLDS(PART)", x).stats["cv_rmse"] == pytest.approx(rmse(predicted - frame.USE))
    peer = LogisticRegression(C=1e12, tol=1e-10)
    chances = cross_val_predict(peer, frame[x], frame.BUY, cv=cut, method="predict_proba")
    stats = see_addin.fit(frame, "BUY", "$LOGIT $FOLDS(PART)", x).stats
    assert stats["cv_logloss"] == pytest.approx(log_loss(frame.BUY, chances))
    assert stats["cv_accuracy"] == pytest.approx(accuracy_score(frame.BUY, chances.argmax(axis=1)))


def test_leaving_each_case_out_gives_the_press_statistic():
    frame = survey(25)
    x = np.column_stack([np.ones(25), frame.A])
    hat = x @ np.linalg.pinv(x)
    expected = rmse((frame.USE - hat @ frame.USE) / (1 - hat.diagonal()))
    assert see_addin.fit(frame, "USE", "$CV(25)", "A").stats["cv_rmse"] == pytest.approx(expected)


def test_folds_are_even_and_keep_groups_whole():
    classes = np.repeat([0, 1], [90, 10])
    assert (np.bincount(folds.deal(classes, 5, 1) * 2 + classes) == [18, 2] * 5).all()
    assert (folds.deal(classes, 5, 1) == folds.deal(1 - classes, 5, 1)).all()
    groups = np.arange(100) % 20
    assert (folds.deal_groups(groups, 5, 1).reshape(5, 20) == folds.deal_groups(groups, 5, 1)[:20]).all()


def test_ids_stop_a_model_from_being_scored_on_people_it_knows():
    random = np.random.default_rng(0)
    people = pd.DataFrame({"WHO": range(60), "A": random.normal(size=60), "Y": random.normal(size=60)})
    frame = people.loc[people.index.repeat(10)].reset_index(drop=True)
    assert see_addin.fit(frame, "Y", "$CV(3)", "cat.WHO").stats["cv_rmse"] < 1e-9
    fit = see_addin.fit(frame, "Y", "$CV(3, WHO)", "cat.WHO")
    assert fit.stats["cv_rmse"] == fit.extra["cv"]["guess_loss"] and "no prediction for 600 test cases" in fit.check


@pytest.mark.parametrize("options", ["", "$CA"])
def test_over_time_each_span_is_forecast_from_earlier_periods(options):
    """With its own forecasts as lags, in Y's units, and without the dummy until its year has been seen."""
    frame = economy()
    y, gdp, dummy = np.log(frame.ELEC.to_numpy()), np.log(frame.GDP.to_numpy()), frame.index == 2011
    errors = []
    for first, end in ((16, 21), (21, 26), (26, 30)):
        x = np.column_stack([np.ones(30), gdp, dummy, np.roll(y, 1)])
        coef = np.linalg.lstsq(x[1:first], y[1:first])[0]
        value, shift = y[first - 1], (y - x @ coef)[first - 1] * bool(options)
        for period in range(first, end):
            value = x[period, :3] @ coef[:3] + coef[3] * value + shift
            errors.append(np.exp(value) - np.exp(y[period]))
    fit = see_addin.fit(frame, "ELEC", f"$DL $CV(3) {options}", ["GDP", "dum.2011", "lag1.ELEC"])
    assert fit.stats["cv_rmse"] == pytest.approx(rmse(errors))


@pytest.mark.parametrize("options", ["$TG", "$TL $SL", "$DL $GS", "$DL $IV(lag1.GDP)", "$AUTO", "$RIDGE $DL", "$LASSO"])
def test_later_data_never_change_an_earlier_fold(options):
    frame, x = economy(), [] if options[:3] in ("$TG", "$TL") else ["GDP"]
    before = see_addin.fit(frame, "ELEC", f"{options} $CV(3)", x).extra["cv"]
    frame.loc[2016:, "ELEC"] *= 2
    after = see_addin.fit(frame, "ELEC", f"{options} $CV(3)", x).extra["cv"]
    assert before["folds"][:2] == after["folds"][:2] and before["folds"][2] != after["folds"][2]
    assert np.mean([fold["test_loss"] for fold in before["folds"]]) < before["guess_loss"] / 2


def test_shares_over_time_are_scored_as_shares(tmp_path):
    weights = np.exp(np.outer([0, 0.1, -0.05], np.arange(20)))
    parts = weights / weights.sum(axis=0) * np.arange(100, 120)
    parts[:, -1] = 119 / 3
    series = dict(zip(["COAL", "GAS", "OIL"], parts.tolist())) | {"GEN": range(100, 122)}
    model = [("COAL, GAS, OIL", "$MNL $TOTAL(GEN) $CA $CV(2)", "TREND")]
    stats = solved(tmp_path, series_rows(range(2000, 2022), series), model).equations[0].stats
    assert stats["cv_rmse"] == pytest.approx(rmse(weights[:, -1] / weights[:, -1].sum() - 1 / 3) / 10**0.5)


def test_a_row_per_alternative_is_scored_by_choice():
    from statsmodels.discrete.conditional_models import ConditionalLogit

    frame, losses = travel().sample(frac=1, random_state=0).reset_index(drop=True), []
    frame["PART"] = frame.individual % 2
    for part in (0, 1):
        train, test = frame[part != frame.PART], frame[part == frame.PART]
        coef = (
            ConditionalLogit(train.choice, train[["gc", "ttme"]], groups=train.individual).fit(method="newton").params
        )
        weights = np.exp(test[["gc", "ttme"]] @ coef)
        losses += (-np.log(weights / weights.groupby(test.individual).transform("sum"))[test.choice == 1]).tolist()
    fit = see_addin.fit(frame, "choice", f"$MNL {LONG} $NC $FOLDS(PART)", ["gc", "ttme"])
    assert fit.stats["cv_logloss"] == pytest.approx(np.mean(losses))
    with pytest.raises(SeeError, match="differs within one choice"):
        see_addin.fit(frame, "choice", f"$MNL {LONG} $FOLDS(mode)", "gc")


def test_every_choice_model_is_scored_and_ranked(tmp_path):
    methods = ["$MNL", "$NL(ground: train bus car)", "$MIXED(X2) $DRAWS(30)", "$TASTENET(hinc, psize)"]
    model = [("choice", f"{method} {LONG} $CV(3)", "gc", "ttme") for method in methods]
    fits = solved(tmp_path, rows_of(travel()), model).equations
    assert sorted(fit.extra["cv"]["rank"] for fit in fits) == [1, 2, 3, 4]
    for fit in fits:
        assert -fit.stats["loglik"] / 210 < fit.stats["cv_logloss"] < 1.1 < fit.extra["cv"]["guess_loss"]


@pytest.mark.parametrize(
    ("y", "options"), [("BUY", "$PROBIT"), ("LEVEL", "$OLOGIT"), ("LEVEL", "$OPROBIT"), ("LEVEL", "$MNL")]
)
def test_index_models_beat_guessing_but_not_their_own_fit(y, options):
    frame = survey()
    frame["LEVEL"] = np.digitize(frame.USE, [9, 11])
    fit = see_addin.fit(frame, y, f"{options} $CV", ["A", "B"])
    assert -fit.stats["loglik"] / 300 < fit.stats["cv_logloss"] < 0.8 * fit.extra["cv"]["guess_loss"]


def test_the_ranking_uses_the_cases_and_folds_that_all_rows_share(tmp_path):
    frame = survey()
    frame.loc[:49, "B"] = np.nan
    model = [("USE", "$FOLDS(PART)", "A"), ("USE", "$CV(7)", "A", "B"), ("USE", "$CV", "NOISE"), ("BUY", "$CV", "A")]
    results = solved(tmp_path, rows_of(frame), model)
    common, rows = frame[50:], sheet_rows(results.path, "see.estimates")
    assert [row[0] for row in rows if str(row[0]).startswith("Ranking")] == ["Ranking for USE, by cross-validation"]
    table = {row[0]: row[1:4] for row in rows[5:9]}
    for label, rank, x in (("5: $LS, 2 terms", 1, ["A", "B"]), ("4: $LS, 1 term", 2, ["A"])):
        errors = (
            cross_val_predict(LinearRegression(), common[x], common.USE, cv=PredefinedSplit(common.PART)) - common.USE
        )
        assert table[label] == pytest.approx([rank, rmse(errors), errors.groupby(common.PART).apply(rmse).std()])
    guesses = common.PART.map(lambda part: common.USE[part != common.PART].mean())
    assert table["Guessing the mean"][1] == pytest.approx(rmse(guesses - common.USE))


def test_rows_on_different_cases_are_not_rivals(tmp_path):
    model = [("USE", f"$CV $WHERE({where})", x) for where in ("PART<2", "PART>=2") for x in ("A", "NOISE")]
    ranks = [
        (fit.extra["cv"]["rank"], fit.extra["cv"]["ranked"])
        for fit in solved(tmp_path, rows_of(survey()), model).equations
    ]
    assert ranks == [(1, 2), (2, 2)] * 2


def test_the_seed_repeats_everything(tmp_path):
    model = [("USE", "$LASSO $CV(2)", "A", "NOISE"), ("BUY", "$ADA $TUNE(2)", "A", "B")]

    def run(seed):
        results = solved(tmp_path, rows_of(survey(40)), model, {"seed": seed})
        assert not messages(results, "warning")
        return [fit.to_json() for fit in results.equations]

    first, other = run(7), run(8)
    assert first == run(7) and first[0] != other[0] and first[1] != other[1]


def test_model_check_finds_bad_folds_without_refitting(tmp_path):
    model = [("BUY", "$RF $TUNE(1000) $CV(5)", "A"), ("BUY", "$TASTENET(A) $HIDDEN(256, 256) $CV", "B")]
    run_ok(make_book(tmp_path, rows_of(survey()), model), stage="check")
    results = see_addin.run(make_book(tmp_path, rows_of(survey()), [("BUY", "$RF $CV(5, PART)", "A")]), stage="check")
    assert messages(results, "error")[0].startswith("model!C4: There are too few values of PART for 5 folds")


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (survey(), "$CV(1)", "whole number from 2"),
        (survey(), "$CV(2.5)", "whole number from 2"),
        (survey(), "$CV(301)", "too few cases"),
        (survey(), "$CV $FOLDS(PART)", "does not combine"),
        (survey(), "$FOLDS(PART) $WHERE(PART=1)", "needs several folds"),
        (survey(4), "$CV(2)", "cannot estimate this row without Fold 1. There are too few observations"),
        (survey(30).set_axis(range(1990, 2020)), "$FOLDS(PART)", "returns to an earlier fold in 1994"),
        (survey(30).set_axis(range(1990, 2020)), "$CV(2, PART)", "folds go forward"),
    ],
)
def test_errors(frame, options, message):
    with pytest.raises(SeeError, match=message):
        see_addin.fit(frame, "USE", options, "A")
