"""Whole commands, from the start of the process to the saved file: the forecast, and the draws."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import load_workbook

from benchmarks import agreement, hansl, peers
from benchmarks.contest import Case, Line, attempt
from benchmarks.measure import Bench, Usage, our_command, program
from benchmarks.models import HISTORY, YEARS, Model, regional

#: By the number of equations, how many times as fast as each peer we mean to be.
SCRIPT_GOALS = {50: 3, 1_000: 2}
MODELFLOW_GOALS = {1_000: 4, 10_000: 2}
OURS = "`see-addin run`"


def _name(kind: str, equations: int, irregular: bool) -> str:
    return f"{kind}-{equations}{'-irregular' * irregular}"


def _sheet(path: Path, name: str) -> list[list[Any]]:
    return load_workbook(path).get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)


def saved_forecasts(path: Path, model: Model) -> dict[str, list[float]]:
    """As they stand on the simulation sheet."""
    modelled = {equation.y for equation in model.equations}
    return {row[2]: row[3 + HISTORY : 3 + len(YEARS)] for row in _sheet(path, "simulation") if row[2] in modelled}


def _run_copy(bench: Bench, source: str, copy: str) -> Usage:
    return bench.whole(our_command("run", copy), partial(shutil.copy, bench.folder / source, bench.folder / copy))


def _results(bench: Bench) -> dict[str, Any]:
    """From a run that is not timed, because writing JSON is no part of the work."""
    bench.once(our_command("run", "input.xlsx", "-o", "untimed.xlsx", "--json", "ours.json"))
    return json.loads((bench.folder / "ours.json").read_text())


def _compare(peer: Line, first: Line, rerun: Line, goal: float | None) -> None:
    peer.compare(first, goal, rerun, "rerun")
    if goal and peer.usage and rerun.usage:
        peer.judge("rerun", peer.usage.cpu >= goal * rerun.usage.cpu)


def whole(equations: int, irregular: bool, bench: Bench, lines: list[Line], earlier: dict[str, list[Line]]) -> None:
    model, folder = regional(equations, irregular), bench.folder
    model.to_book(folder / "input.xlsx")
    with attempt(lines, OURS) as ours:
        results = _results(bench) if equations in SCRIPT_GOALS else {}
        ours.usage = _run_copy(bench, "input.xlsx", "first.xlsx")
    if not ours.usage:
        return
    forecasts = saved_forecasts(folder / "first.xlsx", model)
    with attempt(lines, "the same, rerun") as rerun:
        rerun.usage = _run_copy(bench, "first.xlsx", "again.xlsx")
        rerun.note = agreement.by_name("forecasts", saved_forecasts(folder / "again.xlsx", model), forecasts, 1e-12)
    if equations == 10_000:
        for line, tenth in zip(lines, earlier.get(_name("whole", 1_000, irregular), [])):
            if line.usage and tenth.usage:
                growth = line.usage.cpu / tenth.usage.cpu
                line.judge(f"{growth:.1f}× our time for 1,000, at most 12×", growth <= 12)
        for line in lines:
            line.judge("under 1 GB", bool(line.usage and line.usage.megabytes < 1024))
    if equations in SCRIPT_GOALS:
        with attempt(lines, "openpyxl and statsmodels", peer=True) as line:
            line.usage = bench.whole(program("script", "input.xlsx", "script.xlsx", python=peers.python("common")))
            theirs = {row[0]: [n for n in row[4:] if n != ""] for row in _sheet(folder / "script.xlsx", "results")[1:]}
            mine = {e["y"]: np.ravel([e["coef"], e["se"]], "F") for e in results["equations"] if e["coef"]}
            line.note = agreement.by_name("coefficients and errors", mine, theirs, 1e-6)
            _compare(line, ours, rerun, SCRIPT_GOALS[equations])
    with attempt(lines, "ModelFlow and statsmodels", peer=True) as line:
        model.to_csv(folder)
        line.usage = bench.whole(program("with_modelflow", YEARS[HISTORY], python=peers.python("modelflow")))
        solved = pd.read_csv(folder / "forecast.csv")[[equation.y for equation in model.equations]]
        line.note = agreement.by_name("forecasts", forecasts, solved[HISTORY:].to_dict("list"), 1e-5)
        _compare(line, ours, rerun, MODELFLOW_GOALS.get(equations))


def draws(equations: int, irregular: bool, bench: Bench, lines: list[Line], _: object, count: int = 1_000) -> None:
    model, folder = regional(equations, irregular, adjusted=False), bench.folder
    model.to_book(folder / "input.xlsx", {"draws": count})
    with attempt(lines, OURS) as ours:
        bands = _results(bench)["bands"]
        ours.usage = _run_copy(bench, "input.xlsx", "first.xlsx")
    if not ours.usage:
        return
    with attempt(lines, "gretl, with a written solver", peer=True) as line:
        model.to_csv(folder)
        (folder / "draws.inp").write_text(hansl.script(model, count, folder))
        line.usage = bench.whole([peers.gretl(), "--batch", "--quiet", "draws.inp"])
        line.program = line.program.replace("gretl", f"gretl {peers.gretl_version()}")
        names = [equation.y for block in model.blocks for equation in block]
        theirs = np.loadtxt(folder / "bands.csv", delimiter=",").reshape(-1, len(names), 3).T
        mine = [[bands[name][key][HISTORY:] for name in names if name in bands] for key in ("p10", "p50", "p90")]
        line.note = agreement.same_bands(mine, theirs, count)
        line.compare(ours, 10 if equations == 1_000 else None)


def _cases(kind: str, run: Any, title: str, sizes: dict[int, bool]) -> list[Case]:
    return [
        Case(_name(kind, size, odd), title.format(size) + ", irregular" * odd, partial(run, size, odd), slow)
        for size, slow in sizes.items()
        for odd in (False, True)
    ]


WHOLE = _cases("whole", whole, "{:,} equations", {50: False, 1_000: False, 10_000: True})
DRAWS = _cases("draws", draws, "1,000 draws of {:,} equations", {100: False, 1_000: True})
