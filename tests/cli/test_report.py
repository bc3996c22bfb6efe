import json

import pytest

from koikoi import Standings
from koikoi.cli import main
from koikoi.tournament.store import STORE_FILE, Forfeit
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


def test_a_moved_run_gives_the_rematch_for_where_it_is_now(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    forfeit = Forfeit(0, 1, 0, "crash", command="koikoi rematch /old/place --match 2")
    moved = stored_run(tmp_path / "moved", describe(pairs=1), forfeits=[forfeit])
    assert main(["report", str(moved), "--html", str(tmp_path / "page.html")]) == 0
    for text in (capsys.readouterr().out, (tmp_path / "page.html").read_text(encoding="utf-8")):
        assert f"koikoi rematch {moved} --match 2" in text
        assert "/old/place" not in text
