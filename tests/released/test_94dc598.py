import io
import json
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from koikoi import Network, Round, Standings
from koikoi.cli import main
from koikoi.strategies.training.trainer import Training
from tests.released.compare import assert_holds, lines, read, rows

pytestmark = pytest.mark.usefixtures("files")

RELEASE = "94dc598"
UNFINISHED = ["unfinished", "unfinished-duel"]
RUNS = ["forfeits", "duel", "searches", "unfinished-network", *UNFINISHED]


def corrected(report):
    """With its wrong figures put right. Two players had two intervals, and with no anchor half their lead each."""
    if len(report["players"]) == 2:
        (pairing,) = report["pairings"]
        report["anchor"] = report["anchor"] or pairing["players"][1]
        for player in report["players"]:
            sign = 0 if player["name"] == report["anchor"] else 1 if player["name"] == pairing["players"][0] else -1
            figures = sorted(float(sign * pairing[key]) for key in ("elo_low", "elo", "elo_high"))
            player.update(zip(("elo_low", "elo", "elo_high"), figures, strict=True))
        del report["gaps"][0]["margin"], report["gaps"][0]["more_matches"]
    return report


@pytest.mark.parametrize("run", RUNS)
def test_a_run_opens_whole(koikoi, expected, run):
    assert_holds(json.loads(koikoi("report", run, "--json")), corrected(json.loads(expected(f"{run}.json"))))
    matches = rows(expected(f"{run}.csv"))
    assert_holds(rows(koikoi("export", run, "--format", "csv")), matches)
    assert_holds(json.loads(koikoi("verify", run, "--json")), {"matches": len(matches), "mismatches": 0})


@pytest.mark.parametrize("run", ["forfeits", "searches"])
def test_luck_is_taken_out_afterwards_and_the_raw_figures_stay(koikoi, expected, run):
    report = json.loads(koikoi("report", run, "--luck", "on", "--json"))
    assert_holds(report, json.loads(expected(f"{run}.json")))
    assert any(each["adjusted"]["elo"] != each["elo"] for each in report["pairings"])


def test_reading_leaves_a_run_as_it_is(koikoi):
    before = Path("forfeits/run.sqlite").read_bytes()
    koikoi("report", "forfeits", "--html", "page.html")
    assert "faulty:Broken" in read("page.html")
    assert Path("forfeits/run.sqlite").read_bytes() == before


@pytest.mark.parametrize("run", UNFINISHED)
def test_a_run_resumes_as_it_began(koikoi, expected, run):
    koikoi("resume", run, "--workers", "1")
    assert_holds(rows(koikoi("export", run, "--format", "csv")), rows(expected(f"{run}.resumed.csv")))


def test_a_run_with_the_older_network_replays_and_goes_on_once_it_is_replaced(koikoi, capsys):
    assert "learned" in koikoi("replay", "unfinished-network", "--match", "1")
    assert main(["resume", "unfinished-network", "--debug"]) == 2
    assert "--replace" in capsys.readouterr().err
    newer = [
        f"--replace={name}={name}" for name in Standings.load("unfinished-network").config.names if name != "greedy"
    ]
    assert json.loads(koikoi("tournament", "--extend", "unfinished-network", *newer, "--debug", "--json"))["complete"]
    assert json.loads(koikoi("verify", "unfinished-network", "--json"))["mismatches"] == 0


def test_a_run_with_an_older_search_is_refused_unmigrated_and_goes_on_with_the_newer(koikoi, capsys):
    assert main(["tournament", "--extend", "searches", "--matches", "6", "--debug"]) == 2
    assert "--replace" in capsys.readouterr().err
    with closing(sqlite3.connect("searches/run.sqlite")) as store:
        assert store.execute("PRAGMA user_version").fetchone() == (1,)
    newer = [f"--replace={name}={name}" for name in ("ismcts:sims=100", "montecarlo", "champion:sims=50")]
    assert json.loads(koikoi("tournament", "--extend", "searches", *newer, "--debug", "--json"))["complete"]
    assert_holds(json.loads(koikoi("verify", "searches", "--json")), {"matches": 24, "mismatches": 0})


