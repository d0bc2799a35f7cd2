"""Published data with other programs' results, and simulated choices."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from see_addin.numerics.choice.design import Design

OWN = Path(__file__).parent / "data"
OUTSIDE = Path(__file__).parents[3] / "shared" / "outside" / "choice"

LONG = "$ID(individual) $ALT(mode) $BASE(car)"
TRAVEL = ["gc", "ttme", 'IF(ALT="air", hinc, 0)']


def load(name):
    """The data and the stored results."""
    folder = OWN if (OWN / f"{name}.csv").exists() else OUTSIDE
    if not (folder / f"{name}.csv").exists():
        pytest.skip(f"{name}.csv may not be copied into the project, and ../shared is absent")
    return pd.read_csv(folder / f"{name}.csv"), json.loads((folder / f"{name}.json").read_text())


def random_design(rng, cases, alternatives=4, attributes=2, traits=1, offered=0.8):
    """Constants, unequal choice sets and a base that is not the first."""
    available = rng.random((alternatives, cases)) < offered
    available[rng.integers(alternatives, size=cases), np.arange(cases)] = True
    rows = np.vstack([np.ones(cases), 1 + rng.normal(size=(traits, cases))])
    return Design(2 + rng.normal(size=(attributes, alternatives, cases)), rows, available, base=1, constant=True)


def choose(rng, utilities, available):
    """The alternative of highest utility after Gumbel noise, as 0/1."""
    noisy = np.where(available, utilities + rng.gumbel(size=utilities.shape), -np.inf)
    return (noisy == noisy.max(axis=0)).astype(float)


def jacobian(function, at, step=1e-5):
    """By central differences; the parameters are the last axis."""
    moves = step * np.eye(len(at))
    return np.stack([np.subtract(function(at + move), function(at - move)) / (2 * step) for move in moves], axis=-1)
