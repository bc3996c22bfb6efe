import csv
import dataclasses
import io

import numpy as np
import pytest

from koikoi import Rules, iter_matches, load_match
from koikoi.cli import main
from koikoi.engine.decisions import encode
from koikoi.tournament.store import STORE_FILE, Forfeit
from tests.tournament.runs import describe, stored_run

FORFEITS = [Forfeit(1, 1, 0, '=HYPERLINK("x"),\ny')]


def export(capsys, run, format="csv", *flags):
    assert main(["export", str(run), "--format", format, *flags]) == 0
    return capsys.readouterr().out


def named(*names):
    config = describe()
    players = [dataclasses.replace(spec, name=name) for spec, name in zip(config.players, names, strict=True)]
    return dataclasses.replace(config, players=tuple(players))


def test_each_row_is_its_match(tmp_path, capsys):
    run = stored_run(tmp_path, describe("greedy", "random", "c=random", pairs=8, months=1), 3, FORFEITS)
    rows = list(csv.DictReader(io.StringIO(export(capsys, run))))
    assert [int(row["match"]) for row in rows] == list(range(1, 49))
    for row in rows:
        record, seat = load_match(run, int(row["match"])), int(row["seat_a"])
        scores = ["", ""] if record.forfeit else [str(record.score[seat]), str(record.score[1 - seat])]
        assert (row["player_a"], row["player_b"]) == (record.names[seat], record.names[1 - seat])
        assert [row["score_a"], row["score_b"]] == scores
        assert float(row["result_a"]) == {seat: 1, None: 0.5, 1 - seat: 0}[record.winner]
    assert [row["forfeit"] for row in rows if row["forfeit"]] == ['\'=HYPERLINK("x"),\\ny']


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    rules = Rules(blind_match=True, koikoi_limit=2, months=3)
    return stored_run(
        tmp_path_factory.mktemp("run"), describe("greedy", "random", 'c,"d"=random', rules=rules), 9, FORFEITS
    )


def table(capsys, run, *flags):
    return list(csv.DictReader(io.StringIO(export(capsys, run, "csv", "--table", *flags))))


def decisions(run, player):
    for record in iter_matches(run):
        for each in () if record.forfeit else record.decisions():
            if player in (None, record.names[each.seat]):
                yield record, each, {each.seat: 1, None: 0.5}.get(record.winner, 0)


def test_the_rounds_add_up_to_their_matches(varied, capsys):
    rounds, matches = table(capsys, varied, "rounds"), table(capsys, varied, "matches")
    assert len(rounds) == 3 * 59
    for match in (each for each in matches if not each["forfeit"]):
        own = [row for row in rounds if row["match"] == match["match"]]
        assert {key: own[-1][key] for key in match.keys() & own[-1].keys()}.items() <= match.items()
        assert sum(int(row["points_b"]) for row in own) == int(match["score_b"])
    for row in rounds:
        assert {side for side in "ab" if row[f"yaku_{side}"]} == {side for side in "ab" if row[f"points_{side}"] != "0"}
    first = load_match(varied, 2).rounds[0]
    assert (rounds[3]["dealer"], rounds[3]["calls_a"]) == ("ba"[first.dealer], str(first.calls[1]))


@pytest.mark.parametrize("player", [None, 'c,"d"'])
def test_each_decision_is_what_its_player_saw_and_did(varied, tmp_path, capsys, player):
    flags = ["--player", player] if player else []
    rows, expected = table(capsys, varied, "decisions", *flags), list(decisions(varied, player))
    export(capsys, varied, "npz", "--out", str(tmp_path / "out.npz"), *flags)
    with np.load(tmp_path / "out.npz") as archive:
        arrays = dict(archive)
    assert {len(rows), *map(len, arrays.values())} == {len(expected)}
    for index, (record, (month, turn, seat, obs, action), result) in enumerate(expected):
        seen = obs.phase, obs.hand, obs.field, obs.pile, obs.opponent_pile, obs.pending or "", obs.calls
        seen += obs.opponent_calls, obs.score, obs.opponent_score, len(obs.legal_actions)
        cells = record.number, month, turn, record.names[seat], seat, *seen, action, result
        assert list(rows[index].values()) == list(map(str, cells))
        wanted = encode(obs) | {"action": action.code, "seat": seat, "match": record.number, "result": result}
        assert all(np.array_equal(arrays[name][index], value) for name, value in wanted.items())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format npz", "--out"),
        ("--format jsonl --table rounds", "use --format csv"),
        ("--format csv --player gredy", "did you mean 'greedy'"),
    ],
)
def test_flags_that_do_not_fit(varied, capsys, flags, message):
    assert main(["export", str(varied), *flags.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "＝1"])
def test_a_name_is_never_a_formula(tmp_path, capsys, name):
    row = list(csv.reader(io.StringIO(export(capsys, stored_run(tmp_path, named(name, 'a,"b"'))))))[1]
    assert row[2:4] == [f"'{name}", 'a,"b"']


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_batch_boundaries_change_nothing(tmp_path, capsys, format):
    runs = [stored_run(tmp_path / str(size), describe(), size, FORFEITS) for size in (1, 7)]
    assert export(capsys, runs[0], format) == export(capsys, runs[1], format)


@pytest.mark.parametrize(("name", "start"), [("plain", b"match,"), ("grün", b"\xef\xbb\xbfmatch,")])
def test_a_file_is_marked_as_utf8_only_if_it_needs_it(tmp_path, name, start):
    run, out = stored_run(tmp_path, named(name, "b")), tmp_path / "new folder" / "out.csv"
    assert main(["export", str(run), "--format", "CSV", "--out", str(out)]) == 0
    assert out.read_bytes().startswith(start)


@pytest.mark.parametrize(("out", "message"), [(STORE_FILE, "never overwritten"), (".", "cannot write")])
def test_a_bad_target_loses_nothing(tmp_path, capsys, out, message):
    before = (stored_run(tmp_path, describe()) / STORE_FILE).read_bytes()
    assert main(["export", str(tmp_path), "--format", "csv", "--out", str(tmp_path / out)]) == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / STORE_FILE).read_bytes() == before


def test_a_failed_export_leaves_the_old_file(tmp_path):
    store = stored_run(tmp_path / "run", describe(pairs=500)) / STORE_FILE
    store.write_bytes(store.read_bytes()[:-100] + bytes(range(100)))
    (out := tmp_path / "out.csv").write_text("old")
    assert main(["export", str(store.parent), "--format", "csv", "--out", str(out)]) == 2
    assert (out.read_text(), sorted(each.name for each in tmp_path.iterdir())) == ("old", ["out.csv", "run"])
