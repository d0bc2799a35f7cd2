"""What the buttons, the command line and Python all do to a workbook."""

from see_addin.job.graphing import graph
from see_addin.job.results import Estimate, Results
from see_addin.job.running import run_book

__all__ = ["Estimate", "Results", "graph", "run_book"]
