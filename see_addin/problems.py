"""What went wrong, where, and how to mend it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from see_addin.cells import Cell

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Problem:
    """``cause`` and ``remedy`` are whole sentences for an analyst who does not know Python."""

    severity: Severity
    cause: str
    remedy: str = ""
    cell: Cell | None = None

    @property
    def message(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    def __str__(self) -> str:
        return f"{self.cell}: {self.message}" if self.cell else self.message


class SeeError(ValueError):
    """Input that cannot be used. Raised without a cell, it takes that of the ``Problems.at`` around it."""

    def __init__(self, cause: str, remedy: str = "", cell: Cell | None = None) -> None:
        super().__init__(cause, remedy, cell)
        self.problem = Problem("error", cause, remedy, cell)

    def __str__(self) -> str:
        return str(self.problem)


class Problems:
    """Every problem of one run, each once, so that the user can mend them all at a sitting."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self.failed = False

    def __iter__(self) -> Iterator[Problem]:
        return iter(sorted(self._found, key=lambda problem: ("error", "warning", "note").index(problem.severity)))

    def add(self, problem: Problem) -> None:
        self._found[problem] = None
        self.failed |= problem.severity == "error"

    def error(self, cause: str, remedy: str = "", cell: Cell | None = None) -> None:
        self.add(Problem("error", cause, remedy, cell))

    def warn(self, cause: str, remedy: str = "", cell: Cell | None = None) -> None:
        self.add(Problem("warning", cause, remedy, cell))

    def note(self, cause: str, remedy: str = "", cell: Cell | None = None) -> None:
        self.add(Problem("note", cause, remedy, cell))

    def refuse(self, errors: Sequence[Problem]) -> None:
        """Record all these errors, and raise the first to give up the work in hand."""
        for error in errors:
            self.add(error)
        if errors:
            raise SeeError(errors[0].cause, errors[0].remedy, errors[0].cell)

    @contextmanager
    def at(self, cell: Cell | None) -> Iterator[None]:
        """Record a SeeError raised in the block, and go on after the block."""
        try:
            yield
        except SeeError as error:
            self.add(replace(error.problem, cell=error.problem.cell or cell))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, or nothing."""
    from difflib import get_close_matches

    spelled = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spelled, n=1, cutoff=0.6)
    return f"Did you mean {spelled[nearest[0]]}?" if nearest else ""


def listing(words: Sequence[object], most: int = 8) -> str:
    """``a, b and c``; a long list is cut short."""
    shown = [str(word) for word in words[:most]]
    if len(words) > most:
        shown.append(f"{len(words) - most} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def count(number: int, noun: str) -> str:
    """``1 error``, ``2 errors``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
