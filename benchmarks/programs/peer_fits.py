"""The peers' fits, with their default settings: peer_fits.py REPEATS NAME

Coefficients come in one order: any constant, the terms, the alternatives' constants, then spreads or λ.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.programs.stopwatch import time_fit

Answer = dict[str, Any]
MODES = {1: "TRAIN", 2: "SM", 3: "CAR"}
NESTED = ["time", "cost", "train", "car", "nest"]


def statsmodels_binary(frame: pd.DataFrame) -> Answer:
    import statsmodels.api as sm

    found = sm.Logit(frame["y"], sm.add_constant(frame.filter(regex="^x"))).fit(disp=False)
    return {"coef": found.params, "se": found.bse, "loglik": found.llf}


def sklearn_binary(frame: pd.DataFrame) -> Answer:
    from sklearn.linear_model import LogisticRegression

    found = LogisticRegression(C=np.inf).fit(frame.filter(regex="^x"), frame["y"])
    return {"coef": [*found.intercept_, *found.coef_[0]]}


def _long(frame: pd.DataFrame) -> dict[str, Any]:
    x = frame.filter(regex="^x")
    return {"X": x, "y": frame["y"], "varnames": list(x), "alts": frame["alt"], "ids": frame["case"], "verbose": 0}


def xlogit_conditional(frame: pd.DataFrame) -> Answer:
    from xlogit import MultinomialLogit

    model = MultinomialLogit()
    model.fit(**_long(frame))
    return {"coef": model.coeff_, "se": model.stderr, "loglik": model.loglikelihood}


def xlogit_mixed(frame: pd.DataFrame) -> Answer:
    """Its default errors are not the Hessian's, so they are computed and not compared."""
    from xlogit import MixedLogit

    model, given = MixedLogit(), _long(frame)
    model.fit(**given, panels=frame["person"], randvars=dict.fromkeys(given["varnames"], "n"), n_draws=600)
    means, spreads = np.split(model.coeff_, 2)
    return {"coef": [*means, *np.abs(spreads)], "loglik": model.loglikelihood}


def larch_nested(frame: pd.DataFrame) -> Answer:
    import larch
    from larch import P, X

    model = larch.Model(larch.Dataset.construct.from_idco(frame.rename_axis(index="case"), alts=MODES))
    model.availability_co_vars = {code: f"{mode}_AV" for code, mode in MODES.items()}
    model.choice_co_code = "CHOICE"
    for code, mode in MODES.items():
        utility = P.time * X(f"{mode}_TT") + P.cost * X(f"{mode}_CO")
        model.utility_co[code] = utility if mode == "SM" else utility + P(mode.lower())
    model.graph.new_node(parameter="nest", children=[1, 3], name="existing")
    model.set_cap(15)
    found = model.maximize_loglike(quiet=True)
    model.calculate_parameter_covariance()
    order = [list(model.pnames).index(name) for name in NESTED]
    return {"coef": model.pvals[order], "se": model.pstderr[order], "loglik": float(found.loglike)}


def sklearn_lasso(frame: pd.DataFrame) -> Answer:
    from sklearn.linear_model import LassoCV
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    found = LassoCV().fit(scaler.fit_transform(frame.filter(regex="^x")), frame["y"])
    coef = found.coef_ / scaler.scale_
    return {"coef": [found.intercept_ - coef @ scaler.mean_, *coef], "lambda": found.alpha_}


if __name__ == "__main__":
    time_fit(globals()[sys.argv[2]], int(sys.argv[1]))
