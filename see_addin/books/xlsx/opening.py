"""Telling what a file is from its content, and saying plainly why one cannot be read."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from lxml.etree import XMLSyntaxError
from python_calamine import CalamineError, PasswordError

from see_addin.books.xlsx.archive import MAX_PART_BYTES, too_large, unzip
from see_addin.books.xlsx.package import CONTENT_TYPES, Package
from see_addin.books.xlsx.workbook import Workbook, not_a_workbook
from see_addin.problems import SeeError

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def _encrypted() -> SeeError:
    return SeeError(
        "The workbook is encrypted with a password.",
        "In Excel, remove the password (File, Info, Protect Workbook, Encrypt with Password), and save.",
    )


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turn what the libraries raise on a broken file into a message."""
    try:
        yield
    except PasswordError as error:
        raise _encrypted() from error
    except (BadZipFile, zlib.error, XMLSyntaxError, CalamineError, UnicodeError, NotImplementedError) as error:
        raise SeeError(
            f"The workbook is damaged or cut off ({error}).",
            "Copy or download it again, or let Excel repair it (File, Open, Open and Repair) and save it.",
        ) from error


def file_content(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise SeeError(f"{path} is not a file.", "Give the name of a workbook.")
        if path.stat().st_size > MAX_PART_BYTES:
            raise too_large()
        return path.read_bytes()
    except FileNotFoundError as error:
        raise SeeError(f"There is no file {path}.", "Check the name and the folder.") from error
    except OSError as error:
        raise SeeError(
            f"{path} cannot be read: {error.strerror}.", "Close it in other programs, and check that you may open it."
        ) from error


def workbook_in(data: bytes) -> Workbook | None:
    """None if the file is a workbook in a format that cannot be updated."""
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise _encrypted()
        if "WordDocument".encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
            raise not_a_workbook()
        return None
    if not data.startswith(b"PK"):
        raise not_a_workbook()
    package = Package(unzip(data))
    if "mimetype" in package and b"opendocument.spreadsheet" in package.start("mimetype", 100):
        return None
    part = package.linked("", "officeDocument")
    if part is None or CONTENT_TYPES not in package:
        raise not_a_workbook()
    return None if part.endswith(".bin") else Workbook(package, part)
