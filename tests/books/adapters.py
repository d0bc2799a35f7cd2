"""The adapters that the contract tests run on.

A factory takes an openpyxl Workbook, which stands for what the user made, and a scratch folder. It returns the
adapter, and a function that gives the workbook as it then stands, again as an openpyxl Workbook.
"""

import openpyxl

from see_addin.books.openpyxl_book import OpenpyxlBook
from see_addin.books.xlsx import FileBook
from tests.books.fake_excel_contract import xlwings_book, xlwings_book_on_a_mac


def file_book(workbook, folder):
    workbook.save(folder / "before.xlsx")
    book = FileBook.open(folder / "before.xlsx")
    return book, lambda: openpyxl.load_workbook(book.save(folder / "after.xlsx"))


def openpyxl_book(workbook, folder):
    def result():
        workbook.save(folder / "after.xlsx")
        return openpyxl.load_workbook(folder / "after.xlsx")

    workbook.save(folder / "before.xlsx")
    workbook = openpyxl.load_workbook(folder / "before.xlsx")
    return OpenpyxlBook(workbook), result


FACTORIES = [file_book, openpyxl_book, xlwings_book, xlwings_book_on_a_mac]
