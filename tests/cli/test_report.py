import json

import pytest

from koikoi import Standings
from koikoi.cli import main
from koikoi.tournament.store import STORE_FILE
from tests.tournament.runs import describe, stored_run


@pytest.fixture
def run(tmp_path):
    return stored_run(tmp_path / "run", describe(pairs=3, months=2))


def test_the_table(run, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main(["report", str(run)]) == 0
    assert capsys.readouterr().out == f"{Standings.load(run)}\n"


def test_json_stays_one_document_beside_a_page(run, capsys):
    assert main(["report", str(run), "--json", "--anchor", "random", "--html", str(run / "page.html")]) == 0
    assert json.loads(capsys.readouterr().out) == Standings.load(run, anchor="random").to_json()
    assert "<html" in (run / "page.html").read_text(encoding="utf-8")


def test_a_page_never_replaces_the_store(run, capsys):
    assert main(["report", str(run), "--html", str(run / STORE_FILE)]) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert Standings.load(run).matches == 6
