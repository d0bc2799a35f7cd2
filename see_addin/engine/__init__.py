"""From a model to its fits and forecasts. Nothing here knows how a sheet is laid out."""
