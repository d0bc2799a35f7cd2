import pytest

from tests.addin.ribbon import Ribbon
from tests.books.fake_excel import FakeExcel


@pytest.fixture(params=["Windows", "macOS"])
def ribbon(request, monkeypatch, tmp_path):
    excel = FakeExcel(mac=request.param == "macOS")
    excel.as_caller(monkeypatch)
    monkeypatch.setattr("see_addin.addin.places.log_file", lambda: tmp_path / "logs" / "see_addin.log")
    return Ribbon(excel)
