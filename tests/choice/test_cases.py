"""Tables of cases as users have them: shapes, labels, predictions, reports and errors."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import see_addin
from see_addin.books.xlsx import FileBook
from see_addin.problems import SeeError
from see_addin.templates import add_working_sheets
from tests.choice.datasets import LONG, TRAVEL, load
from tests.office import audit_errors
from tests.workbooks import case_rows, errors_of, path_of, run_ok, sheet_rows, solved


@pytest.fixture
def travel():
    return load("travelmode")[0].astype({"choice": float, "gc": float})


@pytest.fixture
def votes():
    return load("anes96")[0]


def widened(travel):
    wide = travel.pivot(index="individual", columns="mode", values=["gc", "ttme"])
    wide.columns = [f"{name}_{mode}" for name, mode in wide.columns]
    chosen = travel[travel.choice == 1].set_index("individual")
    return wide.assign(pick=chosen["mode"], hinc=chosen.hinc, psize=chosen.psize).reset_index()


def run_frame(folder, frame, *rows):
    return solved(folder, case_rows({name: column.tolist() for name, column in frame.items()}), rows)


def table_of(rows, title):
    """The rows of the first table of see.estimates with this title, by label."""
    start = [row[0] for row in rows].index(title) + 2
    end = next((at for at in range(start, len(rows)) if not any(cell is not None for cell in rows[at][1:])), None)
    return {row[0]: row[1:] for row in rows[start:end]}


@pytest.mark.parametrize("method", ["$MNL", "$NL(a: train bus)", "$MIXED(X2) $DRAWS(30)"])
def test_every_shape_gives_the_same_fit_with_unequal_choice_sets(travel, method):
    gone = (travel.choice == 0) & (np.random.default_rng(0).random(840) < 0.2)
    options = f"{method} $ALTS(air, train, bus, car) $WEIGHT(psize) $CLUSTER(hinc) $BASE(car)"
    long, terms = f"{options} $ID(individual) $ALT(mode)", ["LN(gc)", "ttme", "hinc"]
    expected = see_addin.fit(
        travel[~gone].sort_values("mode", kind="stable").sort_values("individual"), "choice", long, terms
    )
    marked = travel.assign(on=~gone, gc=travel.gc.where(~gone, 0))
    for found in (
        see_addin.fit(marked, "choice", f"{long} $AVAIL(on)", terms),
        see_addin.fit(
            marked.assign(choice=travel.choice.map({1: "yes", 0: "No"})), "choice", f"{long} $WHERE(on)", terms
        ),
        see_addin.fit(widened(marked), "pick", f"{options} $AVAIL(gc_{{}}>0)", ["LN(gc_{})", "ttme_{}", "hinc"]),
    ):
        assert_allclose([found.coef, found.se], [expected.coef, expected.se], rtol=1e-6)


def test_rows_in_any_order_and_blank_choices_are_predicted(travel, tmp_path):
    travel.loc[travel.individual > 200, "choice"] = None
    shuffled = travel.sample(frac=1, random_state=0)
    results = run_frame(tmp_path, shuffled, ("choice", f"$MNL {LONG} $NC", "gc", "ttme"))
    expected = see_addin.fit(travel[:800], "choice", f"$MNL {LONG} $NC", ["gc", "ttme"])
    assert results.equations[0].stats["n"] == 200
    weights = np.exp(shuffled[["gc", "ttme"]] @ expected.coef)
    assert_allclose(path_of(results, "P(choice=1)"), weights / weights.groupby(shuffled.individual).transform("sum"))


def test_where_can_take_out_an_alternative(travel):
    flew = travel.individual[(travel["mode"] == "air") & (travel.choice == 1)]
    kept = travel[(travel["mode"] != "air") & ~travel.individual.isin(flew) & (travel.hinc > 10)]
    found = see_addin.fit(travel, "choice", f'$MNL {LONG} $WHERE(AND(mode<>"air", hinc>10))', ["gc"])
    assert found.coef == pytest.approx(see_addin.fit(kept, "choice", f"$MNL {LONG}", ["gc"]).coef)


def test_a_case_with_a_blank_term_is_left_out_whole(travel):
    travel.loc[5, "gc"] = None
    found = see_addin.fit(travel, "choice", f"$MNL {LONG}", ["gc"])
    assert found.stats["n"] == 209
    assert re.search("leaves out 1 case in rows 6.*9", found.check)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("$MNL", [1 / 3] * 3), ("$NL(bus: blue bus red bus) $FIX(lambda[bus]=0.0001)", [0.5, 0.25, 0.25])],
)
def test_red_bus_and_blue_bus(tmp_path, method, expected):
    frame = pd.DataFrame({"id": range(1, 12), "pick": ["car", "blue bus"] * 5 + [None], "red": [0] * 10 + [1]})
    options = f'{method} $NC $ALTS(car, blue bus, red bus) $AVAIL(OR(red, ALT<>"red bus"))'
    results = run_frame(tmp_path, frame, ("pick", options, 'ALT="car"'))
    shares = np.array([path_of(results, f"P(pick={name})") for name in ("car", "blue bus", "red bus")])
    assert_allclose(shares[:, 0], [0.5, 0.5, 0])
    assert_allclose(shares[:, -1], expected, atol=1e-4)


def test_categories_and_their_effects(votes):
    votes["school"] = np.array(["basic", "college", "degree"])[np.digitize(votes.educ, [4, 6])]
    x = sm.add_constant(pd.get_dummies(votes.school, dtype=float)[["basic", "degree"]].assign(age=votes.age))
    peer = sm.Logit(votes.vote, x).fit(disp=0)
    found = see_addin.fit(votes, "vote", "$LOGIT", ['cat.school("college")', "age"])
    assert_allclose(found.coef, peer.params)
    change = (peer.predict(x.assign(basic=0, degree=1)) - peer.predict(x.assign(basic=0, degree=0))).mean()
    assert found.extra["effects"]["change_average"]["cat.school[degree]"] == pytest.approx(change)
    several = see_addin.fit(votes, "vote", "$MNL", ['cat.school("college")', "age"])
    assert_allclose([several.coef, several.se], [peer.params, peer.bse], rtol=1e-5)
    for key, value in (
        ("change_average", change),
        ("change_average_se", found.extra["effects"]["change_average_se"]["cat.school[degree]"]),
    ):
        assert several.extra["effects"][key]["cat.school[degree]"]["all"]["1"] == pytest.approx(value, rel=1e-4)


def test_a_category_may_describe_the_alternative(travel):
    travel["wait"] = np.where(travel.ttme > 40, "long", "short")
    found = see_addin.fit(travel, "choice", f"$MNL {LONG}", ["wait"])
    assert found.terms[-1] == "wait[short]"
    assert found.coef == pytest.approx(see_addin.fit(travel, "choice", f"$MNL {LONG}", ["ttme<=40"]).coef)


@pytest.mark.parametrize(
    ("labels", "options"),
    [(("No", "yes"), ""), ((1, 2), ""), ((False, True), ""), (("Clinton", "Dole"), "$ORDER(clinton, dole)")],
)
def test_two_labels(votes, labels, options):
    expected = see_addin.fit(votes, "vote", "$PROBIT", ["selfLR"]).coef
    votes["vote"] = votes.vote.map(dict(enumerate(labels)))
    assert see_addin.fit(votes, "vote", f"$PROBIT {options}", ["selfLR"]).coef == pytest.approx(expected)


def test_imposed_coefficients_and_billions(travel):
    free = see_addin.fit(travel, "choice", f"$MNL {LONG}", ["gc", "hinc*1e9"])
    options = f"$MNL {LONG} $FIX(X1={free.coef[3]}, X2[bus]={free.coef[6]}, const[air]={free.coef[0]})"
    fixed = see_addin.fit(travel, "choice", options, ["gc", "hinc*1e9"])
    assert fixed.coef == pytest.approx(free.coef, rel=1e-5, abs=0)
    assert [se is None for se in fixed.se] == [True, False, False, True, False, False, True]
    assert "lr" not in fixed.stats


def test_a_lambda_outside_its_range_is_flagged(travel):
    assert "outside 0 to 1" in see_addin.fit(travel, "choice", f"$NL(a: air car) {LONG}", TRAVEL).check


@pytest.mark.parametrize(
    ("change", "options", "terms", "expected"),
    [
        ((7, "choice", 0), "$MNL", [], "no choice for one individual in rows 6.*9"),
        ((4, "choice", 1), "$MNL", [], "more than one choice for one individual in rows 6.*9"),
        ((4, "mode", "bus"), "$MNL", [], "same mode more than once, in rows 6.*8"),
        ((4, "mode", None), "$MNL", [], "not all filled in row 6"),
        ((4, "hinc", 3), "$MNL", ["hinc"], "hinc is the same on all rows of a case, except in rows 6"),
        ((4, "psize", 9), "$MNL $WEIGHT(psize)", [], "differs between the rows of one case, in rows 6"),
        ((7, "gc", 0), "$MNL $AVAIL(gc)", [], "car is chosen in row 9, where .AVAIL"),
        ((4, "gc", 0), "$MNL", ["LN(gc)"], "In row 6, gc is zero or less under a log"),
        (None, "$MNL", ["gc", "2*gc + hinc"], r"gc and 2\*gc \+ hinc are not identified"),
        (None, "$MNL", ['ALT="bus"'], "are not identified"),
        (None, "$MNL", ["gc", "choice*(individual<3)"], r"Separation: choice\*\(individual<3\) can .* rows 2.*6"),
        (None, "$MNL $WHERE(individual<6)", [], "air is never chosen"),
        (None, "$MNL", ['IF(ALT="aire", hinc, 0)'], "aire, which is not one of the alternatives. Did you mean air"),
        (None, "$MNL", ["{}_x"], "air_x, which {}_x stands for with air, is not on"),
        (None, "$MNL", ["gcc"], "gcc is not on the data sheet. Did you mean gc"),
        (None, "$MNL $ALTS(air, train, car)", [], "mode is bus in rows 4, 8"),
        (None, "$MNL $FIX(X1=0)", ["hinc"], "several coefficients"),
        (None, "$MNL $CA", [], "is for shares"),
        (None, "$NL(a: train bus)", [], r"lambda\[a\] is not identified"),
        (None, "$NL(a: train bus; b: bus car)", ["gc"], "lists bus twice"),
        (None, "$NL(a: air train bus car)", ["gc"], "but not of all"),
        (None, "$NL(a: train bus) $FIX(lambda[b]=1)", ["gc"], r"Did you mean lambda\[a\]"),
        (None, "$MIXED(X1) $DRAWS(0)", ["gc"], "whole number from"),
        (None, "$MIXED(X1) $PANEL(hinc) $CLUSTER(individual)", ["gc"], "different weights or clusters"),
    ],
)
def test_errors_of_several_alternatives(travel, change, options, terms, expected):
    if change:
        travel.loc[change[:2]] = change[2]
    with pytest.raises(SeeError, match=expected):
        see_addin.fit(travel, "choice", f"{options} {LONG}", terms)


@pytest.mark.parametrize(
    ("y", "options", "terms", "expected"),
    [
        ("PID", "$LOGIT", ["age"], "PID is outside 0 to 1 in rows"),
        ("vote", "$LOGIT $WHERE(vote=1)", ["age"], "vote is never 0"),
        ("PID>3", "$PROBIT", ["age", "PID"], "Separation: PID can"),
        ("vote", "$LOGIT", ["age", "age*0"], "is zero throughout"),
        ("PID", "$OLOGIT", ["age", "1"], "not identified"),
        ("PID", "$OLOGIT $ORDER(0, 1, 2)", ["age"], "which .ORDER does not list"),
        ("vote", "$OLOGIT $ORDER(0, 1, 2)", ["age"], "vote is never 2"),
        ('IF(vote, "a", "b")', "$OLOGIT", ["age"], "order of .* is not known"),
    ],
)
def test_errors_of_one_index(votes, y, options, terms, expected):
    with pytest.raises(SeeError, match=expected):
        see_addin.fit(votes, y, options, terms)


def test_a_failed_fit_names_the_terms_cell(tmp_path):
    data = case_rows({"x": [5, 2, 8, 1, 3, 7, 4, 6], "z": [0, 0, 0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 0, 1, 1, 1, 1]})
    (error,) = errors_of(tmp_path, data, [("y", "$LOGIT", "x", "z")])
    assert re.match("model!E4: Separation: z can .* rows 8.*9", error)


def test_cases_left_out_do_not_turn_a_trait_into_an_attribute(travel, tmp_path):
    expected = see_addin.fit(travel[:600], "choice", f"$MNL {LONG}", ["gc", "hinc"])
    travel.loc[600:799, "hinc"] = np.arange(200)
    results = run_frame(tmp_path, travel, ("choice", f"$MNL {LONG} $WHERE(individual<=150)", "gc", "hinc"))
    assert results.equations[0].coef == pytest.approx(expected.coef)
    assert np.flatnonzero(np.isnan(path_of(results, "P(choice=1)"))).tolist() == list(range(600, 800))


def test_the_template(tmp_path):
    book = FileBook.blank()
    add_working_sheets(book, "choice")
    results = run_ok(book.save(tmp_path / "choice.xlsx"))
    assert not results.problems and audit_errors(results.path) == []
    assert_allclose(sum(path_of(results, name) for name in ("FOSSIL", "NUCLEAR", "RENEW")), path_of(results, "GEN"))
    rows = sheet_rows(results.path, "see.estimates")
    rows = rows[next(at for at, row in enumerate(rows) if "Conditional logit" in str(row[0])) :]
    stored = load("travelmode")[1]["clogit"]
    gc, ttme, weighted = stored["coef"]["gc"], stored["coef"]["ttme"], stored["elasticities"][0]
    assert table_of(rows, "Coefficients")["gc"][4:8:3] == ["***", pytest.approx(np.exp(gc))]
    assert table_of(rows, "Willingness to pay")["ttme"][0] == pytest.approx(-ttme / gc, rel=1e-5)
    assert table_of(rows, "Elasticities, probability-weighted")["gc of air"][:4] == pytest.approx(
        [weighted["direct_prob_weighted"], *weighted["cross_prob_weighted"].values()], rel=1e-5
    )
    assert table_of(rows, "Shares")["air"][:2] == pytest.approx([58 / 210] * 2)
    assert sum(table_of(rows, "Hits and misses")["air"][:4]) == 58
    assert table_of(rows, "Hausman-McFadden test of IIA")["air"][0] == pytest.approx(33.33668, abs=1e-3)
    (nest,) = table_of(rows, "Nests").values()
    assert [nest[0], nest[2]] == pytest.approx([0.51708, (nest[0] - 1) / nest[1]], rel=1e-4)


def test_a_refit_on_some_cases_gives_probabilities_for_all(travel, tmp_path):
    results = run_frame(tmp_path, travel, ("choice", f"$MNL {LONG} $NC", "gc"))
    refit = results.analysis.estimation.equations[0].spec.restricted(np.arange(840) < 400).fit()
    assert np.flatnonzero(refit.used).tolist() == list(range(0, 400, 4))
    assert refit.coef == pytest.approx(see_addin.fit(travel[:400], "choice", f"$MNL {LONG} $NC", ["gc"]).coef)
    weights = np.exp(refit.coef * travel.gc.to_numpy().reshape(-1, 4))
    assert_allclose(refit.classes.probabilities[:, ::4], weights.T / weights.sum(axis=1))


def test_shares_across_markets_are_weighted_choices(travel, tmp_path):
    counts = pd.crosstab(travel.hinc[travel.choice == 1], travel["mode"])[["air", "train", "bus", "car"]]
    frame = counts.assign(trips=counts.sum(axis=1)).reset_index()
    results = run_frame(tmp_path, frame, ("air, train, bus, car", "$MNL $TOTAL(trips) $WEIGHT(trips)", "hinc"))
    expected = see_addin.fit(travel, "choice", "$MNL $ID(individual) $ALT(mode)", ["hinc"])
    assert results.equations[0].coef == pytest.approx(expected.coef)
    assert path_of(results, "air predicted").sum() == pytest.approx(58)
