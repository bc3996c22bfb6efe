"""Runs from Python."""

import os
from pathlib import Path

import pytest

from koikoi import InputError, Standings, Strategy, resume, run_tournament
from koikoi.cli import main
from koikoi.tournament.reports.pages import report
from tests.tournament.running.support import bot, contents, forfeits


def notebook_class(act):
    return type("Typed", (Strategy,), {"__module__": "__main__", "act": act})


def test_a_notebooks_class_is_found_by_a_worker_that_has_to_load_it_again():
    def act(self, obs):
        if not Path("exited").exists() and Path("run/run.sqlite").exists():
            Path("exited").touch()
            os._exit(3)
        return obs.legal_actions[0]

    standings = run_tournament([notebook_class(act), "greedy"], matches=4, months=1, workers=1, out="run")
    assert forfeits(standings) == {("Typed", "exit"): 1}


def test_debug_plays_in_this_process_with_no_limits(capfd):
    seen = set()

    def act(self, obs):
        seen.add((os.getpid(), obs.time_limit))
        print("thinking")
        return obs.legal_actions[0]

    standings = run_tournament([notebook_class(act), bot("Dice:pause=0.05")], matches=2, move_time=0.01, debug=True)
    assert (seen, standings.forfeits) == ({(os.getpid(), None)}, ())
    assert capfd.readouterr().out == ""


def test_an_interrupted_debug_run_scores_nothing_of_the_broken_match():
    def act(self, obs):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_tournament([notebook_class(act), "greedy"], debug=True, out="run")
    assert Standings.load("run").matches == 0


def test_a_failed_report_loses_no_results(monkeypatch, caplog):
    monkeypatch.setattr(report, "write_report", lambda store, path, standings: 1 / 0)
    assert run_tournament(["greedy", "random"], matches=4, out="run").matches == 4
    assert "Could not write report.html" in caplog.text
    assert "ZeroDivisionError" in Path("run/run.log").read_text()


def test_an_old_report_is_not_announced_when_the_new_one_fails(monkeypatch, capsys):
    run_tournament(["greedy", "random"], matches=2, out="run", debug=True)
    Path("run/report.html").write_text("old")
    monkeypatch.setattr(report, "write_report", lambda store, path, standings: 1 / 0)
    assert main(["resume", "run"]) == 0
    assert "Report:" not in capsys.readouterr().err


def test_a_run_is_never_overwritten_and_resuming_a_finished_one_plays_nothing():
    before = contents(run_tournament(["greedy", "random"], matches=4, out="run").run)
    with pytest.raises(InputError, match="holds a run already"):
        run_tournament(["random", "random"], out="run")
    assert contents(resume("run").run) == before


@pytest.mark.parametrize("name", ["report.html", "run-rules.toml", "players"])
def test_a_folder_is_refused_if_the_run_would_write_over_something(name):
    Path(name).write_text("mine")
    with pytest.raises(InputError, match=f"overwrite {name}"):
        run_tournament(["greedy", "random"], out=".")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "mine")]


def test_a_tilde_is_the_home_folder_or_else_a_letter(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for out, folder in (("~/run", "home/run"), ("~no-such-user", "~no-such-user")):
        run_tournament(["greedy", "random"], matches=2, out=out)
        assert resume(out).run.samefile(folder)


def test_repeating_an_extension_adds_nobody_and_says_so(caplog):
    run_tournament(["mine=greedy", "random"], matches=2, out="run")
    for is_repeat in (False, True):
        standings = run_tournament(["mine=random"], extend="run")
        assert standings.config.names == ("mine", "random", "mine#2")
        assert ("nothing to play" in caplog.text) == is_repeat


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": "greedy"}, "a list of players"),
        ({"players": ["greedy"]}, "2 to 100 players"),
        ({"players": ["greedy"] * 100_000}, "2 to 100 players"),
        ({"matches": 0}, "number of matches"),
        ({"matches": 10**12}, "number of matches"),
        ({"workers": 0}, "workers must be"),
        ({"seed": -1}, "seed"),
        ({"move_time": float("nan")}, "move time"),
        ({"move_time": 0}, "move time"),
        ({"memory": 1}, "memory must be"),
        ({"debug": True, "scheduler": "unused"}, "choose one"),
        ({"out": ""}, "needs a name"),
        ({"extend": "nowhere"}, "nowhere"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(options, message):
    with pytest.raises(InputError, match=message):
        run_tournament(**{"players": ["greedy", "random"]} | options)
    assert not list(Path().iterdir())
