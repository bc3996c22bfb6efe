"""`koikoi tournament`, `duel` and `resume`. tests/tournament/running has what goes on behind them."""

import errno
import io
import itertools
import json
import os
import pty
import re
import time
from contextlib import redirect_stderr, suppress
from pathlib import Path

import pytest

from koikoi.cli import main
from koikoi.cli.progress import RunDisplay
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.ratings import Sprt, SprtState
from koikoi.tournament.running.progress import RunProgress
from tests.tournament.running.support import Command, bot
from tests.tournament.runs import describe


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_is_alone_on_standard_output_whatever_a_bot_prints():
    with Command("tournament", bot("Noisy"), "greedy", "--matches", 5, "--json") as command:
        printed, said = command.communicate()
    document = json.loads(printed)
    assert (command.returncode, document["complete"], document["matches"]) == (0, True, 6)
    assert document["pairings"][0]["players"] == ["bot", "greedy"]
    assert all(player["ms_per_decision"] > 0 for player in document["players"])
    assert "5 is rounded up to 6" in said
    assert "6/6 matches" in said
    assert "\x1b" not in said
    assert Path(document["run"]).parent == Path("results")
    assert "greedy" in Path(document["run"], "report.html").read_text()


def test_a_terminal_gets_a_bar_with_the_rate(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with Command("tournament", "greedy", "random", "--out", "[red]run", stderr=terminal) as command:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
        assert "greedy" in command.stdout.read()
    os.close(screen)
    assert re.search(r"(?s)\[red\]run: 2 players.*━.*1,000/1,000 matches, [\d,]+/s", shown.decode())


def test_a_run_outlives_its_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with Command("tournament", bot("Dice:pause=0.05"), "random", "--matches", 10, "--json", stderr=terminal) as command:
        os.close(terminal)
        os.read(screen, 1)
        os.close(screen)
        printed, _ = command.communicate()
    assert (command.returncode, json.loads(printed)["complete"]) == (0, True)


@pytest.mark.parametrize("writes", range(4))
def test_the_terminal_may_close_at_any_write(writes, monkeypatch):
    class Closing(io.TextIOWrapper):
        def isatty(self):
            return True

        def write(self, text):
            if text and next(numbers) == writes:
                raise OSError(errno.EIO, "Input/output error")
            return super().write(text)

    numbers = itertools.count()
    monkeypatch.setenv("TERM", "xterm")
    with Closing(Path("screen").open("wb"), "utf-8") as terminal, redirect_stderr(terminal):
        assert main(["tournament", "greedy", "random", "--matches", "2", "--workers", "1"]) == 0
    assert next(numbers) > writes


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_costs_the_notices_silently_and_the_results_with_a_message():
    with Path("/dev/full").open("w") as full:
        with Command("tournament", "greedy", "random", "--out", "run", "--json", stderr=full) as command:
            printed, _ = command.communicate()
        assert (command.returncode, json.loads(printed)["complete"]) == (0, True)
        with Command("resume", "run", stdout=full) as command:
            _, said = command.communicate()
    assert (command.returncode, said) == (2, "koikoi: cannot write the output: No space left on device\n")


def test_a_duel_shows_its_test_and_resume_gives_the_same_document(capsys):
    assert main(["duel", "greedy", "random", "--elo0", "-5", "--elo1", "20", "--out", "run", "--json"]) == 0
    printed, said = capsys.readouterr()
    document = json.loads(printed)
    assert (document["verdict"], document["sprt"]["elo0"], document["sprt"]["elo1"]) == ("stronger", -5, 20)
    assert re.search(r"LLR \+\d.\d\d \(-2.94, \+2.94\)", said)
    assert main(["resume", "run", "--workers", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == document


def test_a_duel_says_early_how_long_it_may_take(capsys, monkeypatch):
    listener, config = RunDisplay(plain=True), describe(pairs=20_000, sprt=Sprt())
    listener.start(Path("run"), config)
    listener.update(RunProgress(0, config.matches, SprtState()))
    later = time.monotonic() + 10
    monkeypatch.setattr(time, "monotonic", lambda: later)
    listener.update(RunProgress(100, config.matches, SprtState((10, 1, 28, 1, 10), -0.05)))
    total, minutes = re.search(r"100/~([\d,]+) matches, \S+/s, 0:(\d\d):\d\d left", capsys.readouterr().err).groups()
    assert 3000 < int(total.replace(",", "")) < 10_000
    assert int(minutes) == pytest.approx(int(total.replace(",", "")) / 600, abs=1.3)


def test_an_extension_announces_and_counts_what_it_plays(capsys):
    assert main(["tournament", "a=greedy", "b=greedy", "random", "--matches", "4", "--out", "run", "--debug"]) == 0
    assert ", 12 matches, seed" in capsys.readouterr().err
    assert main(["tournament", "--extend", "run", "--replace", "a=random", "--retire", "b", "--debug", "--json"]) == 0
    printed, said = capsys.readouterr()
    assert json.loads(printed)["matches"] == 12 + 4
    assert re.search(r"2 players, 4 more matches, seed \d+\n4/4 matches", said)


def test_the_default_field_plays_as_many_matches_as_the_manual_says():
    run = new_run(TournamentOptions(), print)
    assert len(run.players) > 2
    assert run.matches == 6300


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tournament greedy gredy", "did you mean 'greedy'"),
        ("tournament greedy random --rules nowhere.toml", "nowhere.toml"),
        ("tournament greedy random --months 13", "months"),
        ("tournament greedy random --out file/run", "file/run"),
        ("duel greedy", "takes 2 players"),
        ("duel greedy random --elo0 20", "less than elo1"),
        ("resume nowhere", "nowhere"),
        ("rematch nowhere --match 1", "nowhere"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(words, message, capsys):
    Path("file").touch()
    assert main(words.split()) == 2
    printed, said = capsys.readouterr()
    assert (printed, message in said) == ("", True)
    assert list(Path().iterdir()) == [Path("file")]
