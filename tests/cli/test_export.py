import csv
import dataclasses
import io

import pytest

from koikoi import load_match
from koikoi.cli import main
from koikoi.tournament.store import STORE_FILE, Forfeit
from tests.tournament.runs import describe, stored_run

FORFEITS = [Forfeit(1, 1, 0, '=HYPERLINK("x"),\ny')]


def export(capsys, run, format="csv"):
    assert main(["export", str(run), "--format", format]) == 0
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
