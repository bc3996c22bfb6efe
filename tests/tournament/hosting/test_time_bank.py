"""Time beyond a move's limit comes out of a reserve for the match, whatever the kind of bot."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from koikoi import run_tournament
from koikoi.cli import main
from tests.tournament.running.support import needs_sandbox, one_pair, reasons, supervising

# Each prints what is left at its first decisions of a match, and sleeps through the first `slow` of them.
SINGLE = """
import time, koikoi

class Bot(koikoi.Strategy):
    def act(self, obs):
        if obs.month == 1 and obs.phase == "play" and obs.turn < 6:
            print("left", obs.time_limit, obs.time_bank, flush=True)
            time.sleep({pause} * (obs.turn // 2 < {slow}))
        return obs.legal_actions[0]
"""
BATCHED = SINGLE.replace("koikoi.Strategy", "koikoi.BatchStrategy").replace("def act(", "def one(")
BATCHED += "    def act_many(self, batch):\n        return [self.one(obs) for obs in batch]\n"
PROGRAM = """
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    obs = message.get("observation")
    if message["type"] == "act" and obs["phase"] == "play" and obs["turn"] < 6:
        print("left", obs["time_limit"], obs["time_bank"], file=sys.stderr, flush=True)
        time.sleep({pause} * (obs["turn"] // 2 < {slow}))
    reply = dict(action=obs["legal_actions"][0]) if message["type"] == "act" else dict(protocol=1)
    print(json.dumps(reply), flush=True)
"""
COMPILED = """
import time, numba
from koikoi import compiled as k

@k.policy
def slow(view, legal, rules, stream):
    if view.turn // 2 < {slow}:
        with numba.objmode():
            time.sleep({pause})
    return k.first_index(legal)

class Bot(k.NumbaStrategy):
    choose = slow
"""
KINDS = [
    pytest.param(SINGLE, False, id="Python"),
    pytest.param(BATCHED, False, id="batched"),
    pytest.param(PROGRAM, False, id="command"),
    pytest.param(SINGLE, True, id="isolated", marks=needs_sandbox),
    pytest.param(BATCHED, True, id="isolated batched", marks=needs_sandbox),
]


def sleeper(source, pause, slow):
    Path("bot.py").write_text(source.format(pause=pause, slow=slow))
    return f"bot=cmd:{shlex.join([sys.executable, '-S', 'bot.py'])}" if source is PROGRAM else "bot.py"


def play(*players, side=None, **limits):
    with supervising(*players, **limits) as host:
        return host.play(one_pair(*players, side=side))


@pytest.mark.parametrize(("source", "isolate"), KINDS)
def test_a_slow_move_is_paid_from_a_bank_that_each_match_refills(source, isolate, caplog):
    caplog.set_level("INFO", "koikoi.run")
    assert not play(sleeper(source, 0.45, 1), "random", move_time=0.3, time_bank=5, isolate=isolate).forfeits
    seen = [float(left) for left in re.findall(r"left 0\.3 (\S+)", caplog.text)]
    assert (len(seen), seen[0], seen[3]) == (6, 5, 5)
    assert all(3 < left <= 4.85 for left in seen[1:3] + seen[4:])


@pytest.mark.parametrize(("source", "isolate"), KINDS)
def test_slow_moves_add_up_to_a_forfeit(source, isolate):
    played = play("random", sleeper(source, 0.2, 3), side=0, move_time=0.1, time_bank=0.25, isolate=isolate)
    assert reasons(played) == [(1, "timeout")]
    assert "0.1 s and what was left of a time bank of 0.25 s" in played.forfeits[0].detail


def test_a_bot_that_hangs_is_ended_when_its_bank_is_empty():
    played = play(sleeper(SINGLE, 1000, 1), "random", side=0, move_time=0.05, time_bank=0.5)
    assert (reasons(played), played.seconds > 0.55) == ([(0, "timeout")], True)


@pytest.mark.parametrize(("bank", "forfeits"), [(None, [(0, "timeout")]), (100, [])])
def test_a_compiled_player_has_a_bank_too(bank, forfeits):
    played = play(sleeper(COMPILED, 0.6, 1), "random", side=0, move_time=0.05, time_bank=bank)
    assert reasons(played) == forfeits


def test_check_and_a_run_take_the_option(capsys):
    words = ["check", sleeper(SINGLE, 0.1, 1), "--matches", "2", "--rules", "classic", "--move-time", "0.05", "--json"]
    for more, passed in ([], False), (["--time-bank", "5"], True):
        main([*words, *more])
        assert json.loads(capsys.readouterr().out)["passed"] == passed
    standings = run_tournament(["bot.py", "random"], matches=2, months=1, move_time=0.05, time_bank=5, workers=1)
    assert (standings.forfeits, "--time-bank 5" in standings.config.command) == ((), True)
