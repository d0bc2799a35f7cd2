"""The adapter for workbook files. It rewrites the parts that change and copies the rest byte for byte."""

from see_addin.books.xlsx.book import FileBook

__all__ = ["FileBook"]
