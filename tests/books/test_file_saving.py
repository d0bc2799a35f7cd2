"""Files that cannot be opened, and saving that never harms what is there."""

import errno
import os
import random
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter

from see_addin.books.xlsx import FileBook, archive
from see_addin.problems import SeeError
from tests.books.files import MAIN, SHEET, parts, run_on, simple_file, write_parts

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")


@pytest.fixture
def path(tmp_path):
    return simple_file(tmp_path / "book.xlsx")


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def strict(path):
    purl = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
    write_parts(path, {name: xml.replace(MAIN.encode(), purl) for name, xml in parts(path).items()})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "no file"),
        (lambda path: path.write_bytes(b""), "not an Excel workbook"),
        (lambda path: path.write_text("Year,GDP\n"), "not an Excel workbook"),
        (lambda path: write_parts(path, {"a.txt": "a"}), "not an Excel workbook"),
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "cut off"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600)), "damaged"),
        (lambda path: write_parts(path, parts(path) | {SHEET: parts(path)[SHEET][:-150]}), "damaged"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")), "password"),
        (strict, "Strict"),
        (lambda path: write_parts(path, parts(path) | {SHEET: b" " * (archive.LARGE_PART_BYTES + 1)}), "too large"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(path, spoil, message):
    spoil(path)
    with pytest.raises(SeeError, match=message):
        FileBook.open(path).read("data")


def test_damage_anywhere_gives_a_message_or_the_right_values(path):
    whole, generator = path.read_bytes(), random.Random(1)
    for _ in range(400):
        damaged = bytearray(whole)
        damaged[generator.randrange(len(whole))] ^= 1 << generator.randrange(8)
        path.write_bytes(damaged)
        try:
            rows = FileBook.open(path).read("data").rows
        except SeeError:
            continue
        assert rows == [["GDP", 1.5]]


def test_the_same_content_gives_the_same_bytes(path):
    first = run_on(path).read_bytes()
    assert run_on(path).read_bytes() == first
    assert os.listdir(path.parent) == [path.name]


@posix_only
def test_links_and_permissions_are_kept(path):
    path.chmod(0o660)
    link = path.with_name("link.xlsx")
    link.symlink_to(path)
    assert run_on(link) == link and link.is_symlink()
    assert "see.summary" in FileBook.open(path).sheet_names()
    assert stat.S_IMODE(path.stat().st_mode) == 0o660


@pytest.mark.parametrize(
    "block",
    [
        lambda path: path.with_name("~$book.xlsx").touch(),
        lambda path: path.with_name(".~lock.book.xlsx#").touch(),
        lambda path: path.chmod(0o444),
        lambda path: path.write_bytes(path.read_bytes() + b"\0"),
    ],
    ids=["Excel", "LibreOffice", "read-only", "changed"],
)
def test_a_file_that_must_not_be_replaced_gets_a_neighbour(path, block):
    book = FileBook.open(path)
    block(path)
    before = path.read_bytes()
    assert [book.save(path).name for _ in range(2)] == ["book (results).xlsx", "book (results 2).xlsx"]
    assert path.read_bytes() == before
    assert path.with_name("book (results).xlsx").stat().st_mode & stat.S_IWUSR


def test_a_file_that_windows_holds_gets_a_neighbour(path, monkeypatch):
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: (failing(errno.EACCES) if new == path else replace)(old, new))
    assert run_on(path).name == "book (results).xlsx"
    assert len(os.listdir(path.parent)) == 2


@posix_only
def test_a_read_only_folder_sends_the_results_home(path, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    path.parent.chmod(0o555)
    assert run_on(path) == home / "book.xlsx"
    path.parent.chmod(0o755)


def test_a_full_disk_is_an_error_that_harms_nothing(path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(SeeError, match="disk is full"):
        run_on(path)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_killed_save_leaves_the_old_file_and_the_next_tidies_up(path, moment):
    before = path.read_bytes()
    script = (
        "import os, pathlib, sys; from see_addin.books.xlsx import FileBook; path = pathlib.Path(sys.argv[1]);"
        "setattr(os, sys.argv[2], lambda *_: os._exit(9)); FileBook.open(path).save(path)"
    )
    assert subprocess.run([sys.executable, "-c", script, path, moment]).returncode == 9
    assert path.read_bytes() == before
    run_on(path)
    assert os.listdir(path.parent) == [path.name]


def test_macros_are_kept_and_never_saved_under_a_plain_name(tmp_path):
    (tmp_path / "vba.bin").write_bytes(b"the macros")
    with xlsxwriter.Workbook(tmp_path / "a.xlsm") as workbook:
        workbook.add_worksheet()
        workbook.add_vba_project(str(tmp_path / "vba.bin"))
    book = FileBook.open(run_on(tmp_path / "a.xlsm"))
    saved = [book.save(tmp_path / name) for name in ("b.xlsx", "a.xlsx")]
    assert [path.name for path in saved] == ["b.xlsm", "a (results).xlsm"]
    assert parts(saved[0])["xl/vbaProject.bin"] == b"the macros"
    assert b"macroEnabled" in parts(saved[0])["[Content_Types].xml"]


@pytest.mark.parametrize(("asked", "given"), [("a.xlsm", "a.xlsm"), ("a.xls", "a.xlsx"), ("a.v2", "a.v2.xlsx")])
def test_the_extension_and_the_content_agree(path, asked, given):
    saved = FileBook.open(path).save(path.parent / "new folder" / asked)
    types = parts(saved)["[Content_Types].xml"]
    assert (saved.name, types.count(b"main+xml"), b"macroEnabled" in types) == (given, 1, given.endswith("m"))


def test_the_file_adapter_does_not_import_openpyxl():
    script = "import sys, see_addin.books.xlsx; sys.exit('openpyxl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
