"""``run``, ``check`` and ``solve``, on one workbook or many."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from glob import glob
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from see_addin.api import run
from see_addin.engine.run import Stage
from see_addin.job import Results

MOST_FITS, MOST_PROBLEMS = 25, 30
_COLUMNS = {"n": ("n", ",.0f"), "R2": ("r2", ".4f"), "DW": ("dw", ".2f")}


class _Done(NamedTuple):
    ok: bool
    summary: str
    problems: str
    data: dict[str, Any] | None


def run_stage(arguments: Namespace, parser: ArgumentParser) -> int:
    # Windows' shells leave wildcards to the program.
    named = [
        Path(found)
        for book in arguments.books
        for found in ([] if book.exists() else sorted(glob(str(book)))) or [book]
    ]
    books = list({book.resolve(): book for book in named if len(named) == 1 or not book.name.startswith("~$")}.values())
    output = arguments.output and Path(arguments.output)
    is_folder = output and (os.path.isdir(output) or arguments.output.endswith(("/", os.sep)))
    if output and len(books) > 1 and not (is_folder and len({book.stem for book in books}) == len(books)):
        parser.error("with several books, -o must be a folder, and their names must differ")
    if arguments.json and Path(arguments.json).suffix.lower().startswith((".xl", ".ods")):
        parser.error("--json takes the name of a JSON file to write, not a workbook")
    if is_folder:
        output.mkdir(parents=True, exist_ok=True)
    jobs = books, repeat(output), repeat(arguments.command), repeat(bool(arguments.json))
    if len(books) > 2:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(len(books), os.cpu_count() or 1, 16)) as pool:
            done = [_show(outcome, arguments) for outcome in pool.map(_run, *jobs)]
    else:
        done = [_show(outcome, arguments) for outcome in map(_run, *jobs)]
    if arguments.json:
        text = json.dumps(done[0].data if len(books) == 1 else [outcome.data for outcome in done], allow_nan=False)
        if arguments.json == "-":
            print(text)
        else:
            Path(arguments.json).parent.mkdir(parents=True, exist_ok=True)
            Path(arguments.json).write_text(text + "\n", encoding="utf-8")
    return 0 if all(outcome.ok for outcome in done) else 1


def _run(book: Path, output: Path | None, stage: Stage, with_json: bool) -> _Done:
    results = run(book, output, stage)
    problems = [f"{problem.severity}: {problem}" for problem in results.problems]
    if len(problems) > MOST_PROBLEMS:
        problems[MOST_PROBLEMS:] = [f"and {len(problems) - MOST_PROBLEMS:,} more"]
    outcome = f"{results.path}: {results.outcome}" if results.path else f"{book}: not changed."
    data = {"book": str(book), "output": results.path and str(results.path), **results.to_json()} if with_json else None
    return _Done(results.ok, "\n".join([*_fits(results), outcome]), "\n".join(problems), data)


def _show(done: _Done, arguments: Namespace) -> _Done:
    if done.problems:
        print(done.problems, file=sys.stderr)
    print(done.summary, file=sys.stderr if arguments.json == "-" else sys.stdout)
    return done


def _fits(results: Results) -> list[str]:
    equations = (
        results.analysis.estimation.equations if results.analysis and results.ok and results.stage != "check" else []
    )
    fits = [(equation.row, equation.fit) for equation in equations if equation.fit and equation.fit.reports]
    rows = [["Row", "Y", "Options", *_COLUMNS, "Check"]]
    for row, fit in fits[:MOST_FITS]:
        stats = {"r2": fit.stats.get("pseudo_r2"), **fit.stats}
        numbers = ["" if stats.get(key) is None else format(stats[key], form) for key, form in _COLUMNS.values()]
        rows.append(
            [
                str(row.number),
                _cut(row.y.text, 20),
                _cut(row.option.text or "$LS", 20),
                *numbers,
                _cut(" ".join(fit.remarks) or "OK", 56),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "><<>>><", widths)).rstrip() for row in rows
    ]
    return (lines if fits else []) + [f"and {len(fits) - MOST_FITS:,} more"] * (len(fits) > MOST_FITS)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
