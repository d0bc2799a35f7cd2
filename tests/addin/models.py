"""A seeded model of any size, as a workbook."""

import random

import openpyxl

YEARS = list(range(2000, 2026))
ACTUALS = 20


def outlook(path, equations=2):
    """GDP grows at a given rate, and drives series that end in different years and differ in size."""
    pick = random.Random(3)
    book = openpyxl.Workbook()
    data, model = book.active, book.create_sheet("model")
    data.title = "data"
    gdp = [100 * 1.03**year * pick.uniform(0.98, 1.02) for year in range(ACTUALS)]
    for row in [["Outlook"], [], ["Description", "Unit", "Code", *YEARS], ["Real GDP", "2015=100", "GDP", *gdp]]:
        data.append(row)
    for row in [["Model"], [], ["Description", "Y", "Option Type", "X1", "X2"], ["1-2", "GDP", "$TG(4%)"]]:
        model.append(row)
    for index in range(1, equations + 1):
        name, scale = f"USE{index}", 10.0 ** (index % 6 - 2)
        values = [scale * level**0.8 * pick.uniform(0.97, 1.03) for level in gdp]
        data.append([f"Use {index}", "TWh", name, *values[: ACTUALS - (index - 1) % 4]])
        model.append([None, name, *(["$DL, $CA", "GDP", f"lag1.{name}"] if index % 2 else ["$LS", "GDP"])])
    book.save(path)
    return path
