"""Econometric estimation and forecasting for Excel workbooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from see_addin.api import Estimate, Results, SeeError, fit, run

__version__ = "1.0.0"
__all__ = ["Estimate", "Results", "SeeError", "fit", "run"]


def __getattr__(name: str) -> Any:
    """The interface is imported on first use, so that ``see-addin doctor`` runs even where numpy does not."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("see_addin.api"), name)
