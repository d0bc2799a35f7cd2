"""Run the example or the tests, in a virtual environment of their own. Needs only Python 3.11 or later.

example    install, and run examples.xlsx into my-outlook.xlsx
test       the tests, with the newest versions of the libraries; further arguments go to pytest
oldest     all but the slowest tests, with the oldest versions that pyproject.toml allows
installs   install from a wheel and from a git URL, outside this folder, and use each
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def environment(folder: Path, *requirements: object) -> Path:
    """Its folder of programs, once the requirements are in."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not programs.exists():
        venv.create(folder, with_pip=True)
    print(f"Installing into {folder} ...", flush=True)
    run(programs / "python", "-m", "pip", "install", "--quiet", *requirements)
    return programs


def run(*command: object, folder: Path = ROOT) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=folder):
        sys.exit(status)


def example() -> None:
    programs = environment(ROOT / ".venv", "--editable", ROOT)
    run(programs / "see-addin", "run", "examples.xlsx", "-o", "my-outlook.xlsx")


def test(*arguments: str) -> None:
    programs = environment(ROOT / ".venv-test", "--editable", f"{ROOT}[test]")
    run(programs / "python", "-m", "pytest", "-q", "-n", "auto", *arguments)


def oldest() -> None:
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pins = [requirement.split(",")[0].replace(">=", "==") for requirement in declared]
    programs = environment(ROOT / ".venv-oldest", "--editable", f"{ROOT}[test]", *pins)
    run(programs / "python", "-m", "pytest", "-q", "-n", "auto", "-k", "not template and not live_formulas")


def installs() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run("git", "clone", "--quiet", ROOT, folder / "source")
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, folder / "source")
        shutil.rmtree(folder / "source", ignore_errors=True)
        for number, source in enumerate([next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"]):
            programs = environment(folder / "environment", source)
            book, addin = f"outlook{number}.xlsx", f"addin{number}"
            for command in (["new", book, "--template", "outlook"], ["run", book], ["install", "--to", addin]):
                run(programs / "see-addin", *command, folder=folder)
            run(programs / "python", "-m", "pip", "uninstall", "--quiet", "--yes", "see-addin")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (example, test, oldest, installs)}
    if sys.argv[1:2] not in ([name] for name in tasks):
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
