"""Adapters that read a workbook into grids and apply finished changes to it. They decide nothing."""
