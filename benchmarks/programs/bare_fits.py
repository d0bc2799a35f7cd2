"""The fits in see_addin.numerics alone, with no reading of a table, checks or report: bare_fits.py REPEATS NAME"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.programs.stopwatch import time_fit
from see_addin.numerics.choice.binary import Binary
from see_addin.numerics.choice.covariance import Errors
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.mixed import Mixed
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.nested import Nested
from see_addin.numerics.learning.elastic_net import ElasticNet
from see_addin.numerics.learning.folds import deal, each_held_out
from see_addin.numerics.threads import one_thread

Answer = dict[str, Any]


def _answer(estimate: Estimate) -> Answer:
    return {"coef": estimate.coef, "se": estimate.se, "loglik": estimate.loglik}


def _long(frame: pd.DataFrame) -> tuple[Design, np.ndarray]:
    """From a row for each alternative, with as many for every case."""
    width = frame["alt"].nunique()
    x = np.array([column.to_numpy().reshape(-1, width).T for _, column in frame.filter(regex="^x").items()])
    chosen = np.array(frame["y"].to_numpy().reshape(-1, width).T, float, order="C")
    return Design(x, np.empty((0, x.shape[2])), np.ones(chosen.shape, bool)), chosen


def binary(frame: pd.DataFrame) -> Answer:
    return _answer(Binary.of(frame.filter(regex="^x").to_numpy().T, frame["y"].to_numpy(float)).fit(Errors()))


def conditional(frame: pd.DataFrame) -> Answer:
    return _answer(Multinomial.of(*_long(frame)).fit(Errors()))


def mixed(frame: pd.DataFrame) -> Answer:
    design, chosen = _long(frame)
    person = pd.factorize(frame["person"].to_numpy()[:: len(chosen)])[0]
    return _answer(Mixed.of(design, chosen, range(design.size), 600, person).fit(Errors()))


def nested(frame: pd.DataFrame) -> Answer:
    def by_mode(name: str) -> np.ndarray:
        return frame[[f"{mode}_{name}" for mode in ("TRAIN", "SM", "CAR")]].to_numpy(float).T

    design = Design(np.array([by_mode("TT"), by_mode("CO")]), np.ones((1, len(frame))), by_mode("AV") > 0, 1, True)
    chosen = (frame["CHOICE"].to_numpy() == np.array([[1], [2], [3]])).astype(float)
    return _answer(Nested.of(design, chosen, [[0, 2]]).fit(Errors()))


def lasso(frame: pd.DataFrame) -> Answer:
    size = len(frame)
    net = ElasticNet(frame.filter(regex="^x").to_numpy(), frame["y"].to_numpy(), np.ones(size), np.zeros(size), 1.0)
    grid = net.grid()
    best = net.held_out_losses(grid, each_held_out(deal(np.zeros(size, int), 5, 0))).mean(axis=0).argmin()
    return {"coef": net.in_units(net.path(grid[: best + 1]))[-1], "lambda": grid[best]}


if __name__ == "__main__":
    time_fit(one_thread()(globals()[sys.argv[2]]), int(sys.argv[1]))
