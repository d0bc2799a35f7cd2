"""Why a likelihood has no maximum to report."""

from collections.abc import Iterable


class FitFailure(Exception):
    """``parameters`` and ``cases`` are the positions of those at fault."""

    def __init__(self, parameters: Iterable[int] = (), cases: Iterable[int] = ()) -> None:
        self.parameters = [int(position) for position in parameters]
        self.cases = [int(position) for position in cases]
        super().__init__(self.parameters, self.cases)


class NotIdentified(FitFailure):
    """Some combination of the parameters changes no probability."""


class Separated(FitFailure):
    """The parameters predict an outcome of the cases perfectly, so the likelihood rises without end."""


class NotConverged(FitFailure):
    """The search ended away from a maximum, with the parameters still moving or the likelihood flat in them."""


class SplitPanel(FitFailure):
    """The cases belong to one person, but differ in weight or in cluster."""


class TooFewClusters(FitFailure):
    """Robust errors need two cases or clusters at the least."""
