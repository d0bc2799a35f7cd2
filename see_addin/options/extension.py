"""Carrying a driver forward from its own values: at a growth rate, in straight lines, or unchanged."""

from dataclasses import replace

import numpy as np

from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.tree import Coefficient, Interpolated, Number, call, lagged
from see_addin.options import sample
from see_addin.options.base import Option
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.periods import Axis
from see_addin.problems import SeeError

#: A rate typed without its % sign is believed up to this size: 0.04 is 4%, but 0.2 and 4 are doubtful.
LARGEST_BARE_RATE = 0.1


def _axis(spec: Spec) -> Axis:
    if spec.row.x:
        remedy = "Clear this cell; a rate goes in brackets, as in $TG(3%)."
        raise SeeError(f"${spec.method.code} uses Y's own values, and takes no X.", remedy, spec.row.x[0].cell)
    return spec.axis(spec.method.code)


def trend_growth(spec: Spec) -> Fit:
    axis, fit = _axis(spec), Fit()
    rate = _given_rate(spec) if spec.arguments["TG"] else _past_rate(spec, axis, fit)
    factor = (1 + rate) ** (axis.seasons / axis.per_year)
    fit.rules = [spec.rule(call("*", lagged(spec.left, axis.seasons), Coefficient(factor)))]
    fit.equation = f"{spec.row.y.text} grows by {rate:.2%} a {'period' if axis.frequency == 'serial' else 'year'}"
    fit.extra["growth_rate"] = rate
    return fit


def _given_rate(spec: Spec) -> float:
    text = spec.arguments["TG"][0]
    node = spec.parse(text)
    if not isinstance(node, Number):
        remedy = f"For a rate that varies, use = with lag1.{spec.target.name}*(1+{text})."
        raise SeeError(f"$TG takes a rate such as 3%, not {text}.", remedy)
    if "%" not in text and abs(node.value) >= LARGEST_BARE_RATE:
        raise SeeError(f"$TG({text}) would mean {node.value:.0%} a year.", f"Type the per cent sign: $TG({text}%).")
    if node.value < -1:
        raise SeeError(f"Nothing can grow by {text}.")
    if spec.has("SAMPLE") or spec.has("WHERE"):
        raise SeeError("$TG has a given rate here, so no sample is used.", "Remove the rate or the sample.")
    return node.value


def _past_rate(spec: Spec, axis: Axis, fit: Fit) -> float:
    name, values = spec.row.y.text, evaluate(spec.left, spec.frame)
    periods = np.flatnonzero(sample.wanted(spec) & ~np.isnan(values))
    if len(periods) < 2:
        raise SeeError(f"There are too few observations of {name} for a growth rate.", "Give one, as in $TG(3%).")
    first, last = int(periods[0]), int(periods[-1])
    if not values[first] * values[last] > 0 or values[periods].min() < 0 < values[periods].max():
        raise SeeError(
            f"{name} changes sign or is zero between {axis.label(first)} and {axis.label(last)}, "
            "so it has no growth rate.",
            "Give a rate, as in $TG(3%), choose other periods with $SAMPLE, or use $TL.",
        )
    if (last - first) % axis.seasons and last - first > axis.seasons:
        start = axis.label(first + (last - first) % axis.seasons)
        spec.warn(
            f"The growth rate of {name} runs from {axis.label(first)} to {axis.label(last)}, "
            "which are different seasons.",
            f"If {name} is seasonal, add $SAMPLE({start}..).",
        )
    fit.sample, fit.stats["n"] = f"{axis.label(first)}..{axis.label(last)}", float(len(periods))
    return float((values[last] / values[first]) ** (axis.per_year / (last - first))) - 1


def interpolation(spec: Spec) -> Fit:
    _axis(spec)
    target, frame = spec.target, spec.frame
    if spec.left != target:
        raise SeeError("$IP draws lines through typed values, so Y must be a plain name.", cell=spec.row.y.cell)
    known = ~np.isnan(frame.column(target.key))
    if target.key in frame.table.series:
        known |= ~np.isnan(frame.table.read(target.key)[0])
    if not known.any():
        raise SeeError(f"{target.name} has no values to draw lines through.", "Type some on the data sheet.")
    rule = spec.rule(Interpolated(target, tuple(np.flatnonzero(known).tolist())))
    return Fit(
        f"{target.name} runs in straight lines between its typed values",
        rules=[replace(rule, keeps_typed=True, fills_gaps=True)],
    )


def hold(spec: Spec) -> Fit:
    _axis(spec)
    return Fit(f"{spec.row.y.text} stays at its last value", rules=[spec.rule(lagged(spec.left, 1))])


OPTIONS = [
    Option(
        "TG",
        "$TG(3%)",
        "Trend growth from Y's last value, at this yearly rate or, without one, at the sample's compound rate.",
        (0, 1),
        trend_growth,
        "extension",
        sample.SAMPLING,
    ),
    Option(
        "IP",
        "$IP",
        "Straight lines between the values typed on the data sheet; the last one is held.",
        estimate=interpolation,
        kind="extension",
        accepts=("KEEP", "TRY"),
    ),
    Option("HOLD", "$HOLD", "Hold Y's last value.", estimate=hold, kind="extension", accepts=("KEEP", "TRY")),
]
