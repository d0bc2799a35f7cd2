"""scikit-learn's trees, without the bookkeeping that takes most of a small tree's time. They grow just the same."""

import copy
from typing import Any, Self

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


class _Quick:
    """An ensemble checks its input once, and gives it in single precision, so each tree need not."""

    settings: tuple[str, ...]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.settings}

    def __sklearn_clone__(self) -> Self:
        """Only an ensemble's unfitted pattern is ever cloned."""
        return copy.copy(self)

    def fit(self, x: Any, y: Any, sample_weight: Any = None, check_input: bool = False) -> Self:
        return super().fit(x, y, sample_weight, check_input)  # type: ignore[misc]

    def predict(self, x: Any, check_input: bool = False) -> Any:
        return super().predict(x, check_input)  # type: ignore[misc]


class Classifier(_Quick, DecisionTreeClassifier):
    settings = tuple(DecisionTreeClassifier().get_params())


class Regressor(_Quick, DecisionTreeRegressor):
    settings = tuple(DecisionTreeRegressor().get_params())
