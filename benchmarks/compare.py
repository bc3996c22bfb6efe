"""Every speed figure of docs/performance.md, side by side in one run: `python -m benchmarks.compare`."""

import argparse
import multiprocessing
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import rivals
from benchmarks.commands import koikoi
from benchmarks.release import Measure, show, side_by_side
from koikoi.bench import timing, vector_steps, workloads
from koikoi.bench.results import describe_machine

_REPEATS = 3
_MANY_MATCHES = 4_000_000
_SEARCHERS, _SEARCH_MATCHES_PER_WORKER = ("ismcts:sims=1000", "montecarlo:sims=1000"), 250


def _rounds() -> float:
    return timing.rate(workloads.rounds)


def _simulations() -> float:
    return timing.rate(workloads.simulations)


def _against_c(name: str, *rows: tuple[str, Measure]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = rivals.build_baseline(Path(folder), name)
        for what, ours in rows:
            if program:
                side_by_side(what, ours, partial(rivals.baseline_rate, program))
            else:
                show(what, "skipped: it needs cc and a processor with BMI2 and AVX2")


def rounds() -> None:
    _against_c("random_rounds", ("random rounds, to the C baseline", _rounds))
    _against_c("byte_lanes", ("random rounds, to byte lanes in C", _rounds))


def engine() -> None:
    _against_c(
        "random_rounds",
        ("ismcts simulations, to the C baseline's rounds", _simulations),
        ("VectorEnv steps, to the C baseline's rounds", vector_steps.steps_per_second),
    )
    side_by_side("random rounds, to the plain reference engine", _rounds, lambda: timing.rate(rivals.reference_rounds))
    if spiel := rivals.open_spiel_simulations():
        side_by_side("ismcts simulations, to OpenSpiel's (different work)", _simulations, lambda: timing.rate(spiel))
    else:
        show("OpenSpiel", "skipped: install the extra `bench`")
    show("a trivial Python bot, limits on", f"{timing.plugin_decisions_per_second(20_000):,.0f} decisions a second")


def _bare_kernel_rate() -> float:
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        return sum(pool.starmap(timing.rate, [(workloads.matches, 6.0)] * 2, chunksize=1))


def workers() -> None:
    def command_rate() -> float:
        cost = koikoi("tournament", "greedy", "random", "--matches", _MANY_MATCHES, "--workers", 2)
        return _MANY_MATCHES / cost.seconds

    def search_rate(count: int) -> float:
        matches = _SEARCH_MATCHES_PER_WORKER * count
        return matches / timing.timed_tournament(_SEARCHERS, matches, count)[1]

    koikoi("tournament", "greedy", "random", "--matches", 2)
    side_by_side("greedy v random, whole command, to the bare kernel", command_rate, _bare_kernel_rate, repeats=1)
    side_by_side("search strategies on 2 workers, to 1", lambda: search_rate(2), lambda: search_rate(1), repeats=7)


def scale() -> None:
    small, large = (koikoi("tournament", "greedy", "random", "--matches", count) for count in (100_000, 1_000_000))
    show("100,000 and 1,000,000 matches: time", f"{small.seconds:.1f} s, {large.seconds:.1f} s")
    show("  the runner's peak memory", f"{small.runner_mb:.0f} MB, {large.runner_mb:.0f} MB")
    show("  a worker's peak memory", f"{small.worker_mb:.0f} MB, {large.worker_mb:.0f} MB")
    show("  stored for each match", f"{large.store_bytes / 1e6:.0f} bytes")


def start_up() -> None:
    def seconds(*words: object) -> str:
        return f"{statistics.median(koikoi(*words).seconds for _ in range(_REPEATS)):.2f} s"

    koikoi("tournament", "--matches", 2)
    show("koikoi --help", seconds("--help"))
    show("a tournament of 100 matches, start to exit", seconds("tournament", "greedy", "random", "--matches", 100))
    with tempfile.TemporaryDirectory() as cache:
        cold = koikoi("tournament", "--matches", 2, environment={"KOIKOI_CACHE_DIR": cache})
    warm = koikoi("tournament", "--matches", 2)
    show("the first compilation, of every built-in", f"{cold.seconds - warm.seconds:.0f} s")
    show("a worker that plays every built-in", f"{warm.worker_mb:.0f} MB; {cold.worker_mb:.0f} MB after compiling")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rounds, engine, workers, scale, start_up)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    chosen = parser.parse_args().only or parts
    print(describe_machine())
    for name in chosen:
        parts[name]()
