"""Sheets of data as named series: finding the table, and reading its periods, numbers and labels."""
