import pytest

from koikoi.tournament.reports.pages import report


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KOIKOI_START_METHOD", "fork")
    monkeypatch.setenv("HOLD_FILE", str(tmp_path / "hold"))  # a file that a bot's source names is part of the bot


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    """It would take longer than most of these runs. Those started as commands still write one."""
    monkeypatch.setattr(report, "write_report", lambda store, path, standings: None)


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch, _scratch_folder):
    monkeypatch.setenv("KOIKOI_START_METHOD", request.param)
    return request.param
