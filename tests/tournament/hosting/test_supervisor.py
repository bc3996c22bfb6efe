"""Who is loaded where and how often, and what counts as a bot's memory."""

import os
import resource
import sys
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

import psutil
import pytest

from koikoi.strategies.loading import importing
from koikoi.strategies.loading.journal import Entry, read_journal
from koikoi.tournament.hosting import process_pool
from koikoi.tournament.hosting import supervisor as supervisor_module
from tests.tournament.running.support import HERE, bot, one_pair, program, reasons, supervising


def host(**limits):
    return supervising("greedy", bot("First"), **limits)


def play(supervisor, *players):
    return supervisor.play(one_pair(*players))


def loads(caplog):
    return sum(message.endswith(": loaded") for message in caplog.messages)


@pytest.fixture(autouse=True)
def _log_output(caplog):
    caplog.set_level("INFO", "koikoi.run")


@pytest.fixture(autouse=True)
def _no_earlier_bots(monkeypatch):
    """A fork would inherit the bots of earlier tests."""
    monkeypatch.setattr(importing, "_namespaces", {})


@pytest.mark.parametrize(("free_bytes", "count", "is_once_each"), [(1 << 40, 12, True), (0, 4, False)])
def test_a_bot_is_loaded_once_as_memory_allows(free_bytes, count, is_once_each, caplog, monkeypatch):
    monkeypatch.setattr(process_pool, "available_bytes", lambda: free_bytes)
    with host() as supervisor:
        for players in combinations([bot("Counted", f"bot{number}") for number in range(count)], 2):
            assert not play(supervisor, *players).forfeits
    assert (loads(caplog) == count) == is_once_each


def test_numba_bots_all_meet_in_one_process(monkeypatch):
    started, start = [], process_pool.ProcessPool._start
    monkeypatch.setattr(process_pool.ProcessPool, "_start", lambda pool, key: started.append(key) or start(pool, key))
    with host() as supervisor:
        for players in combinations([f"{name}={HERE / 'compiled_bots.py'}:Sound" for name in "abc"], 2):
            assert not play(supervisor, *players).forfeits
    assert started == ["a", "b", process_pool.Group.COMPILED, "c"]


SHARER = """import os, random, koikoi
class Bot(koikoi.Strategy):
    def __init__(self):
        self.held = koikoi.load_strategy("random")
    def start_match(self, obs):
        global MINE
        MINE = self
        open(os.environ["PIDS"], "a").write(f"{{os.getpid()}} ")
        if os.path.exists(os.environ["PIDS"] + ".due") and obs.seat == 0:
            {deed}
    def act(self, obs):
        assert MINE is self and os.path.basename(os.getcwd()) == {name!r}
        return self.held.act(obs)
"""


@pytest.mark.parametrize(
    ("deed", "reason"),
    [
        ("pass", None),
        ("print('hello')", None),
        ("import sys; sys.stderr.write('.')", None),
        ("random.seed(1)", None),
        ("import numpy; numpy.random.rand()", None),
        ("import threading; threading.Timer(5, int).start()", None),
        ("import rich", None),
        ("import numba", None),
        ("import signal; signal.signal(signal.SIGTERM, print)", None),
        ("os.environ['GREED'] = '2'", None),
        ("koikoi.Card.worth = 3", None),
        ("import math; math.gamma = abs", None),
        ("1 / 0", "exception: ZeroDivisionError"),
        ("os._exit(3)", "exit"),
    ],
)
def test_quick_bots_share_a_process_until_one_touches_what_they_have_in_common(deed, reason, caplog, monkeypatch):
    monkeypatch.setenv("PIDS", str(pids := Path("pids").absolute()))
    monkeypatch.setattr(supervisor_module, "_QUICK_NANOSECONDS", 10**9)
    for name, own in (("ann", "pass"), ("bob", deed)):
        Path(name).mkdir()
        Path(name, "bot.py").write_text(SHARER.format(name=name, deed=own))

    def processes_in(supervisor):
        pids.write_text("")
        played = play(supervisor, "ann/", "bob/")
        return played.results.tobytes(), reasons(played), len(set(pids.read_text().split()))

    with host() as supervisor:
        apart, together = processes_in(supervisor), processes_in(supervisor)
        assert (apart[1:], together) == (([], 2), (apart[0], [], 1))
        Path("pids.due").touch()
        results, faults, _ = processes_in(supervisor)
        assert faults == ([(1, reason)] if reason else [])
        assert reason or results == apart[0]
        assert caplog.text.count("hello") == caplog.text.count("bob: hello") == ("hello" in deed)
        Path("pids.due").unlink()
        assert processes_in(supervisor) == (apart[0], [], 1 if deed == "pass" else 2)


def test_a_file_that_one_reads_in_a_shared_process_is_not_put_down_to_the_other(monkeypatch):
    monkeypatch.setenv("PIDS", str(pids := Path("pids").absolute()))
    monkeypatch.setattr(supervisor_module, "_QUICK_NANOSECONDS", 10**9)
    for name, own in (("ann", "pass"), ("bob", "open(os.environ['PIDS'] + '.due').close()")):
        Path(name).mkdir()
        Path(name, "bot.py").write_text(SHARER.format(name=name, deed=own))
    (journals := Path("journals").absolute()).mkdir()
    with host(journals=journals) as supervisor:
        play(supervisor, "ann/", "bob/")
        pids.write_text("")
        Path("pids.due").touch()
        play(supervisor, "ann/", "bob/")
        assert len(set(pids.read_text().split())) == 1
        notes = [read_journal(supervisor.config.journal_of(spec)) for spec in one_pair("ann/", "bob/").players]
    assert [f"{pids}.due" in each[Entry.READ] for each in notes] == [False, True]


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs two cores, on Linux")
def test_a_program_is_held_to_one_core_only_while_it_is_quick(monkeypatch):
    with host() as supervisor:
        for nanoseconds, cores in ((10**10, 1), (0, len(os.sched_getaffinity(0)))):
            monkeypatch.setattr(supervisor_module, "_QUICK_NANOSECONDS", nanoseconds)
            assert not play(supervisor, program("none"), "greedy").forfeits
            leader = psutil.Process(supervisor._pool._processes["bot"].process.pid)
            assert [len(each.cpu_affinity()) for each in (leader, *leader.children())] == [cores] * 2


def test_other_parameters_take_effect_in_the_living_process(caplog):
    with host() as supervisor:
        moves = [play(supervisor, bot(f"Counted:index={each}"), "greedy").results.tobytes() for each in (0, -1, 0)]
    assert moves[0] == moves[2] != moves[1]
    assert loads(caplog) == 1


@pytest.mark.parametrize(("megabytes", "expected"), [(0, []), (40, [(0, "out of memory")] * 2)])
def test_memory_that_a_bots_processes_share_counts_once(megabytes, expected):
    with host(memory=150, move_time=20) as supervisor:
        assert reasons(play(supervisor, bot(f"Sharer:megabytes={megabytes}"), "greedy")) == expected


def test_a_crash_is_survived_with_over_a_thousand_files_open():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as undo:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
        undo.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for _ in range(1100):
            undo.callback(os.close, os.dup(2))
        played = play(undo.enter_context(host()), bot("First", "other"), bot("Faulty:deed=segfault"))
        assert reasons(played) == [(1, "crash")]
