"""What the comparisons share: showing a figure, timing two things in turns, and timing a whole command."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import psutil

Rate = Callable[[], float]


def show(what: str, figure: str) -> None:
    print(f"{what:<54} {figure}", flush=True)


def side_by_side(what: str, ours: Rate, theirs: Rate, repeats: int = 3) -> None:
    """The two take turns, so that a change in the machine's pace falls on both."""
    turns = [(ours(), theirs()) for _ in range(repeats)]
    our_rate, their_rate = (statistics.median(rates) for rates in zip(*turns, strict=True))
    show(what, f"{our_rate / their_rate:.2f}×  ({our_rate:,.0f} to {their_rate:,.0f} a second)")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the command's own process."""
    worker_megabytes: float
    """That of its largest worker, or of a process in which one plays."""

    def __str__(self) -> str:
        worker = f", and {self.worker_megabytes:.0f} MB in a worker" if self.worker_megabytes else ""
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB{worker}"


def koikoi(folder: str, *words: object, every: float = 0.1, **variables: str) -> Cost:
    """Run a command in `folder` with further environment variables, and look at its memory `every` so many seconds."""
    command, peaks = [sys.executable, "-m", "koikoi", *map(str, words)], {}
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = psutil.Popen(
            command, cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=errors
        )
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(every)
                break
            with suppress(psutil.Error):
                # A child that has none of its own is no worker: it fills numba's cache, and ends before they start.
                families = [[child, *below] for child in process.children() if (below := child.children(True))]
                for each in chain([process], *families):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss / 1e6)
        if status:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()}")
    return Cost(time.perf_counter() - began, peaks.pop(process.pid, 0), max(peaks.values(), default=0))
