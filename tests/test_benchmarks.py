"""The benchmarks' models run, and their checks can fail. No peer is needed, and no speed is asserted."""

import sys

import numpy as np
import pytest

pytest.importorskip("resource", reason="The benchmarks need Linux or macOS.")

from benchmarks import agreement, report, samples
from benchmarks.__main__ import TABLES, main
from benchmarks.agreement import Disagree
from benchmarks.commands import saved_forecasts
from benchmarks.contest import Line, attempt
from benchmarks.features import FEATURES
from benchmarks.measure import Bench, Failed, Usage
from benchmarks.models import HISTORY, YEARS, regional
from benchmarks.peers import Absent
from benchmarks.programs.regression import regress
from tests.workbooks import run_ok


@pytest.mark.parametrize("irregular", [False, True])
def test_the_test_model_is_estimated_as_the_peers_do_it_and_forecast(irregular, tmp_path):
    model = regional(50, irregular)
    results = run_ok(model.to_book(tmp_path / "model.xlsx"))
    ours = {row.y: row.coef for row in results.equations if row.coef}
    theirs = {e.y: regress(model.series, np.array(YEARS), *e).params for e in model.equations if e.option != "="}
    assert len(results.equations) == 50 and len(theirs) == 25
    agreement.by_name("coefficients", ours, theirs, 1e-8)
    forecasts = {equation.y: results.simulation[equation.y][HISTORY:] for equation in model.equations}
    agreement.by_name("forecasts", saved_forecasts(results.path, model), forecasts, 1e-12)
    loops = {len(block) for block in model.blocks} - {1}
    assert len(loops) > 1 if irregular else loops == {5}


@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.name)
def test_each_feature_runs_and_shows(feature, tmp_path):
    books = feature.write(feature.excel or 2, tmp_path / "books")
    assert run_ok(books[-1]).to_json()[feature.shows]


def test_each_invented_case_makes_one_choice():
    assert (samples.conditional(50, 5, 3).groupby("case")["y"].sum() == 1).all()


@pytest.mark.parametrize(
    "theirs",
    [{"a": [1, 2.001]}, {"a": [1, None]}, {"a": [1]}, {"b": [1, 2]}, {"a": [1, 2], "b": [3]}, {}],
    ids=["number", "missing", "short", "name", "extra", "empty"],
)
def test_other_numbers_or_names_disagree(theirs):
    assert agreement.by_name("x", {"a": [1, 2]}, {"a": [1, 2.00002]}, 1e-4) == "x 1e-05"
    with pytest.raises(Disagree):
        agreement.by_name("x", {"a": [1, 2]}, theirs, 1e-4)


@pytest.mark.parametrize("change", [{"coef": [1, 2.1]}, {"se": [0.1, 0.21]}, {"loglik": -100.01}])
def test_another_fit_disagrees(change):
    fit = {"coef": [1, 2], "se": [0.1, 0.2], "loglik": -100.0}
    agreement.same_fit(fit, fit, 1e-2)
    with pytest.raises(Disagree):
        agreement.same_fit(fit, fit | change, 1e-2)
    with pytest.raises(Disagree):
        agreement.same_results({"equations": [fit]}, {"equations": [fit | change]})


@pytest.mark.parametrize("centre, spread", [(0.3, 1), (0, 1.06)])
def test_bands_agree_within_their_noise_alone(centre, spread):
    random = np.random.default_rng(0)

    def bands(centre=0, spread=1):
        return np.quantile(random.normal(centre, spread, (1000, 200)), [0.1, 0.5, 0.9], axis=0)

    agreement.same_bands(bands(), bands(), 1000)
    with pytest.raises(Disagree):
        agreement.same_bands(bands(centre, spread), bands(), 1000)


@pytest.mark.parametrize(
    "error, peer, sound", [(Disagree, True, False), (Failed, False, False), (Failed, True, True), (Absent, True, True)]
)
def test_only_our_failures_and_differing_answers_fail_the_command(error, peer, sound):
    lines = []
    with attempt(lines, "program", peer):
        raise error("the cause")
    assert lines[0].sound is sound and "the cause" in lines[0].note and not lines[0].goals


def test_a_goal_is_met_or_missed():
    ours, peer = Line("ours", Usage(2, 1, 1)), Line("peer", Usage(6, 1, 1))
    peer.compare(ours, 3)
    peer.compare(ours, 4)
    assert (peer.ratio, peer.goals) == ("3.00", ["3×: met", "4×: **missed**"])


def test_a_process_is_charged_its_own_memory_and_its_failure_is_told(tmp_path):
    bench, ballast = Bench(tmp_path, 1), b"x" * 2**27
    assert 50 < bench.whole([sys.executable, "-S", "-c", "b'x' * (50 * 2**20)"]).megabytes < len(ballast) / 2**20
    with pytest.raises(Failed, match="no luck"):
        bench.whole([sys.executable, "-S", "-c", "raise SystemExit('no luck')"])


def test_only_the_text_between_a_tables_markers_is_rewritten():
    page = "Before\n<!-- fits -->\nold\n<!-- end of fits -->\nAfter"
    assert report.rewritten(page, "fits", "new") == page.replace("old", "new")
    with pytest.raises(ValueError):
        report.rewritten(page, "draws", "new")
    assert all("NEW" in report.rewritten(report.PAGE.read_text("utf-8"), table, "NEW") for table in TABLES)


def test_cases_are_chosen_by_name(capsys):
    assert main(["--list", "lasso*", "loop"]) == 0
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["lasso-10000", "lasso-40", "loop"]
    for wrong in (["nothing"], ["--write", "loop"], ["--write", "--quick"]):
        with pytest.raises(SystemExit, match="2"):
            main(wrong)
