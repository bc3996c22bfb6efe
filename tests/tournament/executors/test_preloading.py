"""The runner compiles nothing itself, or its forked workers would inherit the compiler's memory."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.tournament.running.support import Command, are_gone, wait_for

_COUNT_COMPILATIONS = """
import logging
from koikoi.engine.core.refereeing import play_pairs
from koikoi.strategies.random_play import choose_randomly
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.running.jobs import host_config

logging.basicConfig(level=logging.INFO)
preload(host_config(RunOptions(players=["random", "random"]).describe(print)))
print([(each.stats.cache_hits.total(), each.stats.cache_misses.total()) for each in (play_pairs, choose_randomly)])
"""


@pytest.fixture(autouse=True)
def _cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KOIKOI_CACHE_DIR", str(tmp_path / "cache"))


def test_the_runner_reads_even_a_cold_cache_and_says_once_that_it_is_filled():
    done = subprocess.run([sys.executable, "-c", _COUNT_COMPILATIONS], capture_output=True, text=True, check=True)
    assert done.stdout == "[(1, 0), (1, 0)]\n"
    assert done.stderr.count("Compiling") == 1


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_the_compiler_ends_with_the_runner(blow):
    with Command("tournament") as runner:
        (compiler,) = wait_for(psutil.Process(runner.pid).children)
        wait_for(lambda: os.getpgid(compiler.pid) == compiler.pid)
        os.killpg(runner.pid, blow)
        _, said = runner.communicate(timeout=10)  # compiling every built-in takes several times as long
    wait_for(lambda: are_gone([compiler]), 10)
    assert (runner.returncode, "Traceback" in said) == (130 if blow == signal.SIGINT else -9, False)
