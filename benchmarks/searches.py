"""The searches and the first compilation, against a release: `python -m benchmarks.searches PYTHON`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

from koikoi import Observation, Round, Rules, playout_values, tree_search
from koikoi.engine.table import Table
from koikoi.strategies.builtin import builtin_class

_BOT = Path(__file__).parents[1] / "examples" / "ten_lines.py"


@cache
def _decisions() -> list[Observation]:
    """Every decision of twelve rounds between greedy players, which are the same in every release."""
    greedy, found = builtin_class("greedy")(), []
    for month in range(1, 13):
        position = Round.deal(seed=month, month=month)
        while not position.is_over:
            found += [position.observe()] * (len(position.legal_actions) > 1)
            position.apply(greedy.act(position.observe()))
    return found


def _rate(work) -> float:
    work()  # which may compile
    began = time.process_time()
    return work() / (time.process_time() - began)


def montecarlo_playouts() -> float:
    rng, playouts = np.random.default_rng(1), 1024
    return _rate(lambda: playouts * sum(len(playout_values(obs, rng, playouts=playouts)) for obs in _decisions()))


def ismcts_simulations() -> float:
    rng = np.random.default_rng(1)
    return _rate(
        lambda: sum(sum(tree_search(obs, rng, sims=4000, policy="random").visits.values()) for obs in _decisions())
    )


def _matches(name: str, pairs: int) -> float:
    rules = Rules()
    table = Table(rules, 1, [builtin_class(each)().policy(rules) for each in (name, "greedy")], [1, 2])
    return _rate(lambda: len(table.play_pairs(0, pairs)))


def champion_matches() -> float:
    """Each release's own default. docs/strategies.md compares their strength."""
    return _matches("champion", 5)


def learned_matches() -> float:
    return _matches("learned", 500)


def _cold_seconds(python: Path, *words: object) -> float:
    """Not by `commands.koikoi`, whose watch on memory takes a share of a core from the compilers."""
    with tempfile.TemporaryDirectory() as folder:
        command, cold = [python.absolute(), "-E", "-m", "koikoi", *words], {"KOIKOI_CACHE_DIR": f"{folder}/cache"}
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=os.environ | cold, check=True, capture_output=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    from benchmarks.release import against_release, release_parser, show

    workloads = {
        "montecarlo": ("montecarlo playouts, greedy policy", montecarlo_playouts),
        "ismcts": ("ismcts simulations", ismcts_simulations),
        "champion": ("matches of champion against greedy", champion_matches),
        "learned": ("matches of learned against greedy", learned_matches),
    }
    commands = {
        "first-bot": ("a Python bot against greedy, cold cache", ("tournament", _BOT, "greedy")),
        "first-command": ("koikoi tournament, cold cache", ("tournament",)),
    }
    parser = release_parser(__doc__)
    parser.add_argument("--only", action="append", choices=workloads | commands)
    arguments = parser.parse_args()
    for name in arguments.only or workloads | commands:
        if name in workloads:
            against_release(*workloads[name], arguments.release, arguments.repeats)
        else:
            (what, words), pythons = commands[name], (Path(sys.executable), arguments.release)
            turns = [[_cold_seconds(python, *words) for python in pythons] for _ in range(arguments.repeats)]
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            show(what, f"{theirs / ours:.2f}× sooner  ({ours:.1f} s to {theirs:.1f} s)")
