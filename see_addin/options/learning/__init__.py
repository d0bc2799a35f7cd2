"""Shrinkage, cross-validation, trees and TasteNet. A module here is imported only when a row needs it."""

from see_addin.options import sample
from see_addin.options.base import MANY, Option
from see_addin.options.choice import SHAPING, deferred
from see_addin.options.results import Fit
from see_addin.options.scales import SCALES
from see_addin.options.spec import Spec


def _shrink(spec: Spec) -> Fit:
    if spec.has("LOGIT"):
        return deferred("learning.shrunken_logit", "penalised_logit")(spec)
    return deferred("learning.shrinkage", "penalised_regression")(spec)


_trees = deferred("learning.ensembles", "trees")
_validate = deferred("learning.ranking", "cross_validate")
_SHRINKING = (*sample.SAMPLING, *SCALES, "LS", "LOGIT", "ORDER", "CA", "FIX", "EXPECT", "WEIGHT")
_LEARNING = (*sample.SAMPLING, "WEIGHT", "TUNE")
_SCORED = (
    *("LS", "TL", "TG", "AUTO", "LASSO", "RIDGE", "ENET", "RF", "ADA"),
    *("LOGIT", "PROBIT", "OLOGIT", "OPROBIT", "MNL", "NL", "MIXED", "TASTENET"),
)

OPTIONS = [
    Option(
        "LASSO",
        "$LASSO",
        "Lasso: shrinks the coefficients and drops weak terms. λ comes from cross-validation, or type $LASSO(0.1).",
        (0, 1),
        _shrink,
        accepts=_SHRINKING,
    ),
    Option(
        "RIDGE",
        "$RIDGE",
        "Ridge: shrinks the coefficients and keeps every term. λ comes from cross-validation, or type $RIDGE(0.1).",
        (0, 1),
        _shrink,
        accepts=_SHRINKING,
    ),
    Option(
        "ENET",
        "$ENET",
        "Elastic net: half lasso, half ridge. $ENET(0.1, 0.3) sets λ and the lasso's share; $ENET(cv, 0.3) the share.",
        (0, 2),
        _shrink,
        accepts=_SHRINKING,
    ),
    Option(
        "RF",
        "$RF",
        "Random forest, on a table of cases. It classifies where Y is 0/1 or text, or with $RF(classes).",
        (0, 1),
        _trees,
        accepts=_LEARNING,
    ),
    Option(
        "ADA",
        "$ADA",
        "AdaBoost, on a table of cases. It classifies where Y is 0/1 or text, or with $ADA(classes).",
        (0, 1),
        _trees,
        accepts=_LEARNING,
    ),
    Option("TUNE", "$TUNE(40)", "Bayesian search of the settings of $RF or $ADA, over that many trials.", (0, 1)),
    Option(
        "TASTENET",
        "$TASTENET(AGE, cat.INCOME)",
        "As $MNL, but each alternative's constant and coefficients are a small network's function of these traits.",
        (1, MANY),
        deferred("learning.tastenet", "tastenet"),
        accepts=(*SHAPING, "MNL", "FIX", "HIDDEN", "NEG", "POS", "PENALTY"),
    ),
    Option("HIDDEN", "$HIDDEN(16)", "The width of each hidden layer of $TASTENET; there is none unless given.", (1, 5)),
    Option("NEG", "$NEG(X2)", "Under $TASTENET, everybody's taste for these terms is negative.", (1, MANY)),
    Option("POS", "$POS(X4)", "Under $TASTENET, everybody's taste for these terms is positive.", (1, MANY)),
    Option("PENALTY", "$PENALTY(0.001)", "The penalty on the weights of $TASTENET; else by cross-validation.", (1, 1)),
    Option(
        "CV",
        "$CV(5)",
        "Score the row on data that it was not estimated on, and rank the scored rows that share its Y. $CV(5, id) "
        "keeps each id in one fold. Over time, folds go forward.",
        (0, 2),
        joins=_SCORED,
        together=_validate,
    ),
    Option(
        "FOLDS",
        "$FOLDS(col)",
        "As $CV, on the folds that this column gives.",
        (1, 1),
        joins=_SCORED,
        excludes=("CV",),
        together=_validate,
    ),
]
