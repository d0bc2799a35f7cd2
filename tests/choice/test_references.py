"""Rows of a model against the stored results of R, statsmodels, Stata, Biogeme and xlogit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import see_addin
from tests.choice.datasets import LONG, TRAVEL, load

SWISS = "$ALTS(1=TRAIN, 2=SM, 3=CAR) $AVAIL({}_AV) $BASE(SM) $WHERE(AND(OR(PURPOSE=1, PURPOSE=3), CHOICE<>0))"
SWISS_TERMS = ["{}_TT/100", 'IF(AND(GA=1, ALT<>"CAR"), 0, {}_CO/100)']
SWISS_NAMES = {"asc_train": "const[TRAIN]", "asc_car": "const[CAR]", "b_time": SWISS_TERMS[0], "b_cost": SWISS_TERMS[1]}
SWISS_NAMES["b_time_s"] = f"sd[{SWISS_TERMS[0]}]"
ANES = ["logpopul", "selfLR", "age", "educ", "income"]


def ours(name, names):
    """Our name for another program's."""
    stem, _, alternative = name.replace("(Intercept)", "const").replace("iv:", "lambda:").partition(":")
    stem = names.get(stem, stem)
    return f"cut[{stem}]" if "|" in stem else f"{stem}[{alternative}]" if alternative else stem


def assert_matches(fit, stored, names=None, se="se", factor=1.0, rtol=1e-4):
    table, names = fit.table(), names or {}
    assert fit.stats["loglik"] == pytest.approx(stored["loglik"], rel=1e-6)
    coef = stored["coef"] | stored.get("cutpoints", {})
    assert len(coef) == len(fit.terms)
    for name, value in coef.items():
        assert table.coef[ours(name, names)] == pytest.approx(value, rel=rtol), name
        if se:
            assert table.se[ours(name, names)] == pytest.approx(stored[se][name] * factor, rel=rtol), name


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_spector(model):
    frame, stored = load("spector")
    stored, terms = stored[model], ["GPA", "TUCE", "PSI"]
    fit = see_addin.fit(frame, "GRADE", f"${model}", terms)
    assert_matches(fit, stored)
    assert_matches(see_addin.fit(frame, "GRADE", f"${model} $ROBUST", terms), stored, {}, "se_hc0", (32 / 31) ** 0.5)
    theirs = {"loglik_null": "loglik_null", "lr": "lr_chi2", "pseudo_r2": "mcfadden_r2", "aic": "aic", "bic": "bic"}
    assert {key: fit.stats[key] for key in theirs} == pytest.approx({key: stored[at] for key, at in theirs.items()})
    assert fit.stats["accuracy"] == 26 / 32
    effects = fit.extra["effects"]
    for place in ("at_means", "average"):
        slopes, changes = (
            stored["marginal_effects"][f"{place}_{kind}"] for kind in ("derivative", "dummies_as_0_to_1_change")
        )
        for suffix, part in (("", "dydx"), ("_se", "se")):
            assert effects[place + suffix] == pytest.approx(slopes[part], rel=1e-5)
            assert effects[f"change_{place}{suffix}"] == pytest.approx({"PSI": changes[part]["PSI"]}, rel=1e-5)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_ordered_votes(link):
    frame, stored = load("anes96")
    stored = stored[f"ordered_{link}_R"]
    if link == "logit":  # polr's Hessian is a coarse difference, 2e-4 off for this term; this is statsmodels' value
        stored["se"]["age"] = 0.00373141057
    assert_matches(see_addin.fit(frame, "PID", f"$o{link}", ANES), stored)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_ordered_labels(link):
    frame, stored = load("ologit_ucla")
    order = "$ORDER(unlikely, somewhat likely, Very Likely)"
    fit = see_addin.fit(frame, "apply_label", f"$o{link} {order}", ["pared", "public", "gpa"])
    assert_matches(fit, stored[f"{link}_R"], {"0|1": "unlikely|somewhat likely", "1|2": "somewhat likely|Very Likely"})


def test_multinomial_votes():
    frame, stored = load("anes96")
    stored, fit = stored["mnlogit"], see_addin.fit(frame, "PID", "$MNL", ANES)
    flat = {
        part: {f"{term}:{level[-1]}": value for level, row in stored[part].items() for term, value in row.items()}
        for part in ("coef", "se")
    }
    assert_matches(fit, stored | flat)
    assert fit.stats["loglik_null"] == pytest.approx(stored["loglik_null"])
    effects = [list(fit.extra["effects"]["average"][term]["all"].values()) for term in ANES]
    assert_allclose(effects, stored["average_marginal_effects"]["dydx"], rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("clogit", TRAVEL),
        ("clogit_gc_invt", ["gc", "invt"]),
        ("clogit_full", ["gc", "ttme", "invt", "invc", "hinc"]),
        ("constants_only", []),
    ],
)
def test_travel_mode(name, terms):
    frame, stored = load("travelmode")
    fit = see_addin.fit(frame, "choice", f"$MNL {LONG}", terms)
    assert_matches(fit, stored[name], {"hinc_air": TRAVEL[2]})
    assert fit.stats["n"] == 210
    assert fit.stats["loglik_null"] == pytest.approx(stored["constants_only"]["loglik"])
    for expected in stored[name].get("elasticities", ()):
        cross = dict.fromkeys(["train", "bus", "car"], expected["cross_mean"])
        found = fit.extra["elasticities"][expected["attribute"]]["air"]
        assert found == pytest.approx({"air": expected["direct_mean"], **cross}, rel=1e-5)


