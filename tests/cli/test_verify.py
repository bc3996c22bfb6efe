import json
import re
import sqlite3
from contextlib import closing

import pytest

from koikoi import load_match
from koikoi.cli import main
from koikoi.engine.core.packing import Result
from koikoi.engine.machine.records import new_array
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.store import STORE_FILE, Forfeit, MatchBatch, Store
from koikoi.tournament.store.records import to_line
from tests.tournament.runs import describe, play, stored_run


def verify(capsys, *sources):
    status = main(["verify", *map(str, sources), "--json"])
    output = capsys.readouterr()
    return status, json.loads(output.out), output.err


def test_all_human_matches_agree(capsys, shared_data):
    folder = shared_data / "koikoi-ai"
    files = [folder / f"{number}.json" for number in range(1, 151)]
    assert verify(capsys, *files)[:2] == (0, {"matches": 150, "rounds": 1189, "mismatches": 0, "unfinished": 0})
    assert main(["verify", str(folder / "unfinished.json")]) == 0
    assert capsys.readouterr().out == "Replayed 1 match (1 unfinished) and 0 rounds: 0 mismatches.\n"


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("record round1 basic player1RoundPts", 8, r"round 1, turn \d+: the points: the record has 8 to 0"),
        ("record round1 basic player2RoundPts", -6, r"round 1, turn \d+: the points"),
        ("record round1 basic roundWinner", 2, r"round 1, turn \d+: the winner"),
        ("record round2 basic Dealer", 2, "round 2: the dealer"),
        ("record round1 basic initBoard", [[1, 1]] * 8, "round 1: 1a is named twice"),
        ("record round1 turn3 playerInTurn", 1, "round 1, turn 3: the player in turn"),
        ("record round1 turn3 discardCard", [12, 1], "round 1, turn 3: .*12a"),
        ("record round1 turn3 drawCard", [12, 4], "round 1, turn 3: the card drawn: the record has 12d, the engine 2d"),
        ("record round1 turn3 collectCard", [], "round 1, turn 3: the played card's capture"),
        ("record round1 turn2 collectCard2", [], "round 1, turn 2: the drawn card's capture"),
        ("record round1 turn3 isKoiKoi", True, "round 1, turn 3: the call"),
        ("record round1 turn4 isKoiKoi", None, "round 1, turn 4: the player must stop or call"),
        ("record round1 turn4 isKoiKoi", False, "round 1, turn 5: the round is over"),
        ("result player1EndPts", 30, "at the end: the score"),
        ("result gameWinner", 1, "at the end: the winner"),
    ],
)
def test_a_changed_human_match(tmp_path, capsys, shared_data, place, value, message):
    part = document = json.loads((shared_data / "koikoi-ai" / "1.json").read_text())
    *parents, key = place.split()
    for parent in parents:
        part = part[parent]
    part[key] = value
    (tmp_path / "changed.json").write_text(json.dumps(document))
    status, counts, errors = verify(capsys, tmp_path)
    assert (status, counts["matches"], counts["rounds"], counts["mismatches"]) == (1, 1, 8, 1)
    assert re.search(f"changed.json: match 1, {message}", errors)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda match: match["rounds"][1].update(points=[99, 0]), r"round 2, turn \d+: the points"),
        (lambda match: match["rounds"][1].update(points=None), r"round 2, turn \d+: the points"),
        (lambda match: match["rounds"][1]["moves"].insert(0, "stop"), "round 2, turn 1: "),
        (lambda match: match["rounds"][1]["moves"].pop(), r"round 2, turn \d+: the moves end"),
        (lambda match: match["rounds"][1].update(stock="1a"), "round 2: a deal has"),
        (lambda match: match["rounds"].append(match["rounds"][0]), "round 13: the match is over"),
        (lambda match: match["rounds"].pop(), "at the end: whether the match is finished"),
        (lambda match: match.update(score=[1, 2]), "at the end: the score"),
        (lambda match: match.update(winner=None), "at the end: the winner"),
    ],
)
def test_a_changed_line(tmp_path, capsys, change, message):
    run = stored_run(tmp_path, describe(pairs=1))
    match = json.loads(to_line(load_match(run, 2)))
    change(match)
    (path := tmp_path / "changed.jsonl").write_text(json.dumps(match) + "\n" + to_line(load_match(run, 1)))
    status, counts, errors = verify(capsys, path)
    assert (status, counts["matches"], counts["mismatches"]) == (1, 2, 1)
    assert re.search(f"match 2, {message}", errors)


def store_changed(folder, change, forfeits=()):
    config = describe(pairs=5)
    results, styles = play(config, Span(0, 0, 5))
    change(results)
    with Store.create(folder, config) as store:
        store.add(MatchBatch.pack(config.rules, config.seed, 0, 0, results, styles, forfeits))
    return folder


@pytest.mark.parametrize(
    ("field", "index", "value", "message"),
    [
        ("points", (6, 2, 0), 99, r"round 3, turn \d+: the points: the record has 99 to"),
        ("score", (6, 0), 999, "at the end: the score: the record has 999 to"),
        ("bits", 6, 3, "round 1, turn [12]: the stored move is illegal or missing"),
        ("bits", 6, 1700, "at the end: moves are left over"),
        ("rounds", 6, 11, r"round 12, turn \d+: the points: the record has none"),
    ],
)
def test_a_run_that_stored_a_wrong_result(tmp_path, capsys, field, index, value, message):
    status, counts, errors = verify(capsys, store_changed(tmp_path, lambda all: all[field].__setitem__(index, value)))
    assert (status, counts["matches"], counts["mismatches"]) == (1, 10, 1)
    assert re.search(f"match 7, {message}", errors)


def test_a_run_whose_rated_results_were_changed(tmp_path, capsys):
    with closing(sqlite3.connect(stored_run(tmp_path, describe(pairs=40)) / STORE_FILE)) as connection, connection:
        connection.execute("UPDATE batches SET leads = zeroblob(length(leads))")
    status, counts, errors = verify(capsys, tmp_path)
    assert (status, counts["mismatches"] > 70) == (1, True)
    assert "match 1, at the end: the result that the ratings use" in errors
    assert errors.endswith(" more\n")


def test_a_forfeit_at_a_forced_move_is_not_replayed_past(tmp_path):
    whole = load_match(stored_run(tmp_path / "whole", describe(pairs=5)), 4)
    decisions = list(whole.decisions())
    choices = [len(each.observation.legal_actions) for each in decisions]
    failed = choices.index(1)

    def break_off(results):
        results["bits"][3] = sum((count - 1).bit_length() for count in choices[:failed])
        results["rounds"][3] = decisions[failed].round - 1

    forfeit = Forfeit(1, 1, decisions[failed].seat ^ 1, "exit")
    record = load_match(store_changed(tmp_path / "cut", break_off, [forfeit]), 4)
    assert str(record.observation()) == str(decisions[failed].observation)


def test_forfeited_matches_may_break_off(tmp_path, capsys):
    def break_off(results):
        results[0] = new_array(Result, 1)[0]  # this deal's first round is a lucky hand
        results["bits"][3], results["rounds"][3] = 6, 0

    run = store_changed(tmp_path, break_off, [Forfeit(0, 0, 1, "crash"), Forfeit(1, 1, 0, "illegal action")])
    assert main(["export", str(run), "--format", "jsonl", "--out", str(run / "all.jsonl")]) == 0
    assert verify(capsys, run, run / "all.jsonl")[:2] == (
        0,
        {"matches": 20, "rounds": 192, "mismatches": 0, "unfinished": 0},
    )
    assert load_match(run, 4).observation().month == 1
