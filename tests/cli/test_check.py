import json
import os
import shlex
import sys

import pytest

from koikoi import Observation
from koikoi.cli import main
from koikoi.tournament.checking import checker
from tests.strategies.players.bots import write, write_bot

FIRST = "obs.legal_actions[0]"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)


def check(capsys, *words):
    status = main(["check", *words, "--json"])
    findings = json.loads(capsys.readouterr().out)
    assert status == (0 if findings["passed"] else 1)
    return findings


def test_a_new_bot_is_fit_and_meets_every_kind_of_decision(capsys):
    main(["new", "bot.py"])
    capsys.readouterr()
    findings = check(capsys, "bot.py", "--matches", "4")
    assert (findings["problems"], findings["warnings"]) == ([], [])
    assert len(findings["decisions"]) == 5
    assert all(findings["decisions"].values())
    assert findings["repeated"] > 0


@pytest.mark.parametrize(
    ("top", "act", "reason", "words"),
    [
        ("def (", "pass", "cannot load", "bot.py, line 2: SyntaxError"),
        ("import os; os.abort()", "pass", "cannot load", "SIGABRT"),
        ("", "return None", "illegal action", "act returned None"),
        ("", "return 1 / 0", "exception: ZeroDivisionError", "line 6"),
        ("import os", "os.abort()", "crash", "line 6, in act"),
        ("import os", "os._exit(3)", "exit", "status 3"),
        ("", "while True: pass", "timeout", "line 6, in act\nno answer within 0.3 s"),
        ("", f"return str({FIRST})", "illegal action", "act returned the text 'play"),
        ("", "import bdb; raise bdb.BdbQuit", "exception: BdbQuit", "only with --debug"),
        ("import random", "return random.choice(obs.legal_actions)", "not reproducible", "same process"),
        ("", "return min(obs.legal_actions, key=lambda a: hash(str(a)))", "not reproducible", "new process"),
    ],
)
def test_faults(capsys, top, act, reason, words):
    write_bot("bot.py", top, act=act)
    limit = "0.3" if reason == "timeout" else "10"
    (problem,) = check(capsys, "bot.py", "--matches", "4", "--move-time", limit)["problems"]
    assert problem["reason"] == reason
    assert words in problem["detail"]


def test_a_fault_that_only_house_rules_reach_is_found(capsys):
    write_bot("bot.py", act=f"return 1 / 0 if obs.phase == 'keep-or-leave' else {FIRST}")
    (problem,) = check(capsys, "bot.py", "--matches", "4", "--debug")["problems"]
    assert problem["reason"] == "exception: ZeroDivisionError"
    assert "line 6" in problem["detail"]
    position = Observation.from_text(problem["detail"].partition("Position: ")[2], checker._HOUSE_RULES)
    assert position.phase == "keep-or-leave"
    findings = check(capsys, "bot.py", "--matches", "8", "--debug", "--rules", "classic")
    assert (findings["problems"], findings["warnings"], findings["matches"]) == ([], [], 8)


BATCHED = """
import numpy as np
from koikoi import BatchStrategy

class Net(BatchStrategy):
    def __init__(self):
        self.weights = np.random.default_rng(1).normal(size=(412, 52)).astype(np.float32)

    def act_many(self, batch):
        scores = {scores}
        return np.where(batch.action_mask, scores, -np.inf).argmax(axis=1)
"""


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ("batch.observation @ self.weights + batch.random[:, None] * np.arange(52)", None),
        ("batch.observation @ self.weights + 1e-4 * np.sin(len(batch) * np.arange(52))", None),
        (
            "np.arange(52) // 4 + 1e-6 * np.sin(len(batch) * np.arange(52)) * (np.arange(52) % 4 >= 2)"
            " - np.array([0.6, 0.3, 0, 0] * 10 + [0.6, 0.4, 0.2, 0] * 3)",
            None,
        ),
        ("(batch.observation - batch.observation.mean(axis=0)) @ self.weights", "depends on the batch"),
        ("batch.observation[0] @ self.weights", "depends on the batch"),
        ("batch.observation.reshape(412) @ self.weights", "exception: ValueError"),
    ],
    ids=["sound", "rounding", "plains that tie", "normalised", "first row", "one row only"],
)
def test_a_rows_answer_must_depend_on_that_row_alone(capsys, scores, reason):
    write("net.py", BATCHED.format(scores=scores))
    problems = check(capsys, "net.py", "--matches", "6", "--rules", "classic", "--debug")["problems"]
    assert [each["reason"] for each in problems] == [reason] * bool(reason)


