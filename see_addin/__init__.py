"""Econometric estimation and forecasting for Excel workbooks."""

__version__ = "1.0.0"
