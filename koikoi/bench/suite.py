"""The benchmarks by name, and how each is timed. `koikoi bench` and benchmarks/ both measure with these."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from koikoi.bench import workloads
from koikoi.bench.workloads import Workload, require
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.runs import Runner

SECONDS = 1.0
"""The least time for which anything is measured."""
BOTS = Path(__file__).with_name("bots.py")

CALLS: dict[str, tuple[str, Workload]] = {
    "deals": ("deals", workloads.deals),
    "move_generations": ("move generations", workloads.move_generations),
    "yaku_scorings": ("yaku scorings", workloads.yaku_scorings),
    "random_rounds": ("random rounds", workloads.rounds),
    "ismcts_sims": ("ismcts simulations", workloads.simulations),
    "montecarlo_playouts": ("montecarlo playouts", workloads.playouts),
    "copies_and_moves": ("Round.copy() and apply()", workloads.copies_and_moves),
    "readings": ("observations read in full", workloads.readings),
    "encodings": ("encoded observations", workloads.encodings),
    "vector_steps": ("VectorEnv steps", workloads.vector_steps),
    **({"pettingzoo_steps": ("PettingZoo steps", workloads.pettingzoo_steps)} if find_spec("pettingzoo") else {}),
}
"""By name: a label, and work to time in this process."""

RUNS: dict[str, tuple[str, Sequence[str]]] = {
    "grabber_matches": ("README bot matches", [f"{BOTS}:Grabber", "greedy"]),
    "planner_matches": ("planning bot matches", [f"{BOTS}:Planner", "greedy"]),
    "two_bot_matches": ("matches of two Python bots", [f"a={BOTS}:Grabber", f"b={BOTS}:Grabber"]),
    "learned_matches": ("learned matches", ["learned", "greedy"]),
    "champion_matches": ("champion matches", ["champion", "greedy"]),
}
"""By name: a label, and the players of a tournament to time."""

_MOST_GROWTH = 100


def benchmarks() -> dict[str, tuple[str, Callable[[], float]]]:
    """By name: a label, and the function that measures a rate a second."""
    return {
        **{name: (label, partial(call_rate, work)) for name, (label, work) in CALLS.items()},
        "plugin_decisions": ("trivial bot decisions", _trivial_decisions),
        **{name: (label, partial(match_rate, players)) for name, (label, players) in RUNS.items()},
    }


def call_rate(workload: Workload) -> float:
    """The median work a second over several calls. A first call, which compiles, is left out."""
    workload()
    rates: list[float] = []
    end = time.perf_counter() + SECONDS
    while not rates or time.perf_counter() < end:
        began = time.perf_counter()
        rates.append(workload() / (time.perf_counter() - began))
    return statistics.median(rates)


def match_rate(players: Sequence[str], **options: Any) -> float:
    """Stored matches a second, with the limits on. `options` are a tournament's, with one worker unless they say."""
    standings, seconds = _timed_run(players, **options)
    return standings.matches / seconds


def _trivial_decisions() -> float:
    standings, seconds = _timed_run([f"first={BOTS}:First", "greedy"])
    return standings["first"].style.decisions / seconds


def _timed_run(players: Sequence[str], longer: float = 1.5, **options: Any) -> tuple[Standings, float]:
    """The first of ever larger runs to last `longer` times `SECONDS`, and its time from first match to last."""
    options, seconds = {"seed": 1, "workers": 1} | options, longer * SECONDS
    pairs = warm_up = 2 * options["workers"]
    while True:
        with tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder:
            run = TournamentOptions(players, matches=2 * pairs, out=Path(folder), **options)
            standings = Runner(run, stopwatch := _Stopwatch()).play()
        require(standings.matches == 2 * pairs and not standings.forfeits, "tournament")
        if stopwatch.seconds >= seconds and pairs > warm_up:
            return standings, stopwatch.seconds
        pairs += math.ceil(pairs * min(max(1.5 * seconds / stopwatch.seconds - 1, 0.1), _MOST_GROWTH))


class _Stopwatch(ProgressListener):
    seconds = 0.0

    def start(self, folder: Path, config: RunConfig) -> None:
        self.seconds = -time.perf_counter()

    def stop(self) -> None:
        self.seconds += time.perf_counter()
