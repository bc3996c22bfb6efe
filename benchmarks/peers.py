"""The suite's rates beside those of other programs, and beside the most that they could be."""

import multiprocessing
import shlex
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np

from benchmarks.measuring import Rate, show, side_by_side
from koikoi import Match, Round, Rules, Strategy, load_strategy, playout_values
from koikoi.bench import bots, workloads
from koikoi.bench.suite import BOTS, call_rate, match_rate
from koikoi.bench.workloads import Workload, require, require_near
from koikoi.engine.table import Table
from koikoi.strategies.greedy import Greedy
from koikoi.strategies.random_play import Random
from tests import reference
from tests.manual import blocks_of

_EXAMPLES = Path(__file__).parents[1] / "examples"
_COLLECTOR = f"cmd:node {shlex.quote(str(_EXAMPLES / 'collector.js'))}"
_GOTORI = Rules(yaku={"gotori": {"cards": "2a 4a 8b", "points": 5}})
_PAIRS, _REFERENCE_ROUNDS = 4_000, 2_000


def engine() -> None:
    """The kernels against C, plain Python, and themselves without byte lanes."""
    rounds = partial(call_rate, workloads.rounds)
    _against_c("random rounds, to scalar C", rounds, "random_rounds.c")
    _against_c("random rounds, to byte lanes in C", rounds, "byte_lanes.c")
    for what, work in ("ismcts simulations", workloads.simulations), ("VectorEnv steps", workloads.vector_steps):
        _against_c(f"{what}, to scalar C's rounds", partial(call_rate, work), "random_rounds.c")
    side_by_side("random rounds, to the reference engine in Python", rounds, partial(call_rate, _reference_rounds))
    own_yaku = partial(call_rate, partial(workloads.rounds_under, _GOTORI))
    side_by_side("random rounds with a yaku of one's own, to classic", own_yaku, rounds)


def runner() -> None:
    """Stored matches against the bare kernel, and two workers against one."""
    cheap, searching = ["greedy", "random"], ["ismcts:sims=1000", "montecarlo:sims=1000"]
    rate = partial(match_rate, longer=5)  # so that the workers' start counts for little
    side_by_side("greedy v random on 2 workers, to the bare kernel", partial(rate, cheap, workers=2), _bare_rate)
    side_by_side("searches on 2 workers, to 1", *(partial(rate, searching, workers=each) for each in (2, 1)))


def users() -> None:
    """Users' bots against the time of their own code, and against the built-ins that they imitate."""
    for bot in (bots.Grabber, bots.Planner):
        stored = partial(match_rate, [f"{BOTS}:{bot.__name__}", "greedy"])
        side_by_side(f"matches of {bot.__name__}, to its act alone", stored, partial(call_rate, _acts_of(bot())))
    for what, mine, built_in in (
        ("heuristic held by a Python bot", f"{__file__}:Holder", "heuristic"),
        ("examples/numba_search.py", f"{_EXAMPLES / 'numba_search.py'}:sims=2000", "montecarlo:sims=2000"),
    ):
        side_by_side(f"{what}, to {built_in}", *(partial(match_rate, [each, "greedy"]) for each in (mine, built_in)))


def playouts() -> None:
    """The bot of docs/bots.md as a playout policy: its port to numba against the Python original."""
    exec(blocks_of("bots.md", "python")[0], guide := {"__name__": __name__})
    port = load_strategy(f"{_EXAMPLES / 'numba_heuristic.py'}:own=1.4,block=2.9")
    obs, rng = Round.deal(seed=7).observe(), np.random.default_rng(1)

    def rate(policy: Strategy, number: int) -> Rate:
        return partial(call_rate, lambda: number * len(playout_values(obs, rng, playouts=number, policy=policy)))

    original = guide["Mine"](own=1.4, block=2.9)
    side_by_side("playouts by examples/numba_heuristic.py, to Python", rate(port, 1024), rate(original, 16))


def isolation() -> None:
    """Isolated matches against trusted ones. It needs bubblewrap and Node.js."""
    for what, players in (
        ("two of the README's bot", [f"a={BOTS}:Grabber", f"b={BOTS}:Grabber"]),
        ("examples/collector.js v greedy", [_COLLECTOR, "greedy"]),
    ):
        rate = partial(match_rate, players, longer=4, seed=None)  # a sandbox is slow to start
        side_by_side(f"{what}, isolated to trusted", partial(rate, isolate=True), rate)


class Holder(Strategy):
    def __init__(self) -> None:
        self.player = load_strategy("heuristic")

    def act(self, obs):
        return self.player.act(obs)


def _acts_of(bot: Strategy, matches: int = 100) -> Workload:
    """A bot's decisions in its matches against `greedy`, with nothing around them. The work is counted in matches."""
    players, seen = (bot, Greedy()), []
    for match in (Match(seed=seed) for seed in range(matches)):
        while not match.is_over:
            seen.append(match.observe())
            match.apply(players[match.player].act(seen[-1]))
    own = [obs for obs in seen if obs.seat == 0]

    def act() -> int:
        for obs in own:
            bot.act(obs)
        return matches

    return act


def _against_c(what: str, ours: Rate, source: str) -> None:
    """The program is compiled for the processor that numba compiles for."""

    def theirs() -> float:
        words = subprocess.run([program], capture_output=True, text=True, check=True).stdout.split()
        require(abs(float(words[2]) - 7.437) < 0.02, "C program")
        return float(words[-1])

    with tempfile.TemporaryDirectory() as folder:
        program, target = Path(folder, "rounds"), f"-march={numba.config.CPU_NAME or 'native'}"
        command = ["cc", "-O3", target, Path(__file__).with_name(source), "-o", program]
        if shutil.which("cc") and subprocess.run(command).returncode == 0:
            side_by_side(what, ours, theirs)
        else:
            show(what, "skipped: it needs cc, and a processor with BMI2 and AVX2")


def _reference_rounds() -> int:
    points = reference.play_random_rounds(_REFERENCE_ROUNDS)
    require_near(points / _REFERENCE_ROUNDS, 7.437, 9, _REFERENCE_ROUNDS, "reference rounds")
    return _REFERENCE_ROUNDS


def _bare_rate() -> float:
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        return sum(pool.map(call_rate, [_bare_matches] * 2, chunksize=1))


def _bare_matches() -> int:
    """`greedy` against `random` in the bare match kernel, with nothing stored."""
    rules = Rules()
    scores = Table(rules, 1, [Greedy().policy(rules), Random().policy(rules)], [1, 2]).play_pairs(0, _PAIRS)["score"]
    wins = np.sign(scores[:, 0] - scores[:, 1]).reshape(-1, 2) * [1, -1]
    require_near((1 + wins.mean()) / 2, 0.939, 0.25, 2 * _PAIRS, "score of greedy")
    return 2 * _PAIRS
