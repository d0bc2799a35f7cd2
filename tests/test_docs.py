"""The manual's examples run, and what it quotes is true."""

import re
import runpy
import shutil

import pytest
from pytest import approx

from scripts import build_docs, tutorial
from see_addin.options import registry
from tests.workbooks import ROOT, path_of, series_rows, solved

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))


def test_the_tutorial(tmp_path):
    statuses, quotations = tutorial.follow(tmp_path)
    assert statuses == [0, 1, 0, 0, 0] and len(quotations) == 11
    assert [quoted for quoted, _ in quotations] == [found for _, found in quotations]


@pytest.mark.parametrize("page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples.xlsx", tmp_path)
    (tmp_path / "example.py").write_text("\n".join(python_blocks(page)), "utf-8")
    assert runpy.run_path("example.py")


def test_an_option_type_is_one_new_file(tmp_path, monkeypatch, request):
    (tmp_path / "median.py").write_text(python_blocks(ROOT / "docs/contributing.md")[0], "utf-8")
    monkeypatch.setattr(registry.options, "__path__", [*registry.options.__path__, str(tmp_path)])
    registry.registry.cache_clear()
    request.addfinalizer(registry.registry.cache_clear)
    results = solved(tmp_path, series_rows(range(2001, 2006), {"A": [1, 9, 2]}), [("A", "$MEDIAN")])
    assert path_of(results, "A") == approx([1, 9, 2, 2, 2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert build_docs.filled(text) == text, "run scripts/build_docs.py"
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []
