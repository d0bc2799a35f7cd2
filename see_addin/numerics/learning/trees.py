"""Random forests and AdaBoost by scikit-learn: their probabilities, their tuning and their importances."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from see_addin.numerics.choice.arrays import Floats, Ints, softmax, subsample
from see_addin.numerics.learning.elastic_net import moments
from see_addin.numerics.learning.folds import Fold
from see_addin.numerics.learning.scores import Truth
from see_addin.numerics.learning.search import Setting

TREES = 200
#: A forest's best settings hardly depend on its size, so trials use small ones.
TRIAL_TREES = 25
#: This part of a probability comes from the classes' overall shares, so that no class is ruled out.
HEDGE = 0.01
SHUFFLES = 5
MOST_SHUFFLED_CASES = 2000
PARALLEL_FROM = 5000  # cases

LEAF, TERMS = "smallest leaf", "share of terms tried at a split"
ROUNDS, RATE, DEPTH = "rounds", "learning rate", "depth of a tree"


class NothingToLearn(Exception):
    """AdaBoost's first tree did no better than chance."""


class Learner(NamedTuple):
    boosts: bool
    seed: int
    trees: int = TREES

    def settings(self, x: Floats, truth: Truth) -> list[Setting]:
        cases, terms = x.shape
        if self.boosts:
            depth = 1 if truth.is_classes else 3
            return [Setting(ROUNDS, 50, 5, 150), Setting(RATE, 1.0, 0.01, 1.0), Setting(DEPTH, depth, 1, 6)]
        most = max(cases // 4, 1)
        share = round(terms**-0.5, 3) if truth.is_classes else 1.0
        return [Setting(LEAF, min(5, most), 1, most), Setting(TERMS, share, min(share, 0.1), 1.0)]

    def fit(self, x: Floats, truth: Truth, settings: Mapping[str, float]) -> "Ensemble":
        """``x`` is cases × terms. Terms and Y are standardised, as the trees round to single precision."""
        from sklearn import ensemble

        from see_addin.numerics.learning import quick_trees

        classes = truth.is_classes
        base = quick_trees.Classifier if classes else quick_trees.Regressor
        if self.boosts:
            model = (ensemble.AdaBoostClassifier if classes else ensemble.AdaBoostRegressor)(
                base(max_depth=settings[DEPTH]),
                n_estimators=settings[ROUNDS],
                learning_rate=settings[RATE],
                random_state=self.seed,
            )
        else:
            model = (ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor)(
                self.trees,
                min_samples_leaf=settings[LEAF],
                max_features=settings[TERMS],
                random_state=self.seed,
                n_jobs=-1 if len(x) >= PARALLEL_FROM else None,
            )
            model.estimator = base()
        mean, spread = moments(x, truth.weights)
        y_mean, y_spread = moments(truth.values.T, truth.weights)
        y_size = float(y_spread[0]) if np.isfinite(y_spread[0]) else 1.0
        y = truth.strata if classes else (truth.values[0] - y_mean[0]) / y_size
        with _quietly():
            try:
                model.fit(
                    ((x - mean) / spread).astype(np.float32), y, None if (truth.weights == 1).all() else truth.weights
                )
            except ValueError as error:
                if "worse than random" in str(error):
                    raise NothingToLearn from None
                raise
        if not self.boosts:
            model.n_jobs = None  # threads would add up the trees in no fixed order
        return Ensemble(model, mean, spread, y_mean, None if classes else y_size)

    def held_out_loss(self, x: Floats, truth: Truth, folds: Sequence[Fold], settings: Mapping[str, float]) -> float:
        fits = ((self.fit(x[train], truth.on(train), settings), test) for train, test in folds)
        return float(np.mean([truth.on(test).loss(fit.predict(x[test])) for fit, test in fits]))


@dataclass(frozen=True)
class Ensemble:
    model: Any
    mean: Floats
    spread: Floats
    y_mean: Floats  # or the classes' shares
    y_size: float | None  # None for classes

    def predict(self, x: Floats) -> Floats:
        """Outcomes × cases."""
        model, scaled = self.model, np.clip((x - self.mean) / self.spread, -1e30, 1e30).astype(np.float32)
        with _quietly():
            if self.y_size is not None:
                return self.y_mean + self.y_size * model.predict(scaled)[None]
            shares = np.zeros((len(self.y_mean), len(x)))
            shares[model.classes_] = self._boosted(scaled) if hasattr(model, "learning_rate") else self._voted(scaled)
        return (1 - HEDGE) * shares + HEDGE * self.y_mean[:, None]

    def _voted(self, scaled: Floats) -> Floats:
        return self.model.predict_proba(scaled).T

    def _boosted(self, scaled: Floats) -> Floats:
        """The softmax of the weighted votes, which is what SAMME's loss estimates (Zhu, Zou, Rosset and Hastie).

        scikit-learn's own probabilities divide the votes by their total first, which leaves all near 1/classes.
        """
        model = self.model
        votes = [tree.predict(scaled) == model.classes_[:, None] for tree in model.estimators_]
        if model.estimator_errors_[len(votes) - 1] == 0:  # it stopped at a tree with no miss, whose weight is infinite
            return votes[-1].astype(float)
        return softmax(np.einsum("t,tjn->jn", model.estimator_weights_[: len(votes)], votes))[0]

    def importances(self, x: Floats, truth: Truth, groups: Sequence[Ints], seed: int) -> Floats:
        """For each group of columns, how far the loss on these cases rises when it is shuffled among them."""
        cases = subsample(len(x), MOST_SHUFFLED_CASES)
        x, truth, random = x[cases], truth.on(cases), np.random.default_rng(seed)
        repeated = np.tile(np.arange(len(x)), SHUFFLES)
        shuffled = np.concatenate([random.permutation(len(x)) for _ in range(SHUFFLES)])
        losses = []
        for columns in groups:
            changed = x[repeated]
            changed[:, columns] = x[np.ix_(shuffled, columns)]
            losses.append(truth.on(repeated).loss(self.predict(changed)))
        return np.array(losses) - truth.loss(self.predict(x))


@contextmanager
def _quietly() -> Iterator[None]:
    """Without warnings, and without checking every small tree's input again."""
    import sklearn

    with warnings.catch_warnings(), sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore")
        yield
