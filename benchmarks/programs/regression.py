"""One row of a test model in statsmodels, for the two scripts that estimate with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import statsmodels.api as sm


def regress(series: Mapping[str, np.ndarray], years: np.ndarray, y: str, option: str, terms: Sequence[str]) -> Any:
    columns = [np.ones(len(years))]
    for term in terms:
        prefix, _, name = term.rpartition(".")
        if prefix == "dum":
            columns.append((years == int(name)).astype(float))
        else:
            lag = int(prefix[3:] or 0)
            values = np.concatenate([np.full(lag, np.nan), series[name][: len(years) - lag]])
            columns.append(np.log(values) if "$DL" in option else values)
    left = np.log(series[y]) if "$DL" in option or "$SL" in option else series[y]
    return sm.OLS(left, np.column_stack(columns), missing="drop").fit()
