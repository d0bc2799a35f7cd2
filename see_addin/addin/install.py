"""Putting the add-in where Excel finds it, and taking it away."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from see_addin.addin import build, places
from see_addin.problems import SeeError


def install(to: Path | None = None) -> str:
    """Build the add-in, bound to this Python, into Excel's startup folder or into ``to``."""
    startup, script = places.addin_file(), places.script_file()
    target = to.absolute() / build.ADDIN_FILE if to else startup
    if target is None:
        raise SeeError(
            "Excel's add-ins run on Windows and macOS only.",
            "Here, use: see-addin run BOOK. To build the add-in all the same, use: see-addin install --to FOLDER",
        )
    if not to and "WindowsApps" in sys.base_prefix:
        raise SeeError(
            "This Python comes from the Microsoft Store, which hides from Excel what it writes in Excel's folders.",
            f"Use Python from python.org; or run: see-addin install --to FOLDER, and copy the file to {target.parent}",
        )
    files = {target: build.addin(build.Binding.to(sys.executable))}
    if script:
        files[target.with_name(script.name) if to else script] = build.applescript()
    for path, content in files.items():
        # Excel opens every file in its startup folder, so the unfinished one waits a level above.
        unfinished = (path.parent.parent if path == startup else path.parent) / (path.name + ".new")
        with _explained(path, "written"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(content)
                unfinished.replace(path)
            finally:
                unfinished.unlink(missing_ok=True)
    lines = [f"{'Built' if to else 'Installed'} {target}", f"It runs on {sys.executable}"]
    if not to:
        return "\n".join([*lines, "Restart Excel, and look for the Main Menu tab."])
    if script:
        lines.append(f"Copy {script.name} from the same folder to {script.parent}")
    return "\n".join([*lines, "Open the add-in in Excel, or add it to Excel's list of add-ins."])


def uninstall() -> str:
    """Remove what ``install`` put in Excel's folders. Workbooks and the Python package stay."""
    removed = [path for path in (places.addin_file(), places.script_file()) if path and path.exists()]
    for path in removed:
        with _explained(path, "removed"):
            path.unlink()
    if not removed:
        return "The add-in is not installed."
    return "\n".join([*(f"Removed {path}" for path in removed), "The Main Menu tab goes when Excel restarts."])


@contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SeeError(
            f"{path} cannot be {verb}: {error.strerror}.",
            "Close Excel, see that you may write in that folder, and try again.",
        ) from error
