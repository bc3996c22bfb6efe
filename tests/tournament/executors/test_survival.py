"""Whatever happens to the runner or its workers, the results are those of an unbroken run."""

import os
import resource
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from koikoi import InputError, Standings, resume, run_tournament
from tests.tournament.running.support import HERE, Command, are_gone, bot, contents, program, wait_for, wait_for_thinker
from tests.tournament.runs import impatient

FIELD = ["greedy", "random", bot("Thinker")]
OPTIONS = {"matches": 60, "months": 2, "seed": 3, "move_time": 40}
FLAGS = ["--matches", 60, "--months", 2, "--seed", 3, "--move-time", 40, "--out", "run", "--workers", 1]


def unbroken(players=FIELD, **options):
    return contents(run_tournament(players, **OPTIONS | options, debug=True).run)


@pytest.mark.parametrize(
    ("blow", "method"),
    [(signal.SIGINT, "spawn"), (signal.SIGTERM, "fork"), (signal.SIGKILL, "fork"), (signal.SIGKILL, "spawn")],
)
def test_a_stopped_runner_leaves_no_process_and_resumes(blow, method, monkeypatch):
    monkeypatch.setenv("KOIKOI_START_METHOD", method)
    Path("hold").touch()
    with Command("tournament", *FIELD, *FLAGS) as runner:
        wait_for_thinker()
        family = runner.family()
        with impatient(), pytest.raises(InputError, match="another process holds"):
            resume("run")
        os.killpg(runner.pid, blow)  # as a terminal does
        printed, said = runner.communicate(timeout=20)  # the move that it must not wait out has 40 s
    wait_for(lambda: are_gone(family), 10)
    assert len(family) >= 3
    assert (runner.returncode, printed) == (130 if blow == signal.SIGINT else -blow, "")
    assert "Traceback" not in said
    assert ("koikoi resume run" in said) == (blow != signal.SIGKILL)
    broken = Standings.load("run")
    assert 0 < broken.matches < 180
    assert not broken.forfeits
    Path("hold").unlink()
    monkeypatch.setenv("KOIKOI_START_METHOD", "fork")
    assert contents(resume("run", workers=2).run) == unbroken()


def test_a_hanging_program_dies_with_a_killed_runner():
    Path("hold").touch()
    with Command("tournament", "greedy", program("hold"), *FLAGS) as runner:
        process = psutil.Process(*wait_for_thinker())
        runner.kill()
    wait_for(lambda: are_gone([process]), 10)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can kill for a process that is dead")
@pytest.mark.parametrize("wrapper", ["", "sh -c '\"$@\"; exit' sh "])
def test_a_hanging_program_dies_when_the_runner_and_its_worker_are_killed_at_once(wrapper):
    Path("hold").touch()
    with Command("tournament", "greedy", program("hold").replace("cmd:", f"cmd:{wrapper}"), *FLAGS) as runner:
        process = psutil.Process(*wait_for_thinker())
        for worker in psutil.Process(runner.pid).children():
            worker.suspend()
            runner.kill()
            worker.kill()
    try:
        wait_for(lambda: are_gone([process]), 10)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def play_and_kill(players, choose_victim):
    """Kill one of a held bot's processes. Returns the run's contents, once all of those processes have gone."""
    Path("hold").touch()
    with ThreadPoolExecutor(1) as threads:
        running = threads.submit(run_tournament, players, **OPTIONS, workers=1)
        try:
            processes = list(map(psutil.Process, wait_for_thinker()))
        finally:
            Path("hold").unlink()
        choose_victim(processes).kill()
        standings = running.result()
    wait_for(lambda: are_gone(processes), 10)
    return contents(standings.run)


@pytest.mark.parametrize("victim", ["worker", "bot"])
def test_a_process_killed_while_a_bot_thinks_changes_nothing(victim):
    players = FIELD[1:]
    assert play_and_kill(players, lambda processes: processes[victim == "bot"]) == unbroken(players)


def test_a_remote_seat_killed_while_it_thinks_changes_nothing():
    players = [bot("Dice", "host"), bot("Thinker")]
    assert play_and_kill(players, lambda processes: processes[1]) == unbroken(players)


def test_a_program_killed_while_it_thinks_changes_nothing():
    players = ["greedy", program("hold")]
    assert play_and_kill(players, lambda processes: processes[0]) == unbroken(players)


def test_time_for_which_the_whole_run_was_stopped_is_no_bots_fault():
    Path("hold").touch()
    with ThreadPoolExecutor(1) as threads:
        running = threads.submit(run_tournament, ["greedy", bot("Waiter")], matches=2, move_time=0.5, workers=1)
        processes = list(map(psutil.Process, wait_for_thinker()))
        for process in processes:
            process.suspend()
        Path("hold").unlink()
        time.sleep(0.7)
        for process in processes:
            process.resume()
    assert (running.result().matches, running.result().forfeits) == (2, ())


def test_a_program_killed_before_it_says_hello_is_started_again():
    standings = run_tournament(["greedy", program("die-once")], matches=2, months=1, workers=1)
    assert (Path("died").exists(), standings.complete, standings["bot"].forfeits) == (True, True, 0)


def test_a_full_disk_stops_the_run_with_a_message_and_loses_nothing():
    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    expected = unbroken(FIELD[:2], matches=60_000)
    with Command("tournament", *FIELD[:2], *FLAGS, "--matches", 60_000, preexec_fn=shrink_disk) as runner:
        _, said = runner.communicate()
    assert (runner.returncode, "Traceback" in said, "resume" in said) == (2, False, True)
    assert 0 < Standings.load("run").matches < 60_000
    assert contents(resume("run").run) == expected


def test_a_finished_run_leaves_no_process():
    before = set(psutil.Process().children(recursive=True))
    run_tournament(["greedy", program("behave")], matches=4, months=1, workers=1)
    new = set(psutil.Process().children(recursive=True)) - before
    assert are_gone(each for each in new if "resource_tracker" not in " ".join(each.cmdline()))


@pytest.mark.parametrize("carry_on", [resume, lambda run: run_tournament(matches=8, extend=run)])
def test_a_changed_bot_is_refused_and_its_copy_still_plays(carry_on):
    Path("mine.py").write_text((HERE / "bots.py").read_text())
    first = run_tournament(["greedy", "mine=mine.py:Dice"], **OPTIONS | {"matches": 4})
    Path("mine.py").write_text("edited")
    with pytest.raises(InputError, match=r"mine has changed.*mine.py was edited"):
        carry_on(first.run)
    assert unbroken(["greedy", f"mine={first.run}/players/mine/mine.py:Dice"], matches=4) == contents(first.run)
