"""Penalised fits, folds and scores, tree ensembles and TasteNet, on plain arrays."""
