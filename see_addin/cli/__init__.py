"""The command line. Exit status: 0 done, 1 the workbook has errors or cannot be read, 2 a wrong call."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from see_addin import __version__
from see_addin.problems import SeeError

TEMPLATES = ("blank", "example", "quarterly", "outlook", "choice")
_STAGES = {
    "run": "All through: check, estimate and simulate",
    "check": "Model Check: list the problems on see.check",
    "solve": "Model Solve: estimate, without simulating",
}


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="see-addin", description="Estimate and simulate the model in an Excel workbook.")
    parser.add_argument("--version", action="version", version=f"see-addin {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for stage, meaning in _STAGES.items():
        command = commands.add_parser(stage, help=meaning, description=meaning)
        command.add_argument("books", nargs="+", type=Path, metavar="BOOK")
        command.add_argument(
            "-o", "--output", metavar="OUT", help="write here, not in place; a folder for several books"
        )
        command.add_argument("--json", metavar="FILE", help="also write the results as JSON; - is standard output")
    new = commands.add_parser("new", help="make the working sheets, in a new or an existing file")
    new.add_argument("book", type=Path, metavar="BOOK")
    new.add_argument("--template", choices=TEMPLATES, default="blank", type=str.lower)
    new.add_argument("--from", dest="first", metavar="PERIOD", help="the blank time axis starts here (default 2000)")
    new.add_argument("--to", dest="last", metavar="PERIOD", help="and ends here (default 2050)")
    new.add_argument("--frequency", choices=("annual", "quarterly", "monthly", "daily"), type=str.lower)
    install = commands.add_parser("install", help="build the Excel add-in and install it for this user")
    install.add_argument("--to", type=Path, metavar="DIR", help="only build it, into this folder")
    commands.add_parser("uninstall", help="remove the Excel add-in")
    commands.add_parser("doctor", help="say what is missing, and how to mend it")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A run keeps to one thread, so numpy need not start more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = _parser()
    arguments = parser.parse_args(argv)
    try:
        if arguments.command in _STAGES:
            from see_addin.cli.stages import run_stage

            return run_stage(arguments, parser)
        return _new(arguments, parser) if arguments.command == "new" else _manage(arguments)
    except (SeeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _new(arguments: Namespace, parser: ArgumentParser) -> int:
    from see_addin.books.xlsx import FileBook
    from see_addin.templates import add_working_sheets, blank_axis

    axis = None
    if arguments.first or arguments.last or arguments.frequency:
        if arguments.template != "blank":
            parser.error("--from, --to and --frequency apply to the blank template")
        try:
            axis = blank_axis(arguments.first, arguments.last, arguments.frequency)
        except SeeError as error:
            parser.error(str(error))
    path = arguments.book if arguments.book.suffix else arguments.book.with_suffix(".xlsx")
    book = FileBook.open(path) if path.exists() else FileBook.blank()
    if added := add_working_sheets(book, arguments.template, axis):
        print(f"{book.save(book.home if path.exists() else path)}: added {', '.join(added)}.")
    else:
        print(f"{path} already has the working sheets.")
    return 0


def _manage(arguments: Namespace) -> int:
    if arguments.command == "doctor":
        from see_addin.addin.doctor import doctor

        report, healthy = doctor()
        print(report)
        return 0 if healthy else 1
    from see_addin.addin.install import install, uninstall

    print(install(arguments.to) if arguments.command == "install" else uninstall())
    return 0
