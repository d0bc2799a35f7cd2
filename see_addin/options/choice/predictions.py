"""The columns that a choice among several alternatives adds to a table of cases."""

import numpy as np

from see_addin.expressions.evaluate import evaluate, present
from see_addin.numerics.choice.arrays import Floats
from see_addin.options.choice.choices import Choices
from see_addin.options.choice.labels import likeliest
from see_addin.options.results import Fit


def add_predictions(choices: Choices, fit: Fit, probabilities: Floats) -> None:
    """From the probabilities of all cases."""
    shape, frame, name = choices.shape, choices.spec.frame, choices.spec.row.y.text
    probabilities = np.where(choices.known, probabilities, np.nan)
    if shape.parts:
        whole = evaluate(shape.whole, frame)
        fit.predictions = {f"{label} predicted": row * whole for label, row in zip(shape.names, probabilities)}
    elif shape.typed is not None:
        fit.predictions = shape.labels.predictions(name, probabilities, shape.typed)
    else:
        assert shape.outcome
        listed, best = shape.rows >= 0, likeliest(probabilities)
        chance, marks = np.full(frame.size, np.nan), np.full(frame.size, -1)
        chance[shape.rows[listed]] = probabilities[listed]
        marks[shape.rows[listed]] = np.where(best < 0, -1, np.arange(len(listed))[:, None] == best)[listed]
        fit.predictions = shape.outcome.predictions(np.array([1 - chance, chance]))
        if not shape.outcome.is_share:  # the likeliest row of a case, even if its chance is under a half
            fit.predictions[f"{name} predicted"] = shape.outcome.labels.column(marks, shape.outcome.typed)
        fit.answered = np.isin(np.arange(frame.size), shape.rows[:, present(shape.chosen[0])])
