"""Running a program in a fresh process, and what it used. This needs Linux or macOS."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.programs.stopwatch import ANSWER

ROOT = Path(__file__).resolve().parents[1]
MOST_SECONDS = 300
#: A command is not repeated once its runs have taken this long.
ENOUGH_SECONDS = 4.0

Command = Sequence[object]


class Failed(Exception):
    """A program gave no answer."""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    @classmethod
    def of(cls, cpu: float, wall: float, peak: float) -> "Usage":
        """``peak`` is in the system's own unit."""
        return cls(cpu, wall, peak / (2**20 if sys.platform == "darwin" else 2**10))


def program(name: str, *arguments: object, python: object = sys.executable) -> Command:
    return [python, "-m", f"benchmarks.programs.{name}", *arguments]


def our_command(*arguments: object) -> Command:
    return [sys.executable, "-m", "see_addin", *arguments]


@dataclass
class Bench:
    """A scratch folder to run in, and the most runs to take a median of."""

    folder: Path
    repeats: int

    def once(self, command: Command) -> Usage:
        used, log = self.folder / "used.txt", self.folder / "output.txt"
        launch = [sys.executable, "-IS", ROOT / "benchmarks" / "programs" / "launch.py", used, *command]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, launch)),
                cwd=self.folder,
                env=environment,
                process_group=0,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            process.wait(MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failed(f"stopped after {MOST_SECONDS} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if process.returncode:
            lines = log.read_text(errors="replace").strip().splitlines() or [f"exit status {process.returncode}"]
            raise Failed(next((line for line in lines if line.startswith("error")), lines[-1])[:200])
        return Usage.of(*map(float, used.read_text().split()))

    def whole(self, command: Command, prepare: Callable[[], object] = lambda: None) -> Usage:
        """The median run of a command, from the start of its process to the end."""
        runs: list[Usage] = []
        while len(runs) < self.repeats and sum(run.wall for run in runs) < ENOUGH_SECONDS:
            prepare()
            runs.append(self.once(command))
        return sorted(runs)[(len(runs) - 1) // 2]

    def inside(self, name: str, *arguments: object, python: object = sys.executable) -> tuple[Usage, dict[str, Any]]:
        """What a program that times itself reports."""
        self.once(program(name, self.repeats, *arguments, python=python))
        answer = json.loads((self.folder / ANSWER).read_text())
        return Usage.of(*answer.pop("usage")), answer
