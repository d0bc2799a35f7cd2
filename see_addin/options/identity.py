"""Identities: Y is a formula."""

from see_addin.expressions.tree import Category, Text, walk
from see_addin.options.base import Option
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import SeeError


def identity(spec: Spec) -> Fit:
    entries = spec.row.x
    if not entries:
        raise SeeError(f"The identity for {spec.row.y.text} has no formula.", "Type it in X1, without the leading =.")
    if len(entries) > 1:
        raise SeeError("An identity has one formula.", f"Join this to the one in {entries[0].header}.", entries[1].cell)
    formula = spec.right[0]
    for node in walk(formula):
        if isinstance(node, Category):
            raise SeeError("cat. belongs in a regression, not in an identity.", cell=entries[0].cell)
        if isinstance(node, Text) and spec.frame.axis:
            raise SeeError("Series over time are numbers, and this formula holds text.", cell=entries[0].cell)
    return Fit(f"{spec.row.y.text} = {entries[0].text.removeprefix('=').strip()}", rules=[spec.rule(formula)])


OPTIONS = [
    Option(
        "EQ",
        "$EQ",
        "Identity, also typed as = alone: Y is the formula in X1. It fills Y's blank history too.",
        estimate=identity,
        kind="identity",
        accepts=("KEEP", "DATA", "TRY"),
    ),
    Option(
        "HIST",
        "$HIST",
        "An identity for history alone, beside another row that forecasts the same Y.",
        estimate=identity,
        kind="identity",
        accepts=("EQ", "DATA"),
    ),
]
