"""Rates of workloads, and of real tournaments."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from koikoi.bench.workloads import Workload, require
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.runs import Runner

_PLUGIN = "koikoi.bench.bots:First"


def rate(workload: Workload, seconds: float = 1.0) -> float:
    """The median work a second, over calls that fill so many seconds. A first call, which compiles, is left out."""
    workload()
    rates: list[float] = []
    end = time.perf_counter() + seconds
    while len(rates) < 3 or time.perf_counter() < end:
        began = time.perf_counter()
        rates.append(workload() / (time.perf_counter() - began))
    return statistics.median(rates)


class _Stopwatch(ProgressListener):
    seconds = 0.0

    def start(self, folder: Path, config: RunConfig) -> None:
        self.seconds = -time.perf_counter()

    def stop(self) -> None:
        self.seconds += time.perf_counter()


def timed_tournament(players: Sequence[str], matches: int, workers: int) -> tuple[Standings, float]:
    """A stored run with its limits on and no luck measured, and the seconds from its first match to its last."""
    stopwatch = _Stopwatch()
    with tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder:
        options = TournamentOptions(players, matches=matches, seed=1, workers=workers, out=Path(folder) / "run")
        standings = Runner(options, stopwatch).play()
    require(standings.matches == matches and not standings.forfeits, "tournament")
    return standings, stopwatch.seconds


def plugin_decisions_per_second(matches: int = 6_000) -> float:
    standings, seconds = timed_tournament([f"first={_PLUGIN}", "greedy"], matches, workers=1)
    return standings["first"].style.decisions / seconds


def matches_per_second(workers: int, matches_per_worker: int = 200_000) -> float:
    standings, seconds = timed_tournament(["greedy", "random"], matches_per_worker * workers, workers)
    return standings.matches / seconds
