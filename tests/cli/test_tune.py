import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import koikoi
from koikoi.cli import main
from koikoi.tournament.store import Store

BOT = """
from typing import Literal
from koikoi import Strategy, load_strategy

class Planted(Strategy):
    "It blunders less as `aim` nears 0.7, and always if its `mood` is wild."
    def __init__(self, aim: float = 0.1, mood: Literal["calm", "wild"] = "wild", idle: int = 3, fuse: float = 0):
        if idle < 0:
            raise ValueError("idle is negative")
        self.slip, self.fuse = 1.0 if mood == "wild" else 2 * abs(aim - 0.7), fuse
        self.greedy = load_strategy("greedy")

    def act(self, obs):
        assert not self.fuse, "blown"
        return obs.legal_actions[-1] if self.rng.random() < self.slip else self.greedy.act(obs)
"""
PICKY = """
from math import log10
from koikoi import InputError, Strategy, load_strategy

class Picky(Strategy):
    "It is best with a `rate` of 0.01, and with `low` as far above `high` as it would never allow."
    def __init__(self, rate: float = 1.0, low: float = 2.0, high: float = 8.0):
        if low >= high:
            raise InputError("low must be below high")
        self.slip, self.greedy = abs(log10(rate) + 2) / 4 + (10 + high - low) / 40, load_strategy("greedy")

    def act(self, obs):
        return obs.legal_actions[-1] if self.rng.random() < self.slip else self.greedy.act(obs)
"""
PROGRAM = """
import json, sys
for message in map(json.loads, sys.stdin):
    legal = message.get("observation", {}).get("legal_actions") or [""]
    answers = {"hello": {"protocol": 1}, "act": {"action": sys.argv[1] if "stop" in legal else legal[0]}}
    print(json.dumps(answers.get(message["type"], {})), flush=True)
"""
SMALL = {"months": 1, "seed": 1, "debug": True}
CAUTION = "heuristic:caution=0", {"caution": (0, 6)}


@pytest.fixture(autouse=True)
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(BOT)


def test_a_planted_optimum_is_found_and_measured_on_fresh_deals(capsys, tmp_path):
    flags = "--param aim=0..1 --param mood=calm,wild --matches 3000 --months 1 --seed 1 --workers 2 --out run --json"
    assert main(["tune", "bot.py", *flags.split()]) == 0
    result = json.loads(capsys.readouterr().out)
    values = result["tuning"]["values"]
    assert (float(values["aim"]), values["mood"]) == (pytest.approx(0.7, abs=0.15), "calm")
    assert result["player"] == f"bot.py:aim={values['aim']},mood=calm"
    assert 0 < result["elo_low"] < result["elo"] < result["elo_high"]
    assert (result["matches"] + result["tuning"]["matches"], result["complete"]) == (3000, True)
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("The path of aim", "The path of mood", "Use them: aim=", result["player"]))
    with Store.open("run") as store:
        assert [each.text for each in store.config.players] == [result["player"], "bot.py:aim=0.1,mood=wild"]


