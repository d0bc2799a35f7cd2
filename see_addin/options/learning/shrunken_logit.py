"""$LASSO, $RIDGE and $ENET with $LOGIT."""

from dataclasses import replace

import numpy as np

from see_addin.expressions.render import to_text
from see_addin.expressions.tree import Coefficient, call, total
from see_addin.numerics.choice.likelihood import Estimate, shares_loglik
from see_addin.numerics.choice.links import LOGIT
from see_addin.numerics.learning.elastic_net import LogitNet
from see_addin.numerics.learning.scores import Truth
from see_addin.options import sample
from see_addin.options.choice.index import binary, read_sample
from see_addin.options.choice.outcomes import read_binary
from see_addin.options.choice.over_time import add_binary_rule
from see_addin.options.design import read_design
from see_addin.options.diagnostics import correlate
from see_addin.options.learning.shrinkage import Shrinkage, read_penalty
from see_addin.options.learning.splitting import Cases
from see_addin.options.registry import registry
from see_addin.options.results import Classes, Fit
from see_addin.options.scales import SCALES
from see_addin.options.spec import Spec
from see_addin.problems import SeeError


def penalised_logit(spec: Spec) -> Fit:
    penalty, _ = read_penalty(spec)
    for code in filter(spec.has, (*SCALES, "LS")):
        raise SeeError(f"${code} does not combine with $LOGIT.", "Remove it. For a term in logs, type LN(X).")
    outcome = read_binary(spec)
    design = read_design(spec, y=outcome.y)
    used, observed = design.used, np.array([1 - design.y.values, design.y.values])
    _, weights, totals = read_sample(spec, design, outcome, observed, coefficients=1)
    cases = Cases.of(Truth(observed[:, used], weights, np.ones((2, len(weights)), bool)), used)
    exact = binary(replace(spec, method=registry()["LOGIT"])).coef if penalty == 0 else None
    found = Shrinkage.of(spec, LogitNet, design, cases, exact)

    coef, index, name = found.coef, design.x @ found.coef, spec.row.y.text
    parts = [call("*", Coefficient(b), term.node) for b, term in zip(coef[1:].tolist(), design.terms[1:]) if b]
    left = name if outcome.is_share else f"P({name}={outcome.labels.names[1]})"
    equation = f"{left} = 1/(1 + EXP(-({to_text(total(Coefficient(float(coef[0])), *parts), t_values=True)})))"
    fit = Fit(equation, [term.name for term in design.terms], coef, np.full(len(coef), np.nan))
    fit.sample, fit.used = sample.describe(spec, used), used
    probabilities = np.asarray(found.net.expected(np.array([-index, index])), float)
    fit.observed, fit.fitted = design.y.values, probabilities[1]
    fit.classes = Classes(outcome.labels.names, observed, probabilities)
    n, loglik = float(weights.sum()), -float(found.net.losses(index[used], design.y.values[used]) @ weights)
    fit.stats.update(n=n, loglik=loglik, pseudo_r2=1 - loglik / shares_loglik(totals))
    found.describe(fit, {"n": n, "Log-likelihood": loglik, "Pseudo R²": fit.stats["pseudo_r2"]})
    if spec.within is None:
        correlate(design, fit)
    if spec.frame.axis or spec.has("CA"):
        certain = Estimate(coef, np.zeros((len(coef), len(coef))), np.ones(len(coef), bool), loglik, n)
        add_binary_rule(spec, design, fit, certain, LOGIT)
    else:
        fit.predictions = outcome.predictions(probabilities)
    return fit
