"""Users' bots on one worker, with limits on and matches stored: `python -m benchmarks.bots [ROW ...] [--other PYTHON]`.

`--other` names the Python of another installed koikoi, which takes turns with this one at the first four rows. A rate
is that of a whole `koikoi tournament`, less the time that it takes for two matches. It needs Node.js and torch.
"""

import argparse
import os
import resource
import runpy
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measuring import show, side_by_side
from koikoi import VectorEnv, load_strategy

EXAMPLES = Path(__file__).parents[1] / "examples"
_GRABBER = """from koikoi import Strategy

class Grabber(Strategy):
    def act(self, obs):
        return max(obs.legal_actions, key=lambda action: len(obs.captures(action)))
"""
_PERCEPTRON = """import numpy as np
from koikoi import BatchStrategy

class Perceptron(BatchStrategy):
    def __init__(self):
        rng = np.random.default_rng(1)
        self.hidden, self.output = (rng.standard_normal(shape, np.float32) for shape in ((412, 128), (128, 52)))

    def act_many(self, batch):
        logits = np.maximum(batch.observation @ self.hidden, 0) @ self.output
        return np.where(batch.action_mask, logits, -np.inf).argmax(axis=1)
"""
# By row: a label, the tournament's words, and the matches for this koikoi and for the other.
_BESIDE_ANOTHER = {
    "readme": ("The README's bot against greedy", ["a.py", "greedy"], 16_000, 10_000),
    "two": ("Two copies of it", ["a.py", "b.py"], 5000, 800),
    "isolated": ("Two copies under --isolate", ["a.py", "b.py", "--isolate"], 1200, 60),
    "node": (
        "collector.js against greedy",
        [f"cmd:node {shlex.quote(str(EXAMPLES / 'collector.js'))}", "greedy"],
        1200,
        400,
    ),
}
ROWS = [*_BESIDE_ANOTHER, "torch", "numpy", "checkpoints"]


def _start(python: str, words: list[str], matches: int) -> psutil.Popen:
    command = [python, "-m", "koikoi", "tournament", *words, f"--matches={matches}", "--workers=1", "--seed=1"]
    return psutil.Popen([*command, "--luck=off"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _seconds(python: str, words: list[str], matches: int) -> float:
    began = time.perf_counter()
    if _start(python, words, matches).wait():
        raise RuntimeError(f"{python} could not play {shlex.join(words)}")
    return time.perf_counter() - began


@cache
def _start_up(python: str, *words: str) -> float:
    return statistics.median(_seconds(python, list(words), 2) for _ in range(5))  # the first may compile


def _rate(python: str, words: list[str], matches: int) -> float:
    start_up = _start_up(python, *words)
    return (matches - 2) / (_seconds(python, words, matches) - start_up)


def _rate_on_vector_env(player: str, matches: int) -> float:
    """A `Step` has the arrays that these bots read of a batch."""
    env, bot = VectorEnv(1024, opponent="greedy", seed=1), load_strategy(player)
    step, finished, began = env.reset(), 0, time.perf_counter()
    while finished < matches:
        step = env.step(np.asarray(bot.act_many(step)))
        finished += step.terminated.sum()
    return (finished + env.num_envs / 2) / (time.perf_counter() - began)  # those under way are half played


def _save_checkpoints(count: int) -> list[str]:
    """Untrained ones of the PPO example, as players."""
    import torch

    network = runpy.run_path(str(EXAMPLES / "rl" / "ppo.py"))["ActorCritic"]
    for number in range(count):
        torch.manual_seed(number)
        torch.save(network().state_dict(), f"{number}.pt")
    return [f"ppo{number}={EXAMPLES / 'rl' / 'ppo.py'}:weights={number}.pt" for number in range(count)]


def _checkpoints() -> str:
    """Memory is the peak sum over all the run's processes, in which a page that they share counts once."""
    players, peak = _save_checkpoints(10), 0
    before, run = resource.getrusage(resource.RUSAGE_CHILDREN), _start(sys.executable, players, 1000)
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in (run, *run.children(recursive=True))))
        time.sleep(2)
    if run.returncode:
        raise RuntimeError("the checkpoints could not play")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{seconds:.0f} s of processor time, {peak / 1e9:.2f} GB"


def measure(row: str, other: str | None) -> None:
    if row in _BESIDE_ANOTHER:
        label, words, ours, theirs = _BESIDE_ANOTHER[row]
        rate = partial(_rate, sys.executable, words, ours)
        if other:
            side_by_side(label, rate, partial(_rate, other, words, theirs), repeats=7)
        else:
            show(label, f"{rate():,.0f} a second")
    elif row == "checkpoints":
        show("Ten torch checkpoints, 45,000 matches", _checkpoints())
    else:
        player, matches = (*_save_checkpoints(1), 40_000) if row == "torch" else ("perceptron.py", 60_000)
        in_a_run = partial(_rate, sys.executable, [player, "greedy"], matches)
        label = f"A batched {row} policy, to its rate on VectorEnv"
        side_by_side(label, in_a_run, partial(_rate_on_vector_env, player, matches // 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.bots", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; default: all")
    parser.add_argument("--other", metavar="PYTHON", type=os.path.abspath)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"unknown row {unknown.pop()!r}; the choices are: {', '.join(ROWS)}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, source in {"a.py": _GRABBER, "b.py": _GRABBER, "perceptron.py": _PERCEPTRON}.items():
            Path(name).write_text(source)
        for chosen in arguments.rows or ROWS:
            measure(chosen, arguments.other)
