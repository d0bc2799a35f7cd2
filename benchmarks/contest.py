"""One piece of work done by us and by the peers, and the table of such contests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from benchmarks.agreement import Disagree
from benchmarks.measure import Bench, Failed, Usage
from benchmarks.peers import Absent

HEADER = ["Work", "Program", "CPU s", "Wall s", "Peak MB", "Its CPU ÷ ours", "Goal", "Largest gap, or a note"]


@dataclass
class Line:
    """One program's figures. It is ``sound`` unless the answers differ or we gave none."""

    program: str
    usage: Usage | None = None
    ratio: str = ""
    goals: list[str] = field(default_factory=list)
    note: str = ""
    sound: bool = True

    def judge(self, goal: str, met: bool) -> None:
        self.goals.append(f"{goal}: {'met' if met else '**missed**'}")

    def compare(self, ours: "Line", goal: float | None = None, other: "Line | None" = None, label: str = "") -> None:
        """A peer's time over ours, and over that of our ``other`` line in brackets. Call it once the answers agree."""
        assert self.usage and ours.usage
        ratio = self.usage.cpu / ours.usage.cpu
        self.ratio = figure(ratio)
        if other and other.usage:
            self.ratio += f" ({label} {figure(self.usage.cpu / other.usage.cpu)})"
        if goal:
            self.judge(f"{goal:g}×", ratio >= goal)


@dataclass(frozen=True)
class Case:
    """``run`` fills a list with lines, and may look at those of earlier cases by name."""

    name: str
    title: str
    run: Callable[[Bench, list[Line], dict[str, list[Line]]], None]
    slow: bool = False


@contextmanager
def attempt(lines: list[Line], program: str, peer: bool = False) -> Iterator[Line]:
    """Add a line, and on it whatever stops the block."""
    lines.append(line := Line(program))
    try:
        yield line
    except Absent as error:
        line.note = f"absent: {error}"
    except Failed as error:
        line.note, line.sound = f"**failed**: {error}", peer
    except Disagree as error:
        line.note, line.sound = f"**answers differ**: {error}", False


def figure(number: float) -> str:
    """Three digits, or two below 1."""
    return (
        f"{number:,.0f}" if number >= 100 else f"{number:.1f}" if number >= 10 else f"{number:#.{2 + (number >= 1)}g}"
    )


def usage_cells(usage: Usage | None) -> list[str]:
    return [figure(usage.cpu), figure(usage.wall), f"{usage.megabytes:,.0f}"] if usage else ["", "", ""]


def rows(case: Case, lines: list[Line]) -> list[list[Any]]:
    return [
        [
            case.title * (line is lines[0]),
            line.program,
            *usage_cells(line.usage),
            line.ratio,
            "; ".join(line.goals),
            line.note,
        ]
        for line in lines
    ]
