"""How each feature's cost grows with its size, through every interface."""

import shutil
from collections.abc import Sequence
from typing import Any

from benchmarks import agreement
from benchmarks.contest import Line, attempt, figure, usage_cells
from benchmarks.features import Feature
from benchmarks.measure import Bench, Failed, Usage, our_command

HEADER = ["Work", "Through", "Small, CPU s", "Large, CPU s", "Wall s", "Peak MB", "Growth", "Goal", "Note"]
WAYS = {"cli": "command line", "path": "Python, path", "openpyxl": "openpyxl", "xlwings": "xlwings"}
#: Ten times the work may cost this many times as much.
MOST_GROWTH = 12


class _Sized:
    """A feature's workbooks at one size, and the first results that they gave."""

    def __init__(self, feature: Feature, size: int, bench: Bench) -> None:
        self.feature, self.bench = feature, Bench(bench.folder / str(size), min(bench.repeats, 3))
        self.bench.folder.mkdir()
        self.books = feature.write(size, self.bench.folder / "books")
        feature.write(feature.excel or 1, self.bench.folder / "first")
        self.results: dict[str, Any] | None = None

    def through(self, way: str) -> tuple[Usage, int]:
        """What a first run used, and its calls into Excel."""
        folder = self.bench.folder
        if way == "cli":
            command = our_command("run", *(folder / "copies" / book.name for book in self.books))
            return self.bench.whole(
                command, lambda: shutil.copytree(folder / "books", folder / "copies", dirs_exist_ok=True)
            ), 0
        usage, answer = self.bench.inside("our_runs", way)
        if not answer["results"].get(self.feature.shows):
            raise Failed(f"the results have no {self.feature.shows}")
        if self.results:
            agreement.same_results(answer["results"], self.results)
        self.results = self.results or answer["results"]
        return usage, answer.get("calls", 0)


def measure(feature: Feature, ways: Sequence[str], bench: Bench, lines: list[Line]) -> list[list[str]]:
    """The feature's rows of the table."""
    sized: dict[int, _Sized] = {}

    def run(size: int, way: str) -> tuple[Usage, int]:
        if size not in sized:
            sized[size] = _Sized(feature, size, bench)
        if way == "xlwings" and not sized[size].results:
            sized[size].through("path")
        return sized[size].through(way)

    rows: list[list[str]] = []
    for way in ways:
        size, cells = feature.excel if way == "xlwings" else feature.size, [""] * 4
        if not size:
            continue
        with attempt(lines, WAYS[way]) as line:
            (small, few), (large, many) = run(size, way), run(10 * size, way)
            growth, cells = large.cpu and large.cpu / small.cpu, [figure(small.cpu), *usage_cells(large)]
            if way == "xlwings":
                growth, cells = many / few, [f"{few:,} calls", f"{many:,} calls", "", ""]
                line.note = f"at {size:,} and {10 * size:,}"
            line.ratio = figure(growth)
            line.judge(f"{MOST_GROWTH}×", growth <= MOST_GROWTH)
        title = "" if rows else f"{feature.size:,} and {10 * feature.size:,} {feature.title}"
        rows.append([title, line.program, *cells, line.ratio, *(line.goals or [""]), line.note])
    return rows
