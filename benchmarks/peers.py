"""The peers' environments: one for each file in requirements/, made when a case first needs it."""

import shutil
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path

from benchmarks.measure import ROOT

HOME = ROOT / ".venv-peers"
REQUIREMENTS = Path(__file__).parent / "requirements"


class Absent(Exception):
    """A peer or a data set is not to be had here."""


def python(name: str) -> Path:
    if problem := _install(name):
        raise Absent(problem)
    return HOME / name / "bin" / "python"


@cache
def _install(name: str) -> str:
    """What went wrong, if anything."""
    folder, wanted = HOME / name, REQUIREMENTS / f"{name}.txt"
    installed, log = folder / wanted.name, folder / "pip.log"
    if installed.exists() and installed.read_text() == wanted.read_text():
        return ""
    print(f"Installing {wanted.relative_to(ROOT)} in {folder.relative_to(ROOT)}", file=sys.stderr)
    venv.create(folder, symlinks=True, with_pip=True)
    with log.open("w") as output:
        command = [str(folder / "bin" / "python"), "-m", "pip", "install", "-r", str(wanted)]
        if subprocess.run(command, stdout=output, stderr=output).returncode:
            return f"did not install; see {log.relative_to(ROOT)}"
    shutil.copy(wanted, installed)
    return ""


def gretl() -> str:
    if not (found := shutil.which("gretlcli")):
        raise Absent("gretlcli is not on the path; on Debian, `apt-get install gretl`")
    return found


def gretl_version() -> str:
    said = subprocess.run([gretl(), "--version"], capture_output=True, text=True).stdout
    return said.splitlines()[0].split()[-1]
