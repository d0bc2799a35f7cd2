"""Timing one call inside a process, without its imports and its reading of data."""

import json
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ENOUGH_SECONDS = 1.0
ANSWER = "answer.json"


def timed(call: Callable[[Any], Any], prepare: Callable[[], Any], most: int) -> tuple[list[float], Any]:
    """CPU seconds, wall seconds and peak memory of the median run of ``call(prepare())``, and what it returned."""
    runs: list[list[float]] = []
    while len(runs) < most and sum(wall for _, wall, _ in runs) < ENOUGH_SECONDS:
        result = None
        given = prepare()
        cpu, wall = time.process_time(), time.perf_counter()
        result = call(given)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        runs.append([cpu, wall, runs[0][2] if runs else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss])
        del given
    return sorted(runs)[(len(runs) - 1) // 2], result


def hand_over(usage: list[float], answer: dict[str, Any]) -> None:
    text = json.dumps({"usage": usage, **answer}, default=lambda array: np.asarray(array).tolist())
    Path(ANSWER).write_text(text)


def time_fit(fit: Callable[[Any], dict[str, Any]], most: int) -> None:
    """A first, untimed fit on a part of the data takes the lazy imports and the compilers' work."""
    import pandas as pd

    fit(pd.DataFrame(dict(np.load("first.npz"))))
    frame = pd.DataFrame(dict(np.load("data.npz")))
    hand_over(*timed(fit, lambda: frame, most))
