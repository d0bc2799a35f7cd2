"""The data of the fits. Terms are the columns that start with x."""

import numpy as np
import pandas as pd

from benchmarks.measure import ROOT
from benchmarks.peers import Absent


def _terms(rows: int, columns: int) -> tuple[pd.DataFrame, np.random.Generator]:
    """Normal terms that share a factor, so that each pair has a correlation of 0.2."""
    random = np.random.default_rng(0)
    x = random.normal(size=(columns, rows)) + random.normal(size=rows) / 2
    return pd.DataFrame({f"x{number}": values for number, values in enumerate(x, 1)}), random


def _index(frame: pd.DataFrame) -> np.ndarray:
    return frame.to_numpy() @ np.resize([0.5, -0.4, 0.3, -0.2], frame.shape[1])


def binary(cases: int, terms: int) -> pd.DataFrame:
    frame, random = _terms(cases, terms)
    return frame.assign(y=(_index(frame) + random.logistic(0.3, size=cases) > 0).astype(int))


def conditional(cases: int, alternatives: int, terms: int) -> pd.DataFrame:
    frame, random = _terms(cases * alternatives, terms)
    utilities = (_index(frame) + random.gumbel(size=len(frame))).reshape(cases, alternatives)
    case, alt = np.divmod(np.arange(len(frame)), alternatives)
    return frame.assign(y=(utilities.argmax(axis=1)[case] == alt).astype(int), case=case + 1, alt=alt + 1)


def sparse(cases: int, terms: int) -> pd.DataFrame:
    """A third of the terms matter."""
    frame, random = _terms(cases, terms)
    return frame.assign(y=3 + 2 * _index(frame.iloc[:, ::3]) + random.normal(size=cases))


def _outside(name: str) -> pd.DataFrame:
    path = ROOT.parent / "shared" / "outside" / "choice" / name
    if not path.exists():
        raise Absent(f"{name} may not be copied into the project, and ../shared is not here")
    return pd.read_csv(path)


def electricity() -> pd.DataFrame:
    """Kenneth Train's choices of electricity supplier, with a row for each alternative."""
    wide = _outside("electricity.csv")
    case, alt = np.divmod(np.arange(4 * len(wide)), 4)
    names = ["pf", "cl", "loc", "wk", "tod", "seas"]
    terms = {f"x{name}": wide[[f"{name}{n}" for n in "1234"]].to_numpy(float).ravel() for name in names}
    chosen, person = wide["choice"].to_numpy()[case] == alt + 1, wide["id"].to_numpy()[case]
    return pd.DataFrame({**terms, "y": chosen.astype(int), "case": case + 1, "alt": alt + 1, "person": person})


def swissmetro() -> pd.DataFrame:
    """The commuters and business travellers of Bierlaire, Axhausen and Abay (2001), in hundreds of each unit."""
    trips = _outside("swissmetro.csv").query("PURPOSE in (1, 3) and CHOICE != 0")
    scaled = trips.filter(regex="_(TT|CO)$") / 100
    scaled.loc[trips["GA"] == 1, ["TRAIN_CO", "SM_CO"]] = 0.0
    return pd.concat([scaled, trips.filter(regex="_AV$|^CHOICE$")], axis=1).reset_index(drop=True)
