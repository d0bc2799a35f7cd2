"""The columns that a tree or a network learns from."""

from collections.abc import Sequence

import numpy as np

from see_addin.expressions.evaluate import Mask, present
from see_addin.expressions.tree import Category
from see_addin.options.design import Term, expand_categories


def every_level(terms: Sequence[Term], used: Mask) -> list[Term]:
    """Categories as dummies. Of three or more levels the base has one too, so that which it is does not matter."""
    columns = []
    for term in terms:
        if isinstance(term.node, Category) and len(set(term.values[used].tolist())) == 1:
            columns.append(term._replace(values=np.where(present(term.values), 0.0, np.nan)))
            continue
        columns += (dummies := expand_categories([term], used))
        if len(dummies) > 1:
            columns.append(term._replace(values=1 - np.sum([dummy.values for dummy in dummies], axis=0)))
    return columns
