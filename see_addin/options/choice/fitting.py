"""What every choice model does around its likelihood: imposed values, errors, failures and the summary."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from see_addin.cells import key_of
from see_addin.expressions.evaluate import Mask
from see_addin.numerics.choice import failures
from see_addin.numerics.choice.arrays import Ints
from see_addin.numerics.choice.inference import ChiSquare, wald
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.regression import Errors
from see_addin.options import sample
from see_addin.options.base import Entry
from see_addin.options.design import fixed_by_name
from see_addin.options.diagnostics import check_terms
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count, did_you_mean, listing

FEW_SHARES = 15
_ENCLOSED, _LOOSE = re.compile(r"\([^()]*\)|\[[^]]*]"), re.compile("[-+<>=]")


class Parameter(NamedTuple):
    name: str
    kind: Literal["const", "slope", "cut", "lambda", "sd"]
    entry: Entry | None = None  # the X cell behind a slope


def named(spec: Spec, parameters: Sequence[Parameter], name: str, code: str) -> list[int]:
    """The coefficients that an argument names: one as it is reported, such as income[air], or all of an X cell's."""
    wanted = _bare(name)
    header, bracket, rest = wanted.partition("[")
    spellings = [_bare(entry.text) + bracket + rest for entry in spec.row.x if entry.header.casefold() == header]
    found = [at for at, parameter in enumerate(parameters) if _bare(parameter.name) == (spellings or [wanted])[0]]
    if not found and header == "const":
        found = [at for at, parameter in enumerate(parameters) if parameter.kind == "const" and not bracket]
    if found:
        return found
    if bracket and header and not any(_bare(entry.text) == wanted for entry in spec.row.x):
        names = [parameter.name for parameter in parameters]
        remedy = did_you_mean(name, names) or f"They are {listing(names, 20)}."
        raise SeeError(f"${code} names {name}, which is not a coefficient of this row.", remedy)
    entry = spec.entry(name, code)
    return [at for at, parameter in enumerate(parameters) if parameter.entry == entry]


def _bare(name: str) -> str:
    return key_of(name).replace(" ", "")


def one_named(spec: Spec, parameters: Sequence[Parameter], name: str, code: str) -> int:
    found = named(spec, parameters, name, code)
    if len(found) > 1:
        names = listing([parameters[at].name for at in found])
        raise SeeError(f"${code} names {name}, which has several coefficients: {names}.", "Name one of those.")
    return found[0]


def imposed(spec: Spec, parameters: Sequence[Parameter]) -> dict[int, float]:
    """$FIX, by the parameter's position."""
    fixed: dict[int, float] = {}
    for name, value in fixed_by_name(spec):
        position = one_named(spec, parameters, name, "FIX")
        parameter = parameters[position]
        if position in fixed:
            raise SeeError(f"$FIX names {parameter.name} twice.")
        if parameter.kind == "cut":
            raise SeeError(f"$FIX names {parameter.name}, and a cut cannot be imposed.")
        if (parameter.kind == "lambda" and value <= 0) or (parameter.kind == "sd" and value < 0):
            raise SeeError(f"$FIX gives {parameter.name} the value {value:g}, and it must be above zero.")
        fixed[position] = value
    return fixed


def errors_wanted(spec: Spec, used: Mask, shares: bool) -> Errors:
    """A share is not one draw of a choice, so the Hessian says nothing of its errors: they are always robust."""
    periods = np.flatnonzero(used) if spec.frame.axis and spec.has("ROBUST") else None
    return Errors(spec.has("ROBUST") or shares, periods, sample.clusters(spec, used))


def refuse_too_few(spec: Spec, observations: float, coefficients: int) -> None:
    if coefficients and observations <= coefficients:
        cause = f"There are too few observations: {observations:g} for {count(coefficients, 'coefficient')}."
        raise SeeError(cause, "Add data, widen the sample, or drop terms.", spec.row.y.cell)


def require_cases(spec: Spec) -> None:
    if spec.frame.axis and not spec.has("TRY"):
        raise SeeError(
            f"${spec.method.code} gives probabilities for {spec.row.y.text}, not one series to simulate.",
            "Add $TRY to estimate it all the same, or name a table of cases with $DATA. "
            "For shares over time, list their series in Y under $MNL.",
        )


@contextmanager
def explained(spec: Spec, parameters: Sequence[Parameter], rows: Ints) -> Iterator[None]:
    """Word a likelihood's failure. ``rows`` has the table row of each case in the sample."""
    try:
        yield
    except failures.FitFailure as failure:
        blamed = [parameters[position] for position in failure.parameters]
        cells = [parameter.entry.cell for parameter in blamed if parameter.entry]
        where = spec.frame.table.describe(rows[failure.cases]) if failure.cases else ""
        raise SeeError(*_wording(spec, failure, blamed, where), cells[-1] if cells else None) from None


