"""TasteNet: a multinomial logit whose coefficients, the tastes, are a network's function of a chooser's traits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Mask, softmax
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.failures import NotConverged
from see_addin.numerics.learning.elastic_net import moments
from see_addin.numerics.learning.folds import Fold
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.threads import one_thread

MOST_ITERATIONS = 10_000
#: The largest slope of the mean loss, in any parameter, that counts as a minimum.
FLAT, ROUGHLY_FLAT = 2e-5, 1e-4
PENALTIES = (1.0, 0.1, 0.03, 0.01, 5e-3, 2e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
CLEAR_RISE = 0.002
#: The penalty on biases, times n. It only keeps them finite.
BIAS_PENALTY = 0.01


@dataclass(frozen=True)
class Architecture:
    """``signs`` and ``fixed`` are terms × alternatives: 0 and NaN leave a taste free."""

    signs: Floats
    fixed: Floats
    hidden: Sequence[int] = ()


class TasteNet:
    """The network has an output for each term and alternative that is neither fixed nor always zero.

    Scales are taken from the cases that it is made with. ``traits`` is traits × cases.
    """

    def __init__(self, design: Design, traits: Floats, weights: Floats, architecture: Architecture) -> None:
        self.hidden, self.imposed = architecture.hidden, np.nan_to_num(architecture.fixed)
        offered = design.available * weights
        squares = np.array([(design.values(term) ** 2 * offered).sum(axis=1) for term in range(len(design.positions))])
        #: Terms × alternatives: where there is a taste.
        self.present: Mask = (squares > 0) & (design.positions >= 0)
        self.terms, self.alternatives = np.nonzero(self.present & np.isnan(architecture.fixed))
        self.sizes = np.sqrt(squares[self.terms, self.alternatives] / offered.sum(axis=1)[self.alternatives])
        self.signs = architecture.signs[self.terms, self.alternatives]
        self.signed = np.flatnonzero(self.signs)
        self.mean, spread = moments(traits.T, weights)
        # A dummy keeps its unit, so a rare one, on which there is little evidence, is shrunk the more.
        is_dummy = ((traits == traits.min(axis=1)[:, None]) | (traits == traits.max(axis=1)[:, None])).all(axis=1)
        self.spread = np.where(is_dummy & np.isfinite(spread), np.ptp(traits, axis=1), 2 * spread)
        self.widths = [len(traits), *architecture.hidden, len(self.terms)]

    def layers(self, theta: Floats) -> list[Floats]:
        """Views of the parameters: for each layer, outputs × (inputs, then the bias)."""
        shapes = [(after, before + 1) for before, after in pairwise(self.widths)]
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(theta, ends[:-1]), shapes)]

    def start(self, seed: int) -> Floats:
        """Without a hidden layer, nothing is random."""
        theta = np.zeros(sum((before + 1) * after for before, after in pairwise(self.widths)))
        random = np.random.default_rng(seed)
        for layer in self.layers(theta) if self.hidden else ():
            layer[:, :-1] = random.normal(0, 0.5 / layer.shape[1] ** 0.5, layer[:, :-1].shape)
        return theta

    def inputs(self, traits: Floats) -> Floats:
        return (traits - self.mean[:, None]) / self.spread[:, None]

    def forward(self, theta: Floats, inputs: Floats) -> tuple[list[Floats], Floats]:
        """What enters each layer, and the tastes for the scaled terms: outputs × cases."""
        entering = [inputs]
        for layer in self.layers(theta):
            outputs = layer[:, :-1] @ entering[-1] + layer[:, -1:]
            if len(entering) < len(self.widths) - 1:
                entering.append(np.tanh(outputs))
        outputs[self.signed] = self.signs[self.signed, None] * np.logaddexp(0, outputs[self.signed])
        return entering, outputs

    def tastes(self, theta: Floats, traits: Floats) -> Floats:
        """Terms × alternatives × cases, in the data's units; 0 where there is none."""
        tastes = np.zeros((*self.present.shape, traits.shape[1]))
        tastes[...] = self.imposed[:, :, None]
        tastes[self.terms, self.alternatives] = self.forward(theta, self.inputs(traits))[1] / self.sizes[:, None]
        return tastes

    def probabilities(self, theta: Floats, design: Design, traits: Floats) -> Floats:
        return softmax(_utilities(design, self.tastes(theta, traits)), design.available)[0]


