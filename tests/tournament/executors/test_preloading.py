"""The runner compiles nothing itself, or its forked workers would inherit the compiler's memory."""

import os
import re
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from koikoi.engine.machine.cache import cache_folder
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.running.jobs import host_config
from tests.strategies.players.bots import write
from tests.tournament.running.support import Command, are_gone, wait_for

_COUNT_CACHE_HITS = """
import logging
from koikoi.engine.core.refereeing import play_pairs
from koikoi.strategies.random_play import choose_randomly
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.describing import extended_run, new_run
from koikoi.tournament.running.jobs import host_config

logging.basicConfig(level=logging.INFO)
preload(host_config(new_run(TournamentOptions(players=["random", "random"]), print)), 2)
print([each.stats.cache_hits.total() for each in (play_pairs, choose_randomly)])
"""


def test_the_runner_reads_even_what_the_cache_lacked_and_says_what_is_compiled(tmp_path, monkeypatch):
    preload(host_config(new_run(TournamentOptions(players=["random", "random"]), print)))
    for layer in [cache_folder()]:
        for file in layer.glob("*/*.nb[ic]"):
            if not file.name.startswith(("refereeing.play_pairs", "random_play.")):
                shutil.copy(file, write(tmp_path / file.relative_to(layer.parent)))
    monkeypatch.setenv("KOIKOI_CACHE_DIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", _COUNT_CACHE_HITS], capture_output=True, text=True, check=True)
    assert done.stdout == "[1, 1]\n"
    assert re.findall("Compiling (.*)", done.stderr) == ["the referee", "random"]
    assert done.stderr.count("later runs use the cache") == 1


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_the_compilers_end_with_the_runner(blow, tmp_path, monkeypatch):
    monkeypatch.setenv("KOIKOI_CACHE_DIR", str(tmp_path))
    with Command("tournament", "--workers", "2") as runner:
        wait_for(lambda: len(psutil.Process(runner.pid).children()) == 2)
        compilers = psutil.Process(runner.pid).children()
        wait_for(lambda: all(os.getpgid(each.pid) == each.pid for each in compilers))
        os.killpg(runner.pid, blow)
        _, said = runner.communicate(timeout=5)  # compiling every built-in takes longer
    wait_for(lambda: are_gone(compilers), 10)
    assert (runner.returncode, "Traceback" in said) == (130 if blow == signal.SIGINT else -9, False)
