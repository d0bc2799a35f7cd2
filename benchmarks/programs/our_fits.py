"""One row through see_addin.fit: our_fits.py REPEATS Y OPTIONS X..."""

import sys
from functools import partial
from typing import Any

import pandas as pd

import see_addin
from benchmarks.programs.stopwatch import time_fit


def fit(y: str, options: str, x: list[str], frame: pd.DataFrame) -> dict[str, Any]:
    found = see_addin.fit(frame, y, options, x)
    numbers = {"coef": found.coef, "se": found.se, "loglik": found.stats["loglik"], "lambda": found.stats.get("lambda")}
    return {"terms": found.terms, **numbers}


if __name__ == "__main__":
    repeats, y, options, *x = sys.argv[1:]
    time_fit(partial(fit, y, options, x), int(repeats))
