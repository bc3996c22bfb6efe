import io
import json
import lzma
import sys
from pathlib import Path

import pytest

from koikoi import Standings
from tests.released.compare import assert_holds, lines, read, rows
from tests.tournament.running.support import needs_sandbox

pytestmark = pytest.mark.usefixtures("files")

RELEASE = "66836b6"
# The auto-* runs were played with `--luck auto`, which chose on, but for one that was cut off before it had chosen.
UNFINISHED = ["unfinished", "unfinished-tuning", "auto-on", "auto-undecided"]
RUNS = ["finished", "tuning", "season", "auto-duel", *UNFINISHED]


def figures(report):
    """A report without its sentences, which are free to change."""
    return {key: value for key, value in json.loads(report).items() if key != "conclusion"}


@pytest.mark.parametrize("run", RUNS)
def test_a_run_opens_whole_and_is_left_as_it_is(koikoi, expected, run):
    before, matches = Path(run, "run.sqlite").read_bytes(), rows(expected(f"{run}.csv"))
    assert_holds(json.loads(koikoi("report", run, "--json", "--html", "page.html")), figures(expected(f"{run}.json")))
    assert_holds(rows(koikoi("export", run, "--format", "csv")), matches)
    assert_holds(json.loads(koikoi("verify", run, "--json")), {"matches": len(matches), "mismatches": 0})
    assert Path(run, "run.sqlite").read_bytes() == before


@pytest.mark.parametrize("run", UNFINISHED)
def test_a_run_resumes_as_it_began(koikoi, expected, run):
    report = json.loads(koikoi("resume", run, "--workers", "1", "--json"))
    assert_holds(report, {"complete": True, "luck": "on" if run == "auto-on" else "off"})
    assert_holds(rows(koikoi("export", run, "--format", "csv")), rows(expected(f"{run}.resumed.csv")))


def test_a_run_for_which_auto_chose_luck_keeps_it_when_extended_or_repeated(koikoi):
    assert Standings.load("auto-duel").config.command.endswith(" --luck on")
    koikoi("tournament", "--extend", "auto-on", "--matches", "62", "--luck", "on", "--debug")
    assert Standings.load("auto-on").luck


def test_a_tuning_resumes_to_the_same_values(koikoi):
    koikoi("resume", "unfinished-tuning", "--debug")
    assert Standings.load("unfinished-tuning").tuning.player == "grabber.py:noise=0.67"


@needs_sandbox
def test_an_isolated_season_goes_on_with_its_secret_deals(koikoi, expected):
    koikoi("tournament", "--extend", "season", "random", "--workers", "1")
    assert_holds(rows(koikoi("export", "season", "--format", "csv")), rows(expected("season.extended.csv")))


def test_json_lines_are_read_and_written(koikoi):
    records = lines(read("season.jsonl"))
    assert_holds(json.loads(koikoi("verify", "season.jsonl", "--json")), {"matches": len(records), "mismatches": 0})
    assert_holds(lines(koikoi("export", "season", "--format", "jsonl")), records)


def test_a_saved_game_goes_on(koikoi, monkeypatch):
    (before,) = lines(read("game.jsonl"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("4c\n"))
    koikoi("play", "--resume", "game.jsonl")
    (after,) = lines(read("game.jsonl"))
    assert after["rounds"][0]["moves"][:4] == [*before["rounds"][0]["moves"], "pick 4c"]


def test_weights_play_the_same_matches(koikoi, expected):
    players = "w=learned:weights=weights.npz", "greedy"
    koikoi("tournament", *players, "--matches", "20", "--months", "3", "--seed", "17", "--out", "run", "--debug")
    assert_holds(rows(koikoi("export", "run", "--format", "csv")), rows(expected("weights.csv")))


def test_a_checkpoint_resumes_with_its_plan_and_its_weights(koikoi, expected):
    """It is a training's first, which packs into a hundredth of a later one."""
    packed, as_released = Path("training/weights.checkpoint.npz.xz"), rows(expected("training.resumed.csv"))
    packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    koikoi("train", "--resume", "--out", "training/weights.npz", "--workers", "1")
    curve = rows(read("training/weights.curve.csv"))
    assert len(curve) == len(as_released)
    assert int(curve[-1]["rounds"]) == pytest.approx(int(as_released[-1]["rounds"]), abs=300)
    assert float(curve[0]["elo_high"]) > float(as_released[0]["elo_low"])
