"""Tables to learn from."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.workbooks import case_rows

DATA = Path(__file__).parent / "data"


def diabetes():
    frame = pd.read_csv(DATA / "diabetes.csv")
    return frame, list(frame.columns[:-1])


def travel():
    return pd.read_csv(DATA.parents[1] / "choice" / "data" / "travelmode.csv")


def survey(n=300, seed=0):
    """BUY and USE depend on A and B, and not on NOISE."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 3)), columns=["A", "B", "NOISE"])
    frame["BUY"] = (2 * frame.A - frame.B + random.logistic(size=n) > 0.5).astype(float)
    frame["USE"] = 10 + 2 * frame.A - frame.B + random.normal(size=n)
    frame["PART"] = np.arange(n) % 4
    return frame


def economy(n=30, seed=0):
    """ELEC follows GDP with an elasticity of 0.8."""
    random = np.random.default_rng(seed)
    gdp = 100 * np.exp(np.cumsum(random.normal(0.03, 0.02, n)))
    columns = {"GDP": gdp, "RAIN": random.uniform(5, 9, n), "ELEC": gdp**0.8 * np.exp(random.normal(0, 0.01, n))}
    return pd.DataFrame(columns, index=range(1990, 1990 + n))


def rows_of(frame):
    return case_rows({name: column.tolist() for name, column in frame.items()})
