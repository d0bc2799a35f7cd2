"""Periods: reading them as people type them, and the time axis that they make."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Literal

from see_addin.cells import Value, as_text, key_of
from see_addin.problems import SeeError, listing

Frequency = Literal["annual", "quarterly", "monthly", "daily", "serial"]

MAX_PERIODS = 100_000
BUDDHIST_ERA = 543
_SEASONS = {"quarterly": 4, "monthly": 12}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}

#: The ways to read a label, best first. Days are ordinals; the others count from year 0.
_KINDS = ("year", "quarter", "month", "date", "day first", "month first", "serial")
_FREQUENCIES: dict[str, Frequency] = {"year": "annual", "quarter": "quarterly", "month": "monthly", "serial": "serial"}

_FLAG = r"(?:[aefpr]|est\w*|proj\w*|prel\w*|prov\w*|forecast|actual|plan|target)\.?"
_TRIMMINGS = re.compile(
    rf"^(?:fy|cy|yr|y|year|actual|forecast|(?:est|proj)\w*\.?|năm|ปี|พ\.ศ\.) ?(?=\d)"
    rf"| ?(?:\[[^\]]*\]|\((?:{_FLAG}|[a-z\d])\)|\*+|年度|年|[t ]00:00(?::00)?)$"
    rf"|(?<=\d) ?{_FLAG}$"
)
_HYPHENATED = re.compile(r"\d ?- ?\d")
_SHORT_YEAR = re.compile(r"^[fc]y ?'?(\d\d)(?!\d)")
_GROUPED_YEAR = re.compile(r"^([12])[,. ](\d{3})(?:[.,]0+)?$")
_PATTERNS = [
    (kind, re.compile(pattern.replace("YEAR", r"(?P<y>\d{4})").replace("YY", r"(?P<y>\d{4}|\d\d)")))
    for kind, pattern in [
        ("year", r"YEAR(?:[.,]0+)?"),
        ("year", r"YEAR ?[-/] ?(?P<next>\d\d|\d{4})"),
        ("quarter", r"YEAR[-/ :.]?q ?(?P<s>[1-4])"),
        ("quarter", r"q(?P<s>[1-4])[-/ ']*YY"),
        ("quarter", r"(?P<s>[1-4])q[-/ ']*YY"),
        ("month", r"YEAR(?:[-/年]|\.(?=\d\d)|[- ]?m)(?P<s>\d\d?)月?"),
        ("month", r"YEAR(?P<s>\d\d)"),
        ("month", r"(?P<s>\d\d?)[-/]YEAR"),
        ("month", r"(?P<s>[a-z]{3,9})[-/ .,']*YY"),
        ("month", r"YEAR[-/ ]?(?P<s>[a-z]{3,9})"),
        ("date", r"YEAR[-/.年](?P<s>\d\d?)[-/.月](?P<d>\d\d?)日?"),
        ("date", r"YEAR(?P<s>\d\d)(?P<d>\d\d)"),
        ("date", r"(?P<d>\d\d?)[- ]?(?P<s>[a-z]{3,9})[- ,.]*YY"),
        ("date", r"(?P<s>[a-z]{3,9})\.? (?P<d>\d\d?),? YEAR"),
        ("day first", r"(?P<d>\d\d?)[-/.](?P<s>\d\d?)[-/.]YY"),
        ("month first", r"(?P<s>\d\d?)[-/.](?P<d>\d\d?)[-/.]YY"),
    ]
]


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else int(digits) + (1900 if int(digits) >= 61 else 2000)


def _reading(kind: str, parts: dict[str, str]) -> int | None:
    year = _full_year(parts["y"])
    if "next" in parts and int(parts["next"]) not in (year + 1, (year + 1) % 100):
        return None
    if 2400 <= year <= 2700:
        year -= BUDDHIST_ERA
    if not 1700 <= year <= 2300:
        return None
    if kind == "year":
        return year
    season = int(parts["s"]) if parts["s"].isdigit() else _MONTHS.get(parts["s"], 0)
    if "d" in parts:
        with suppress(ValueError):
            return date(year, season, int(parts["d"])).toordinal()
        return None
    seasons = 4 if kind == "quarter" else 12
    return year * seasons + season - 1 if 1 <= season <= seasons else None


@lru_cache(maxsize=4096, typed=True)
def readings(value: Value) -> dict[str, int]:
    """Every way to read a cell as a period. ``2011-12`` has two; only its neighbours can tell which."""
    if isinstance(value, datetime):
        return dict.fromkeys(("date", "day first", "month first"), value.toordinal())
    if not (isinstance(value, str) or (isinstance(value, float) and value.is_integer())):
        return {}
    text = _SHORT_YEAR.sub(lambda match: str(_full_year(match[1])), key_of(as_text(value)))
    text = _TRIMMINGS.sub("", text)
    text = _GROUPED_YEAR.sub(r"\1\2", text)
    found = {"serial": int(text)} if text.isdecimal() and len(text) < 10 else {}
    for kind, pattern in _PATTERNS:
        if (match := pattern.fullmatch(text)) and (number := _reading(kind, match.groupdict())) is not None:
            found[kind] = number
    return found


@dataclass(frozen=True)
class Axis:
    """Consecutive periods. Elsewhere a period is its position on the axis."""

    frequency: Frequency
    start: int
    size: int
    buddhist: bool = False
    fiscal: bool = False  # years were typed as 2019-20, so that is no span

    @property
    def seasons(self) -> int:
        """Quarters or months in a year; else 1."""
        return _SEASONS.get(self.frequency, 1)

    @property
    def per_year(self) -> float:
        return 365.25 if self.frequency == "daily" else self.seasons

    def year(self, period: int) -> int:
        number = self.start + period
        return date.fromordinal(number).year if self.frequency == "daily" else number // self.seasons

    def month(self, period: int) -> int:
        """The month in which the period starts."""
        number = self.start + period
        if self.frequency == "daily":
            return date.fromordinal(number).month
        return number % self.seasons * 12 // self.seasons + 1

    def label(self, period: int) -> str:
        if self.frequency == "daily":
            return date.fromordinal(self.start + period).isoformat()
        year, season = divmod(self.start + period, self.seasons)
        return {4: f"{year}Q{season + 1}", 12: f"{year}-{season + 1:02}"}.get(self.seasons, str(year))

    @cached_property
    def labels(self) -> list[str]:
        return [self.label(period) for period in range(self.size)]

    @cached_property
    def headers(self) -> list[Value]:
        """The periods as output sheets show them: years are numbers, in the user's era."""
        if self.frequency in ("annual", "serial"):
            return [float(self.start + period + BUDDHIST_ERA * self.buddhist) for period in range(self.size)]
        return list(self.labels)

    def describe(self, periods: Sequence[int]) -> str:
        """Ascending periods in few words: ``1990..1995 and 2001``."""
        if len(periods) > 1 and periods[-1] - periods[0] == len(periods) - 1:
            return f"{self.label(int(periods[0]))}..{self.label(int(periods[-1]))}"
        spans: list[list[int]] = []
        for period in map(int, periods):
            if spans and spans[-1][1] == period - 1:
                spans[-1][1] = period
            else:
                spans.append([period, period])
        return listing([self.label(a) if a == b else f"{self.label(a)}..{self.label(b)}" for a, b in spans])

    def locate(self, value: Value) -> tuple[int, int]:
        """The first and last period that a label covers, on or off the axis: a year covers its quarters."""
        found = readings(value)
        if "year" in found and _HYPHENATED.search(key_of(as_text(value))) and not self.fiscal:
            found = {kind: number for kind, number in found.items() if kind != "year"}
        if self.frequency == "serial":
            if "serial" in found:
                return (found["serial"] - self.start,) * 2
            raise SeeError(f"{as_text(value)} is not a period.", f"Periods here are numbers such as {self.start}.")
        days = {found[kind] for kind in ("date", "day first", "month first") if kind in found}
        if len(days) > 1:
            raise SeeError(f"{as_text(value)} could be day first or month first.", "Type it as year-month-day.")
        if days:
            return (_number(date.fromordinal(days.pop()), self.frequency) - self.start,) * 2
        for kind, months in (("month", 1), ("quarter", 3), ("year", 12)):
            if kind in found and (self.frequency == "daily" or months * self.seasons >= 12):
                edges = [date(m // 12, m % 12 + 1, 1) for m in (found[kind] * months, (found[kind] + 1) * months)]
                first, after = (_number(edge, self.frequency) - self.start for edge in edges)
                return first, after - 1
        raise SeeError(
            f"{as_text(value)} is not a period of this {self.frequency} axis.",
            f"Type a period such as {self.label(0)}, or a span such as {self.label(0)}..{self.label(2)}.",
        )

    def span(self, text: str) -> tuple[int, int]:
        """The first and last period of ``1997``, ``1997..1999``, ``2020..`` or ``..1990``."""
        start, dots, end = (part.strip() for part in text.partition(".."))
        if not dots:
            return self.locate(start)
        first = self.locate(start)[0] if start else -MAX_PERIODS
        last = self.locate(end)[1] if end else 2 * MAX_PERIODS
        if first > last:
            raise SeeError(f"{text} ends before it starts.", "Put the earlier period first.")
        return first, last


def _number(day: date, frequency: Frequency) -> int:
    if frequency == "daily":
        return day.toordinal()
    seasons = _SEASONS.get(frequency, 1)
    return day.year * seasons + (day.month - 1) * seasons // 12


def _from_days(ordinals: list[int]) -> tuple[Frequency, list[int]]:
    """Dates stand for years, quarters or months when no two fall in one month and they keep that step."""
    days = [date.fromordinal(ordinal) for ordinal in ordinals]
    months = {_number(day, "monthly") for day in days}
    frequency: Frequency = "daily"
    if len(months) == len(set(days)) and max(ordinals) - min(ordinals) > 40:
        annual, quarterly = (len({month % step for month in months}) == 1 for step in (12, 3))
        frequency = "annual" if annual else "quarterly" if quarterly else "monthly"
    return frequency, [_number(day, frequency) for day in days]


def shared_kinds(labels: Sequence[Value]) -> list[str]:
    """The ways to read all these labels alike, best first."""
    kinds = list(_KINDS)
    for label in labels:
        found = readings(label)
        if not (kinds := [kind for kind in kinds if kind in found]):
            break
    return kinds


def read_axis(labels: Sequence[Value]) -> tuple[Axis, list[int]]:
    """The axis that spans labels of one kind, and the position of each label on it."""
    kinds = shared_kinds(labels)
    rivals = ["day first", "month first"] if kinds[:2] == ["day first", "month first"] else kinds[:1]
    options = []
    for kind in rivals:
        numbers = [readings(label)[kind] for label in labels]
        options.append((_FREQUENCIES[kind], numbers) if kind in _FREQUENCIES else _from_days(numbers))
    if options[0] != options[-1]:
        options = [option for option in options if max(option[1]) - min(option[1]) < len(labels)]
        if len(options) != 1:
            raise SeeError(
                f"Dates such as {as_text(labels[1])} could be day first or month first.",
                "Enter them as real dates, or type them as year-month-day.",
            )
    frequency, numbers = options[0]
    start, size = min(numbers), max(numbers) - min(numbers) + 1
    if size > MAX_PERIODS:
        raise SeeError(f"The time axis spans {size:,} periods; the limit is {MAX_PERIODS:,}.", "Look for a slip in it.")
    buddhist = frequency == "annual" and str(numbers[0] + BUDDHIST_ERA) in as_text(labels[0])
    fiscal = kinds[0] == "year" and any(_HYPHENATED.search(key_of(as_text(label))) for label in labels)
    return Axis(frequency, start, size, buddhist, fiscal), [number - start for number in numbers]
