"""Single fits, from a DataFrame in memory to coefficients and errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import see_addin
from benchmarks import agreement, peers, samples
from benchmarks.contest import Case, Line, attempt
from benchmarks.measure import Bench

#: The rows of the untimed first fit: whole cases, whether they have four alternatives or five.
FIRST_ROWS = 2_000


class Peer(NamedTuple):
    label: str
    environment: str
    function: str
    tolerance: float
    goal: float | None = None
    #: The most that we mean to use of its memory, as one part in this many.
    memory: int | None = None


@dataclass(frozen=True)
class Fit:
    """``order`` lists our terms as the peers order them, where that is not as they come."""

    kind: str
    data: Callable[[], pd.DataFrame]
    options: str
    rivals: Sequence[Peer]
    y: str = "y"
    x: Sequence[str] = ()
    order: Sequence[str] = ()

    def terms(self, frame: pd.DataFrame) -> list[str]:
        return list(self.x or frame.filter(regex="^x"))

    def agree(self, frame: pd.DataFrame, ours: dict[str, Any], theirs: dict[str, Any], tolerance: float) -> str:
        if self.kind != "lasso":
            return agreement.same_fit(ours, theirs, tolerance)
        # Folds and grids differ, and so does λ. The fitted values must be near, and the coefficients equal at one λ.
        x = np.column_stack([np.ones(len(frame)), frame[self.terms(frame)]])
        mine, other = ((x @ fit["coef"] - frame[self.y].mean()) / frame[self.y].std() for fit in (ours, theirs))
        fitted = agreement.close("fitted values", mine, other, len(frame) ** -0.5, floor=1)
        there = see_addin.fit(frame, self.y, f"$LASSO({theirs['lambda']:.15f})", self.terms(frame))
        return f"{fitted}, {agreement.same_fit({'coef': there.coef}, theirs, tolerance)} at its λ"

    def __call__(self, bench: Bench, lines: list[Line], _: object) -> None:
        with attempt(lines, "`see_addin.fit`") as ours:
            frame = self.data()
            for name, part in {"data": frame, "first": frame[:FIRST_ROWS]}.items():
                np.savez(bench.folder / name, **{column: values.to_numpy() for column, values in part.items()})
            ours.usage, answer = bench.inside("our_fits", self.y, self.options, *self.terms(frame))
        if not ours.usage:
            return
        order = [answer["terms"].index(term) for term in self.order or answer["terms"]]
        answer |= {key: [answer[key][place] for place in order] for key in ("coef", "se")}
        with attempt(lines, "our numerics alone") as bare:
            bare.usage, other = bench.inside("bare_fits", self.kind)
            bare.note = self.agree(frame, answer, other, 1e-5)
        for peer in self.rivals:
            with attempt(lines, peer.label, peer=True) as line:
                line.usage, other = bench.inside("peer_fits", peer.function, python=peers.python(peer.environment))
                line.note = self.agree(frame, answer, other, peer.tolerance)
                line.compare(ours, peer.goal, bare, "numerics")
                if peer.memory:
                    line.judge(
                        f"1/{peer.memory} of its memory", ours.usage.megabytes * peer.memory <= line.usage.megabytes
                    )


_LONG = "$ID(case) $ALT(alt) $NC"
BINARY = Fit(
    "binary",
    partial(samples.binary, 1_000_000, 20),
    "$LOGIT",
    [
        Peer("statsmodels", "common", "statsmodels_binary", 1e-6, goal=3),
        Peer("scikit-learn, without errors", "common", "sklearn_binary", 1e-2),
    ],
)
CONDITIONAL = Fit(
    "conditional",
    partial(samples.conditional, 200_000, 5, 10),
    f"$MNL {_LONG}",
    [Peer("xlogit", "common", "xlogit_conditional", 1e-3, goal=4)],
)
MIXED = Fit(
    "mixed",
    samples.electricity,
    f"$MIXED(X1, X2, X3, X4, X5, X6) $PANEL(person) $DRAWS(600) {_LONG}",
    [Peer("xlogit", "common", "xlogit_mixed", 1e-3, goal=5, memory=3)],
)
NESTED = Fit(
    "nested",
    samples.swissmetro,
    "$NL(existing: TRAIN CAR) $ALTS(1=TRAIN, 2=SM, 3=CAR) $AVAIL({}_AV) $BASE(SM)",
    [Peer("larch", "larch", "larch_nested", 1e-2, goal=5)],
    y="CHOICE",
    x=["{}_TT", "{}_CO"],
    order=["{}_TT", "{}_CO", "const[TRAIN]", "const[CAR]", "lambda[existing]"],
)


def lasso(cases: int, terms: int) -> Case:
    peer = Peer("scikit-learn's LassoCV", "common", "sklearn_lasso", 1e-2, goal=1)
    fit = Fit("lasso", partial(samples.sparse, cases, terms), "$LASSO", [peer])
    return Case(f"lasso-{cases}", f"cross-validated lasso, {cases:,} × {terms}", fit)


FITS = [
    Case("binary", "binary logit, 1,000,000 × 20", BINARY),
    Case("conditional", "conditional logit, 200,000 × 5 × 10", CONDITIONAL),
    Case("mixed", "mixed logit, electricity suppliers, 600 draws", MIXED),
    Case("nested", "nested logit, Swissmetro", NESTED),
    lasso(10_000, 200),
    lasso(40, 10),
]
