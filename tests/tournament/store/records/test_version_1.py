"""Files of format version 1 must open for ever. If this fails, mend the reader: never write the files again."""

import shutil
from pathlib import Path

import pytest

from koikoi import Standings
from koikoi.tournament.store import Store
from koikoi.tournament.store.records import iter_matches, load_match, to_line
from koikoi.tournament.store.records.verifying import Verifier
from tests.tournament.runs import finish

SCORES = {1: (6, 0), 2: (1, 17), 3: (22, 0), 5: (6, 1), 6: (4, 11), 9: (7, 3), 10: (6, 6)}


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "run")


@pytest.mark.parametrize("name", ["run.sqlite", "matches.jsonl"])
def test_every_match_replays(run, name):
    verifier = Verifier()
    assert list(verifier.verify(run / name)) == []
    assert (verifier.matches, verifier.rounds) == (8, 24)
    assert {each.number: each.score for each in iter_matches(run / name) if not each.forfeit} == SCORES
    assert load_match(run / name, 4).forfeit == (0, "exit", "its process exited")
    assert load_match(run / name, 10).names == ("花", "random")


def test_both_files_hold_the_same_matches(run):
    assert list(map(to_line, iter_matches(run))) == list(map(to_line, iter_matches(run / "matches.jsonl")))


def test_the_standings_are_whole(run):
    standings = Standings.load(run)
    results = [(each.name, each.wins, each.draws, each.losses, each.forfeits) for each in standings.players]
    assert results == [("greedy", 6, 0, 0, 0), ("random", 1, 1, 4, 1), ("花", 0, 1, 3, 0)]
    assert (standings.complete, standings["花"].withdrawal_reason) == (True, "too many forfeits")
    assert standings.forfeits[0].command == "koikoi rematch run --match 4"
    style = standings["greedy"].style
    assert (style.as_dealer.rounds, style.calls.chances, style.decisions, style.yaku_rates["tan"]) == (
        9,
        10,
        94,
        5 / 15,
    )
    assert 0 < standings["greedy"].ms_per_decision < 0.001


def test_the_run_is_upgraded_unchanged_and_can_be_extended(run):
    before = Standings.load(run).to_json()
    with Store.open(run, write=True) as store:
        assert Standings.load(run).to_json() == before
        store.extend(store.config.extended(pairs=3))
        finish(store)
    assert Standings.load(run).matches == 10
