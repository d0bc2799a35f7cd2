"""Outside judges of a workbook: LibreOffice recalculates it, and openxml-audit validates it."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.workbooks import edit


def convert(paths, folder, form="xlsx"):
    """Have LibreOffice open each file and save it into the folder."""
    if not (program := shutil.which("soffice")):
        assert not os.environ.get("CI"), "CI must have LibreOffice"
        pytest.skip("LibreOffice (soffice) is not on the PATH")
    with tempfile.TemporaryDirectory() as profile:
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", form]
        subprocess.run([program, *options, "--outdir", folder, *paths], check=True, capture_output=True, timeout=300)
    return [Path(folder) / Path(path).with_suffix(f".{form}").name for path in paths]


def recalculated(path, *changes):
    """For each change (a function of an openpyxl Workbook, or None), a copy recalculated from stripped values."""
    folder = Path(tempfile.mkdtemp(dir=path.parent))
    copies = [edit(path, change or (lambda book: None), folder / f"{n}.xlsx") for n, change in enumerate(changes)]
    return convert(copies, folder / "recalculated")


def audit_errors(path):
    from openxml_audit import FileFormat, OpenXmlValidator

    result = OpenXmlValidator(file_format=FileFormat.MICROSOFT_365, max_errors=0).validate(path)
    # Its warnings include one against inline strings, which are valid.
    return sorted(str(found) for found in result.errors if found.severity.value == "error")