def test_a_log_scale_finds_a_small_value():
    Path("picky.py").write_text(PICKY)
    standings = koikoi.tune("picky.py", {"rate": "0.0001..10:log"}, matches=3000, **SMALL)
    assert 0.003 < float(standings.tuning.values["rate"]) < 0.03
    assert "wider" not in str(standings)
    assert ">0.001<" in (standings.run / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("where", [{}, {"debug": False, "workers": 2}])
def test_values_that_the_bot_refuses_are_neither_played_nor_the_result(where, caplog):
    Path("picky.py").write_text(PICKY)
    standings = koikoi.tune("picky.py:rate=0.01", {"low": (0, 10), "high": (0, 10)}, matches=600, **SMALL | where)
    low, high = map(float, standings.tuning.values.values())
    assert 0 < high - low < 6
    assert (standings.complete, standings.tuning.forfeits, standings.forfeits) == (True, 0, ())
    assert standings.config.players[0].text == standings.tuning.player
    assert "are skipped, such as low=10: " in caplog.text


def test_a_refusal_of_the_ranges_middles_says_how_to_give_other_untuned_values():
    Path("picky.py").write_text(re.sub(r"def __init__\(.*", "def __init__(self, low, high, rate=1.0):", PICKY))
    with pytest.raises(koikoi.InputError, match=r"untuned values, picky\.py:low=5,high=5\. Give others after an @"):
        koikoi.tune("picky.py", {"low": (0, 10), "high": (0, 10)}, **SMALL)


def test_a_parameter_that_does_nothing_gains_nothing():
    standings = koikoi.tune("bot.py:mood=calm,aim=0.5", {"idle": (0, 9)}, matches=100, **SMALL)
    assert (standings.tuning.values, standings.tuning.elo) == ({"idle": "3"}, pytest.approx(0))
    assert "No gain was shown" in str(standings)


@pytest.mark.parametrize("against", [None, "greedy"])
def test_an_interrupted_tuning_resumes_to_the_same_end_which_its_command_repeats(monkeypatch, capsys, against):
    add_trial = Store.add_trial

    def interrupt(store, trial):
        if trial.number == 7:
            raise KeyboardInterrupt
        add_trial(store, trial)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Store, "add_trial", interrupt)
        koikoi.tune(*CAUTION, against=against, matches=600, out="broken", **SMALL)
    broken = koikoi.Standings.load("broken")
    assert (broken.complete, broken.tuning.elo, broken.tuning.matches > 0) == (False, None, True)
    assert main(["report", "broken", "--html", "page.html"]) == 0
    assert f"Run broken: {broken.tuning.matches} matches of tuning, unfinished" in capsys.readouterr().out
    assert f"<dd>{broken.tuning.matches} matches of tuning<" in Path("page.html").read_text(encoding="utf-8")
    resumed = koikoi.resume("broken", debug=True)
    assert main([*shlex.split(resumed.config.command)[1:], "--out", "again", "--workers", "2"]) == 0
    again = koikoi.Standings.load("again")
    assert resumed.tuning == again.tuning
    assert resumed.tuning.values != {"caution": "0"}


def test_a_killed_tuning_resumes_to_the_same_end():
    script = f"""
import os, koikoi
from koikoi.tournament.store import Store
add_trial = Store.add_trial
Store.add_trial = lambda store, trial: os.kill(os.getpid(), 9) if trial.number == 7 else add_trial(store, trial)
koikoi.tune(*{CAUTION}, matches=600, out="killed", **{SMALL})
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode in (-9, 9)
    assert koikoi.Standings.load("killed").tuning.matches > 0
    assert koikoi.resume("killed", debug=True).tuning == koikoi.tune(*CAUTION, matches=600, **SMALL).tuning


def test_a_command_is_tuned_through_its_placeholders(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = "cmd:" + shlex.join([sys.executable, "-S", "program.py", "{call}"])
    tuning = koikoi.tune(command, {"call": ["never", "stop"]}, matches=32, **SMALL | {"months": 6}).tuning
    assert (tuning.player, tuning.forfeits > 0) == (command.replace("{call}", "stop"), True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--param idle=-1..5", "idle=-1 cannot be tried"),
        ("--param idle=1..5 --matches 10", "from 24"),
        ("--param nothing=1..5", "unknown parameter"),
    ],
)
def test_bad_input_leaves_no_folder(capsys, tmp_path, flags, message):
    assert main(["tune", "bot.py", "--debug", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "results").exists()


def test_a_player_that_mostly_fails_stops_the_tuning():
    with pytest.raises(koikoi.InputError, match=r"(?s)most matches are forfeited.*fuse=.*blown"):
        koikoi.tune("bot.py", {"fuse": (1, 2)}, matches=1000, **SMALL)
