"""Markdown tables, and their place in the manual."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.measure import ROOT

PAGE = ROOT / "docs" / "speed.md"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def hardware() -> str:
    if sys.platform == "darwin":
        processor = subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    else:
        named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        processor = named[1] if named else platform.machine()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    threads = "".join(f", {name}={value}" for name, value in os.environ.items() if name.endswith("_NUM_THREADS"))
    return (
        f"Measured on {date.today()}: {processor}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, numpy {np.__version__}{threads}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def rewritten(page: str, name: str, text: str) -> str:
    """The page with this text between the markers of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->"
    before, _, rest = page.partition(start)
    if end not in rest:
        raise ValueError(f"the page has no markers for {name}")
    return f"{before}{start}{text}\n{rest[rest.index(end) :]}"
