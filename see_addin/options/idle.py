"""Terms that a part of the sample says nothing of, for cross-validation and the backtest."""

from dataclasses import replace

import numpy as np

from see_addin.cells import key_of
from see_addin.expressions.evaluate import Column, present
from see_addin.expressions.tree import Category
from see_addin.options import sample
from see_addin.options.spec import Spec
from see_addin.problems import SeeError

#: Codes whose arguments name terms, which therefore stay.
_NAMING = ("FIX", "MIXED", "NEG", "POS")


def without_idle_terms(spec: Spec) -> Spec:
    """The row without those terms and instruments that keep one value in its sample, such as a later year's dummy."""
    columns = {entry: _values(spec, entry.text) for entry in spec.row.x}
    known = [present(values) for values in (_values(spec, spec.row.y.text), *columns.values()) if values is not None]
    used = np.logical_and.reduce([sample.wanted(spec), *known])

    def is_idle(values: Column | None) -> bool:
        if values is None or used.sum() < 2:
            return False
        first = values[used][0]
        return bool((values[used] == first).all() and (first == 0 or not spec.has("NC")))

    named = {_bare(name) for code in _NAMING for typed in spec.arguments.get(code, ()) for name in _names(typed)}
    idle = [e for e, values in columns.items() if named.isdisjoint(map(_bare, (e.header, e.text))) and is_idle(values)]
    arguments = {code: typed for code, typed in spec.arguments.items() if code not in ("EXPECT", "WTP")}
    if spec.has("IV"):
        headers = {_bare(entry.header) for entry in idle}
        arguments["IV"] = [t for t in arguments["IV"] if _bare(t) not in headers and not is_idle(_values(spec, t))]
    return replace(spec, row=replace(spec.row, x=[e for e in spec.row.x if e not in idle]), arguments=arguments)


def _values(spec: Spec, text: str) -> Column | None:
    """None for what is its method's to read, such as {}_COST or a list of shares."""
    try:
        node = spec.parse(text.removeprefix("="))
        return spec.frame.levels(node.of if isinstance(node, Category) else node)
    except SeeError:
        return None


def _bare(text: str) -> str:
    return key_of(text).replace(" ", "")


def _names(argument: str) -> set[str]:
    """The X cells that an argument such as X2[air]=0.5 may mean."""
    name = argument.rpartition("=")[0] or argument
    return {argument, name, name.partition("[")[0]}
