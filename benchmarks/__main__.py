"""Run see_addin and its peers side by side, check that their answers agree, and print Markdown tables.

Exit status: 1 if one of our runs failed or answers differ, else 0. A missed goal or an absent peer shows in the table.
"""

import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import contest, growth, report
from benchmarks.commands import DRAWS, WHOLE
from benchmarks.contest import Case, Line
from benchmarks.features import FEATURES, Feature
from benchmarks.fits import FITS
from benchmarks.measure import Bench

TABLES: dict[str, Sequence[Case | Feature]] = {"whole": WHOLE, "draws": DRAWS, "fits": FITS, "growth": FEATURES}
REPEATS = 5


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="tables or cases, with * as a wildcard; default all")
    parser.add_argument("--list", action="store_true", help="list the cases, and run nothing")
    parser.add_argument("--quick", action="store_true", help="no repeats, no slow cases, and growth on a path alone")
    parser.add_argument("--through", action="append", choices=growth.WAYS, help="an interface for the growth table")
    parser.add_argument("--write", action="store_true", help="also rewrite the tables in docs/speed.md")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave workbooks and output in a new folder in DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    names = arguments.names or list(TABLES)
    for name in names:
        if name not in TABLES and not any(fnmatch(case.name, name) for cases in TABLES.values() for case in cases):
            parser.error(f"nothing is named {name}; see --list")
    if arguments.write and (arguments.quick or arguments.through or not set(names) <= set(TABLES)):
        parser.error(f"--write takes whole tables ({', '.join(TABLES)}), without --quick or --through")
    ways = arguments.through or (["path"] if arguments.quick else list(growth.WAYS))
    done: dict[str, list[Line]] = {}
    for table, cases in TABLES.items():
        chosen = [
            case
            for case in cases
            if any(fnmatch(case.name, name) for name in names) or table in names and not (arguments.quick and case.slow)
        ]
        if arguments.list:
            sys.stdout.writelines(f"{table:7}{c.name:22}{c.title}{' (slow)' * c.slow}\n" for c in chosen)
        elif chosen:
            hardware, rows = report.hardware(), []
            for case in chosen:
                rows += _run(case, ways, 1 if arguments.quick else REPEATS, arguments.keep, done)
            text = f"{report.table(growth.HEADER if table == 'growth' else contest.HEADER, rows)}\n\n{hardware}"
            print(f"## {table}\n\n{text}\n", flush=True)
            if arguments.write:
                report.PAGE.write_text(report.rewritten(report.PAGE.read_text("utf-8"), table, text), "utf-8")
    return 0 if all(line.sound for lines in done.values() for line in lines) else 1


def _run(
    case: Case | Feature, ways: Sequence[str], repeats: int, keep: Path | None, done: dict[str, list[Line]]
) -> list[list[str]]:
    started, lines = time.perf_counter(), done.setdefault(case.name, [])
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(tempfile.mkdtemp(prefix=f"{case.name}.", dir=keep or scratch)).resolve(), repeats)
        if isinstance(case, Feature):
            rows = growth.measure(case, ways, bench, lines)
        else:
            case.run(bench, lines, done)
            rows = contest.rows(case, lines)
    print(f"{case.name}: {time.perf_counter() - started:.0f} s", file=sys.stderr)
    return rows


if __name__ == "__main__":
    sys.exit(main())