def test_travel_mode_robust_and_nested():
    frame, stored = load("travelmode")
    names = {"hinc_air": TRAVEL[2]}
    robust = see_addin.fit(frame, "choice", f"$MNL {LONG} $ROBUST", TRAVEL)
    assert_matches(robust, stored["clogit"], names, "se_robust_hc0", (210 / 209) ** 0.5)
    for nests in ("ground: train bus car; fly: air", "ground: Train, BUS, car"):
        assert_matches(
            see_addin.fit(frame, "choice", f"$NL({nests}) {LONG}", TRAVEL), stored["nested_rum"], names, None
        )


@pytest.mark.parametrize(
    ("name", "options", "more"), [("no_constants", "$NC", []), ("constants", "", []), ("income", "", ["income"])]
)
def test_heating(name, options, more):
    frame, stored = load("heating")
    fit = see_addin.fit(frame, "depvar", f"$MNL $BASE(hp) {options}", ["ic.{}", "oc.{}", *more])
    assert_matches(fit, stored[name], {"ic": "ic.{}", "oc": "oc.{}"})


def test_heating_and_cooling():
    frame, stored = load("hc")
    cool, room = 'OR(ALT="gcc", ALT="ecc", ALT="erc", ALT="hpc")', 'OR(ALT="erc", ALT="er")'
    terms = ["ich.{}", "och.{}", f"icca*{cool}", f"occa*{cool}", f"income*{room}", f"income*{cool}", cool]
    names, nests = dict(zip(stored["clogit"]["coef"], terms)), "$NC $NL(cooling: gcc ecc erc hpc; other: gc ec er)"
    assert_matches(see_addin.fit(frame, "depvar", "$MNL $NC", terms), stored["clogit"], names)
    # mlogit stopped short of the maximum. The likelihood agrees at its point, and SciPy's BFGS on a separately
    # written likelihood climbs from there to the values below.
    two = stored["nested_two_lambdas"]
    fixed = ", ".join(f"{ours(name, names)}={value}" for name, value in two["coef"].items())
    assert_matches(see_addin.fit(frame, "depvar", f"{nests} $FIX({fixed})", terms), two, names, None)
    free = see_addin.fit(frame, "depvar", nests, terms)
    assert [free.stats["loglik"], *free.coef[-2:]] == pytest.approx([-177.809779, 0.600981, 0.445986], abs=1e-5)
    one = stored["nested_one_lambda"]
    value = one["coef"].pop("iv")
    one["coef"] |= {"iv:cooling": value, "iv:other": value}
    fixed = f"$FIX(lambda[cooling]={value}, lambda[other]={value})"
    assert_matches(see_addin.fit(frame, "depvar", f"{nests} {fixed}", terms), one, names, None)


def test_swissmetro():
    frame, stored = load("swissmetro")
    assert_matches(see_addin.fit(frame, "CHOICE", f"$MNL {SWISS}", SWISS_TERMS), stored["mnl"], SWISS_NAMES)
    robust = see_addin.fit(frame, "CHOICE", f"$MNL {SWISS} $ROBUST", SWISS_TERMS)
    assert_matches(robust, stored["mnl"], SWISS_NAMES, "se_robust", (6768 / 6767) ** 0.5)
    nested = stored["nested"]
    mu = nested["coef"].pop("nest_parameter")
    nested["coef"]["iv:old"], nested["se"]["iv:old"] = 1 / mu, nested["se"]["nest_parameter"] / mu**2
    assert_matches(see_addin.fit(frame, "CHOICE", f"$NL(old: TRAIN CAR) {SWISS}", SWISS_TERMS), nested, SWISS_NAMES)


def test_swissmetro_mixture_within_simulation_noise():
    frame, stored = load("swissmetro")
    stored, fit = stored["normal_mixture_mc"], see_addin.fit(frame, "CHOICE", f"$MIXED(X1) {SWISS}", SWISS_TERMS)
    assert fit.stats["loglik"] == pytest.approx(stored["loglik"], abs=1.5)
    table = fit.table().loc[[SWISS_NAMES[name] for name in stored["coef"]]]
    assert_allclose(table.coef, list(stored["coef"].values()), atol=0.01)
    assert_allclose(table.se, list(stored["se"].values()), rtol=0.01)


@pytest.mark.parametrize("draws", [0, 100, 600])
def test_electricity_suppliers(draws):
    frame, stored = load("electricity")
    names = {name: name + "{}" for name in stored["clogit"]["coef"]}
    options = f"$MIXED(X1, X2, X3, X4, X5, X6) $PANEL(id) $DRAWS({draws})" if draws else "$MNL"
    fit = see_addin.fit(frame, "choice", f"{options} $NC", list(names.values()))
    names |= {f"sd.{name}": f"sd[{term}]" for name, term in names.items()}
    assert_matches(fit, stored[f"mixed_{draws}_R" if draws else "clogit"], names, None if draws else "se")
    assert fit.stats["n"] == len(frame)
    assert np.all(fit.table().se > 0)
