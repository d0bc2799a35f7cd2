"""From cells to a model (inputs), from results to cells (outputs), and from one run to the next (upkeep)."""
