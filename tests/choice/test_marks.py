"""How a table with a row per alternative marks the row chosen."""

import numpy as np
import pytest
import statsmodels.api as sm

import see_addin
from see_addin.problems import SeeError
from tests.choice.datasets import LONG, TRAVEL, load
from tests.learning.samples import rows_of
from tests.workbooks import path_of, solved


@pytest.fixture
def travel():
    return load("travelmode")[0]


@pytest.mark.parametrize("marks", [("rejected", "chosen"), (2, 1), (None, "x"), ("Not taken", "Taken")])
@pytest.mark.parametrize("step", [1, -1])
def test_the_mark_of_the_row_chosen_does_not_depend_on_which_comes_first(travel, marks, step):
    frame = travel.assign(choice=[marks[int(chosen)] for chosen in travel.choice])[::step].reset_index(drop=True)
    fit = see_addin.fit(frame, "choice", f"$MNL {LONG}", TRAVEL)
    assert fit.stats["loglik"] == pytest.approx(load("travelmode")[1]["clogit"]["loglik"])


def test_of_two_alternatives_the_words_must_say_which_is_chosen(travel):
    pairs = travel[travel["mode"].isin(["air", "car"])]
    pairs = pairs[pairs.groupby("individual").choice.transform("sum") == 1].reset_index(drop=True)
    air, car = pairs[::2], pairs[1::2]
    expected = sm.Logit(air.choice.to_numpy(), sm.add_constant(air.gc.to_numpy() - car.gc.to_numpy())).fit(disp=0)
    pairs = pairs.assign(clear=np.where(pairs.choice, "Taken", "not taken"), coded=2 - pairs.choice)
    for y in ("clear", "coded=1"):
        assert see_addin.fit(pairs[::-1], y, f"$MNL {LONG}", ["gc"]).coef == pytest.approx(expected.params)
    with pytest.raises(SeeError, match="not clear which of them marks the row chosen.*coded=1"):
        see_addin.fit(pairs, "coded", f"$MNL {LONG}", ["gc"])


def test_a_row_left_blank_as_not_chosen_is_not_filled_with_a_prediction(travel, tmp_path):
    frame = travel.assign(choice=travel.choice.where((travel.choice == 1) & (travel.individual < 210)))
    found = path_of(solved(tmp_path, rows_of(frame), [("choice", f"$MNL {LONG}", "gc")]), "choice")
    assert np.array_equal(found[:-4], frame.choice[:-4], equal_nan=True)
    assert sorted(found[-4:]) == [0, 0, 0, 1]
