"""Where Excel looks for the add-in, and where the log goes. All are the user's own folders."""

import os
import sys
from pathlib import Path

from see_addin.addin.build import ADDIN_FILE, SCRIPT_FILE


def system() -> str:
    """Windows, macOS, or the name of a system that has no Excel."""
    return {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)


def addin_file() -> Path | None:
    """Excel opens whatever is in this folder when it starts, and trusts it."""
    if system() == "Windows":
        return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_FILE)
    if system() == "macOS":
        office = Path.home() / "Library/Group Containers/UBF8T346G9.Office"
        return office / "User Content.localized/Startup.localized/Excel" / ADDIN_FILE
    return None


def script_file() -> Path | None:
    """Excel for Mac runs scripts from this folder alone."""
    return (
        Path.home() / "Library/Application Scripts/com.microsoft.Excel" / SCRIPT_FILE if system() == "macOS" else None
    )


def log_file() -> Path:
    if system() == "Windows":
        return Path(os.environ["LOCALAPPDATA"], "see_addin", "see_addin.log")
    return Path.home() / "Library/Logs/see_addin.log"