def _utilities(design: Design, tastes: Floats) -> Floats:
    """Alternatives × cases."""
    return sum((design.values(term) * taste for term, taste in enumerate(tastes)), np.zeros(design.available.shape))


class Training:
    """A network for a sample, and its loss: the mean log-loss plus ``penalty``/2 times the sum of squared weights."""

    def __init__(self, design: Design, traits: Floats, truth: Truth, architecture: Architecture) -> None:
        self.net = net = TasteNet(design, traits, truth.weights, architecture)
        self.available, self.chosen, self.n = design.available, truth.values, float(truth.weights.sum())
        self.shares = truth.weights / self.n
        # Choosers with the same traits share one pass through the network.
        marks = np.ascontiguousarray(np.vstack([traits, np.zeros(design.cases)]).T)
        _, first, self.kind = np.unique(marks.view(f"V{marks[0].nbytes}")[:, 0], return_index=True, return_inverse=True)
        self.inputs = net.inputs(traits[:, first])
        columns = [design.values(term)[at] for term, at in zip(net.terms.tolist(), net.alternatives)]
        self.values = np.array(columns).reshape(-1, design.cases) / net.sizes[:, None]
        self.offset = _utilities(design, net.imposed[:, :, None])
        self.owner = (np.arange(design.alternatives)[:, None] == net.alternatives).astype(float)

    def loss(self, theta: Floats, penalty: float) -> tuple[float, Floats]:
        """With its gradient."""
        net = self.net
        entering, tastes = net.forward(theta, self.inputs)
        utility = self.owner @ (tastes.take(self.kind, axis=1) * self.values) + self.offset
        probabilities, inclusive = softmax(utility, self.available)
        loss = float((inclusive - np.einsum("jn,jn->n", self.chosen, utility)) @ self.shares)
        by_case = ((probabilities - self.chosen) * self.shares)[net.alternatives] * self.values
        back: Floats = np.array([np.bincount(self.kind, row) for row in by_case], float).reshape(tastes.shape)
        back[net.signed] *= net.signs[net.signed, None] * -np.expm1(-np.abs(tastes[net.signed]))
        gradient = np.empty(len(theta))
        for layer, slopes, inputs in reversed([*zip(net.layers(theta), net.layers(gradient), entering)]):
            strengths = np.append(np.full(len(inputs), penalty), BIAS_PENALTY / self.n)
            loss += float((layer**2 @ strengths).sum()) / 2
            slopes[...] = np.column_stack([back @ inputs.T, back.sum(axis=1)]) + strengths * layer
            if inputs is not self.inputs:
                back = layer[:, :-1].T @ back * (1 - inputs**2)
        return loss, gradient

    def fit(self, penalty: float, start: Floats, flat: float = FLAT) -> Floats:
        from scipy.optimize import minimize

        if not len(start):
            return start
        limits = {"maxiter": MOST_ITERATIONS, "maxfun": 2 * MOST_ITERATIONS, "gtol": flat, "ftol": 0, "maxcor": 30}
        with one_thread():
            result = minimize(self.loss, start, args=(penalty,), jac=True, method="L-BFGS-B", options=limits)
        if not np.abs(result.jac).max() <= flat:
            raise NotConverged
        return result.x


def choose_penalty(
    design: Design, traits: Floats, truth: Truth, architecture: Architecture, folds: Sequence[Fold], seed: int
) -> float:
    """The one with the least log-loss on held-out cases. The search goes down until the loss has clearly risen.

    It stands against a mean loss, so for the whole sample it is scaled down by the folds' share of the cases.
    """
    trainings = [
        Training(design.on(np.flatnonzero(f.train)), traits[:, f.train], truth.on(f.train), architecture) for f in folds
    ]
    tests = [(design.on(np.flatnonzero(test)), traits[:, test], truth.on(test)) for _, test in folds]
    starts, losses = [training.net.start(seed) for training in trainings], []
    for penalty in PENALTIES:
        thetas = [training.fit(penalty, start, ROUGHLY_FLAT) for training, start in zip(trainings, starts)]
        each = zip(trainings, thetas, tests)
        losses.append(np.mean([seen.loss(t.net.probabilities(theta, d, z)) for t, theta, (d, z, seen) in each]))
        if losses[-1] > min(losses) + CLEAR_RISE:
            break
        if not architecture.hidden:  # hidden units that a large penalty has shrunk away would never come back
            starts = thetas
    share = np.mean([training.n for training in trainings]) / truth.weights.sum()
    return float(f"{PENALTIES[int(np.argmin(losses))] * share:.2g}")