def _wording(spec: Spec, failure: failures.FitFailure, blamed: list[Parameter], where: str) -> tuple[str, str]:
    names = listing([parameter.name for parameter in blamed], 20)
    slopes = [parameter.name for parameter in blamed if parameter.kind == "slope"]
    lambdas = [parameter.name for parameter in blamed if parameter.kind == "lambda"]
    match failure:
        case failures.Separated():
            return (
                f"Separation: {listing(slopes, 20) or names} can predict or rule out an outcome of {spec.row.y.text} "
                f"perfectly in {where}, so the coefficients have no finite estimate.",
                "Drop the term, merge rare levels or outcomes, add cases, or impose a coefficient with $FIX.",
            )
        case failures.NotIdentified() if lambdas:
            return (
                f"{listing(lambdas)} is not identified: the data cannot tell it from the other coefficients.",
                "Add a term that differs within the nest, change the nests, or impose it with $FIX.",
            )
        case failures.NotIdentified() if len(blamed) > 1:
            return f"{names} are not identified: in the sample they are collinear.", "Drop one of them."
        case failures.NotIdentified():
            return (
                f"{names} is not identified: in the sample it makes no difference between outcomes.",
                "Drop it, or impose its coefficient with $FIX.",
            )
        case failures.SplitPanel():
            return f"One person of $PANEL has different weights or clusters, in {where}.", "Give each person one."
        case failures.TooFewClusters():
            return "Robust errors need at least two cases or clusters.", ""
    cause = f"The fit did not converge: the likelihood has no clear maximum in {names or 'its terms'}."
    if lambdas:
        return f"{cause} λ runs off towards zero or infinity.", "Change the nests, or impose λ with $FIX."
    return cause, "Look for extreme values, or drop terms."


@dataclass
class Fitted:
    """An estimate, with what it is judged against. ``parameters`` are in the likelihood's order."""

    spec: Spec
    parameters: Sequence[Parameter]
    estimate: Estimate
    errors: Errors
    shares: bool
    constants_loglik: float
    equal_loglik: float  # with all outcomes on offer equally likely

    @cached_property
    def order(self) -> list[int]:
        """Constants, slopes as typed, and then the rest."""
        places = {entry: place for place, entry in enumerate(self.spec.row.x)}
        ranks = [places[p.entry] if p.entry else -1 if p.kind == "const" else len(places) for p in self.parameters]
        return sorted(range(len(ranks)), key=ranks.__getitem__)

    @property
    def sandwich(self) -> bool:
        return self.errors.robust or self.errors.clusters is not None

    def positions(self, *kinds: str) -> list[int]:
        return [at for at in self.order if self.parameters[at].kind in kinds]

    @cached_property
    def likelihood_ratio(self) -> ChiSquare | None:
        """Against constants alone, or under $NC against equal chances, if the model includes that one."""
        coef, free = self.estimate.coef, self.estimate.free
        neutral = [{"lambda": 1, "const": math.nan}.get(parameter.kind, 0) for parameter in self.parameters]
        df = int(free[self.positions("slope", "lambda", "sd")].sum())
        if self.shares or not df or (coef != neutral)[~free].any():
            return None
        null = self.equal_loglik if self.spec.has("NC") else self.constants_loglik
        return ChiSquare(max(0.0, 2 * (self.estimate.loglik - null)), df)

    @cached_property
    def wald(self) -> ChiSquare | None:
        """Given where the likelihood ratio is missing or rests on errors that the user doubts."""
        tested = [at for at in self.positions("slope") if self.estimate.free[at]]
        return wald(self.estimate, tested) if self.sandwich or not self.likelihood_ratio else None

    def fit(self, used: Mask, opening: str, closing: str = "") -> Fit:
        """The equation is the sum of the constants and slopes, between these texts."""
        spec, estimate, order = self.spec, self.estimate, self.order
        fit = Fit(terms=[self.parameters[at].name for at in order], sample=sample.describe(spec, used), used=used)
        fit.coef, fit.se = estimate.coef[order].astype(float), estimate.se[order].astype(float)
        fit.equation = opening + self._index(fit) + closing
        for at, name, text in zip(order, fit.terms, _coefficient_texts(fit)):
            fit.equation += f"; {name} = {text}" * (self.parameters[at].kind not in ("const", "slope"))
        size, loglik, null = int(estimate.free.sum()), estimate.loglik, self.constants_loglik
        fit.stats = {"n": estimate.n, "loglik": loglik, "loglik_null": null}
        if estimate.n > size:
            fit.stats["df"] = estimate.n - size
        if self.shares and size > 0 and estimate.n < FEW_SHARES:
            fit.remarks.append(f"With {count(int(estimate.n), 'observation')}, robust errors tend to be too small.")
        if null < 0:
            fit.stats["pseudo_r2"] = 1 - loglik / null
            fit.remarks.append(f"Pseudo R² {1 - loglik / null:.4f}.")
        else:
            fit.remarks.append("No pseudo R²: every case has the same outcome.")
        if not self.shares:
            fit.stats.update(aic=2 * size - 2 * loglik, bic=size * math.log(estimate.n) - 2 * loglik)
        for key, title, test in (("lr", "Likelihood ratio", self.likelihood_ratio), ("wald", "Wald", self.wald)):
            if test:
                fit.stats.update({key: test.statistic, f"{key}_df": test.df, f"{key}_p": test.p})
                p = "p < 0.0001" if test.p < 1e-4 else f"p = {test.p:.4f}"
                fit.remarks.append(f"{title} χ²({test.df}) = {test.statistic:,.2f}, {p}.")
        check_terms(spec, fit, [self.parameters[at].entry for at in order])
        return fit

    def _index(self, fit: Fit) -> str:
        parts = []
        for at, name, text in zip(self.order, fit.terms, _coefficient_texts(fit)):
            if name == "const" and self.parameters[at].kind == "const":
                parts.append(text)
            elif self.parameters[at].kind in ("const", "slope"):
                parts.append(f"{text}*({name})" if _LOOSE.search(_ENCLOSED.sub("", name)) else f"{text}*{name}")
        joined = "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
        return parts[0] + joined if parts else "0"


def _coefficient_texts(fit: Fit) -> list[str]:
    return [f"{b:.6g}" + f" ({z:.2f})" * (z == z) for b, z in zip(fit.coef.tolist(), fit.t.tolist())]