def test_what_a_bot_says_decides_nothing(capsys):
    write_bot("loud.py", act="print('my last words'); raise ValueError('It printed:')")
    (problem,) = check(capsys, "loud.py", "--matches", "2", "--rules", "classic")["problems"]
    assert problem["detail"].endswith("It printed:\nmy last words")


def test_remembering_cards_for_the_mirrored_match_is_caught(capsys):
    """Its rules, which only its own process can tell, must reach the checker too."""
    members = """
        supported_rules = [Rules(months=2, forced_match=True)]

        def start_match(self, obs):
            self.knows = seen.setdefault(obs.field, obs.seat) != obs.seat
        """
    write_bot("bot.py", "from koikoi import Rules; seen = {}", members, "return obs.legal_actions[-self.knows]")
    (problem,) = check(capsys, "bot.py", "--matches", "2")["problems"]
    assert problem["reason"] == "not reproducible"
    assert "forced_match" in problem["where"]


def test_debug_plays_in_this_process(capsys):
    write_bot("bot.py", "import os", act=f"assert os.getpid() == {os.getpid()}; return {FIRST}")
    assert check(capsys, "bot.py", "--matches", "2", "--debug")["passed"]


def test_a_command_that_cannot_start_shows_what_it_printed(capsys):
    write("bot.py", "raise SystemExit('no model')")
    assert main(["check", f"cmd:{shlex.quote(sys.executable)} bot.py"]) == 1
    report = capsys.readouterr().out
    assert "no model" in report
    assert "is not fit to enter" in report


@pytest.mark.parametrize("words", [["absent.py"], ["bot.py:depth=1"], ["bot.py", "--matches", "0"]])
def test_bad_input_is_not_a_failed_check(words):
    write_bot("bot.py")
    assert main(["check", *words]) == 2


def test_a_bot_is_checked_under_the_rules_that_it_declares(capsys):
    members = "supported_rules = [Rules(months=2, forced_match=True)]"
    write_bot("bot.py", "from koikoi import Rules", members, f"assert obs.rules.forced_match; return {FIRST}")
    findings = check(capsys, "bot.py", "--matches", "2", "--debug")
    assert (findings["problems"], findings["matches"]) == ([], 2)
    (problem,) = check(capsys, "bot.py", "--rules", "classic")["problems"]
    assert "is not written for classic" in problem["detail"]


def test_many_entrants_get_a_row_and_a_message_each(capsys, tmp_path):
    write_bot("entries/ann/bot.py", members="supported_rules = ['classic']")
    write_bot("entries/bob/bot.py", "import absent")
    write("entries/cy/bot.toml", "comand = 'x'")
    words = ["entries/ann/", "entries/bob/", "entries/cy/", "--matches", "2", "--debug"]
    players = check(capsys, *words)["players"]
    assert [(each["player"], each["passed"]) for each in players] == [("ann", True), ("bob", False), ("cy", False)]
    assert "    bot.py, line 2: ModuleNotFoundError" in players[1]["message"]
    assert "did you mean 'command'" in players[2]["message"]
    assert main(["check", *words]) == 1
    printed = capsys.readouterr().out
    assert [line.split()[:2] for line in printed.splitlines()[-3:]] == [["ann", "yes"], ["bob", "no"], ["cy", "no"]]
    assert str(tmp_path) not in printed
