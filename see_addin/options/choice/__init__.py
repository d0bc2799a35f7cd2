"""Choice models: logit, probit, ordered, multinomial, nested and mixed."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from see_addin.options.base import MANY, Option
from see_addin.options.sample import SAMPLING

#: What a method that reads its data with ``choices.read_choices`` accepts.
SHAPING = ("ID", "ALT", "ALTS", "AVAIL", "BASE", "NC", "WEIGHT", *SAMPLING)

_INFERENCE = ("FIX", "EXPECT", "ROBUST", "CLUSTER")
_ORDERED = (*SAMPLING, *_INFERENCE, "WEIGHT", "ORDER")
_BINARY = (*_ORDERED, "NC", "CA", "WTP")
_SEVERAL = (*SHAPING, *_INFERENCE, "WTP")


def deferred(module: str, function: str) -> Callable[[Any], Any]:
    """A function of a module under ``options`` that is imported on first use, as most workbooks never need it."""
    return lambda argument: getattr(import_module(f"see_addin.options.{module}"), function)(argument)


_binary, _ordered = deferred("choice.index", "binary"), deferred("choice.index", "ordered")

OPTIONS = [
    Option("LOGIT", "$LOGIT", "Logit: Y is 0/1, two labels, or a share.", estimate=_binary, accepts=_BINARY),
    Option("PROBIT", "$PROBIT", "Probit: Y is 0/1, two labels, or a share.", estimate=_binary, accepts=_BINARY),
    Option("OLOGIT", "$OLOGIT", "Ordered logit: Y is a rating or a rank.", estimate=_ordered, accepts=_ORDERED),
    Option("OPROBIT", "$OPROBIT", "Ordered probit: Y is a rating or a rank.", estimate=_ordered, accepts=_ORDERED),
    Option("ORDER", "$ORDER(Low, Medium, High)", "Y's labels from lowest to highest.", (2, MANY)),
    Option(
        "MNL",
        "$MNL",
        "Multinomial and conditional logit. Y is the alternative chosen; 0/1 with $ID and $ALT; or a list of shares. "
        "{} in a name stands for each alternative, and ALT is its label.",
        estimate=deferred("choice.several", "multinomial"),
        accepts=(*_SEVERAL, "TOTAL", "CA"),
    ),
    Option(
        "NL",
        "$NL(ground: train bus car; fly: air)",
        "Nested logit. An alternative that is not listed stands alone.",
        (1, MANY),
        estimate=deferred("choice.several", "nested"),
        accepts=(*_SEVERAL, "MNL"),
    ),
    Option(
        "MIXED",
        "$MIXED(X1, X2)",
        "Mixed logit: these terms' coefficients vary normally between people.",
        (1, MANY),
        estimate=deferred("choice.several", "mixed"),
        accepts=(*_SEVERAL, "MNL", "PANEL", "DRAWS"),
    ),
    Option(
        "ID", "$ID(person)", "With a row per alternative: the column, or columns, that identify a choice.", (1, MANY)
    ),
    Option("ALT", "$ALT(mode)", "With a row per alternative: the column that names it.", (1, 1)),
    Option("ALTS", "$ALTS(1=TRAIN, 2=SM, 3=CAR)", "The alternatives, as labels or as code=label.", (2, MANY)),
    Option("AVAIL", "$AVAIL({}_AV)", "An alternative is on offer where this is not 0.", (1, 1)),
    Option("BASE", "$BASE(car)", "The alternative without a constant; else the first.", (1, 1)),
    Option("TOTAL", "$TOTAL(GEN)", "The series listed in Y are parts of this total.", (1, 1)),
    Option("PANEL", "$PANEL(id)", "Under $MIXED, choices with the same id share their coefficients.", (1, 1)),
    Option("DRAWS", "$DRAWS(600)", "Halton draws for each person under $MIXED; 600 unless given.", (1, 1)),
    Option("WTP", "$WTP(X1)", "Report willingness to pay, with this term as the cost.", (1, 1)),
]
