import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from koikoi import Rules
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.matches import MatchRange
from koikoi.tournament.hosting.supervisor import Supervisor
from koikoi.tournament.store import Store
from koikoi.tournament.store.styles import clocks_of
from tests.conftest import ROOT

HERE = Path(__file__).parent

needs_sandbox = pytest.mark.skipif(not (shutil.which("bwrap") or os.environ.get("CI")), reason="bubblewrap is not here")


def bot(text, name="bot"):
    return f"{name}={HERE / 'bots.py'}:{text}"


def program(deed):
    return "bot=cmd:" + shlex.join([sys.executable, "-S", str(HERE / "program.py"), deed])


def supervising(*players, **settings):
    """A worker's host in this process, for matches of one month. What `players` need is loaded first, as in a run."""
    config = HostConfig(rules=Rules(months=1), players=parse_players(players, confined=True), **settings)
    preload(config)
    return closing(Supervisor(config))


def one_pair(*players, side=None):
    return MatchRange(parse_players(players, confined=True), (1, 2), 3, 0, 1, side)


def reasons(played):
    return [(failure.player, failure.reason) for failure in played.forfeits.values()]


def contents(folder):
    """All that counts of a run: every move, forfeit, withdrawal and total, but no timing or path."""
    found = {}
    with Store.open(folder) as store:
        assert not store.missing()
        for pairing in range(len(store.config.pairings)):
            batches = list(store.matches(Span(pairing, 0, store.config.pairs)))
            styles = store.styles(pairing)
            found[store.config.names_of(pairing)] = (
                b"".join(batch.results.tobytes() for batch in batches),
                [(each.pair, each.side, each.player, each.reason) for each in store.forfeits(pairing)],
                (styles - clocks_of(styles)).tolist(),
            )
        return found, store.withdrawals


def forfeits(standings):
    return {(group.player, group.reason): group.count for group in standings.forfeits}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def wait_for_thinker():
    """The process numbers that a held bot has left in a file's name."""
    return [int(word) for word in wait_for(lambda: next(Path().glob("thinking-*"), None)).name.split("-")[1:]]


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


class Command(subprocess.Popen):
    """A Python module run as from a shell, with its own process group. Leaving the `with` kills it."""

    def __init__(self, *words, module="koikoi", **options):
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        super().__init__([sys.executable, "-m", module, *map(str, words)], env=environment, process_group=0, **options)

    def family(self):
        return psutil.Process(self.pid).children(recursive=True)

    def __exit__(self, *details):
        self.kill()
        super().__exit__(*details)