def test_a_refused_resume_leaves_the_store_as_it_is(capsys):
    """The run was killed just before it stored a withdrawal, which a resume does first."""
    with closing(sqlite3.connect("forfeits/run.sqlite")) as store, store:
        store.execute("UPDATE run SET withdrawals = '[]'")
    Path("forfeits/players/faulty-Flaky/faulty.py").unlink()
    before = Path("forfeits/run.sqlite").read_bytes()
    assert main(["resume", "forfeits", "--debug"]) == 2
    assert "faulty:Flaky" in capsys.readouterr().err
    assert Path("forfeits/run.sqlite").read_bytes() == before


def test_a_seed_gives_a_tournament_the_same_matches(koikoi, expected):
    players = "grabber.py:noise=2", "heuristic", "random"
    koikoi("tournament", *players, "--matches", "40", "--months", "3", "--seed", "12", "--out", "again", "--debug")
    assert_holds(rows(koikoi("export", "again", "--format", "csv")), rows(expected("unfinished.resumed.csv")))


@pytest.mark.parametrize("run", ["forfeits", "searches"])
def test_json_lines_are_read_and_written(koikoi, run):
    records = lines(read(f"{run}.jsonl"))
    assert_holds(json.loads(koikoi("verify", f"{run}.jsonl", "--json")), {"matches": len(records), "mismatches": 0})
    assert_holds(lines(koikoi("export", run, "--format", "jsonl")), records)


def test_a_saved_game_goes_on(koikoi, monkeypatch):
    (before,) = lines(read("game.jsonl"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("7d\n"))
    koikoi("play", "greedy", "--resume", "game.jsonl")
    (after,) = lines(read("game.jsonl"))
    assert_holds(after["rounds"][0], before["rounds"][0])
    assert after["rounds"][1]["moves"][:2] == ["play 9a", "play 7d"]


def test_weights_play_the_same_matches(koikoi, expected):
    players = "w=learned:weights=weights.npz", "greedy"
    koikoi("tournament", *players, "--matches", "20", "--months", "3", "--seed", "17", "--out", "run", "--debug")
    assert_holds(rows(koikoi("export", "run", "--format", "csv")), rows(expected("weights.csv")))


def test_a_checkpoint_is_migrated_to_a_network_that_values_moves_alike():
    Training.from_checkpoint(Path("training/weights.checkpoint.npz")).save_weights(Path("migrated.npz"))
    for seed in range(3):
        obs = Round.deal(seed=seed).observe()
        before, after = (Network(path).action_values(obs) for path in ("training/weights.npz", "migrated.npz"))
        assert after == pytest.approx(before, abs=0.005)


def test_a_checkpoint_resumes_with_its_plan_and_its_curve(koikoi, expected):
    so_far, as_released = rows(read("training/weights.curve.csv")), rows(expected("training.resumed.csv"))
    koikoi("train", "--resume", "--out", "training/weights.npz")
    curve = rows(read("training/weights.curve.csv"))
    assert curve[: len(so_far)] == so_far
    assert len(curve) == len(as_released)
    assert int(curve[-1]["rounds"]) == pytest.approx(int(as_released[-1]["rounds"]), abs=300)
    assert float(curve[-1]["elo_high"]) > float(as_released[-1]["elo_low"])


def test_a_command_bot_is_sent_the_same_messages(koikoi, expected, monkeypatch):
    monkeypatch.setenv("TRANSCRIPT", str(Path("heard.jsonl").absolute()))
    bot = "bot=cmd:" + shlex.join([sys.executable, "listener.py"])
    flags = "--matches 2 --months 2 --seed 18 --rules house.toml --workers 1 --out run"
    koikoi("tournament", bot, "greedy", *flags.split())
    heard = lines(read("heard.jsonl"))
    last_start = max(index for index, message in enumerate(heard) if message["type"] == "hello")  # after its trials
    assert_holds(heard[last_start:], lines(expected("protocol.jsonl")))
