"""One workload under this checkout's Python and under a release's, in turns.

A workload is a top-level function that takes nothing and returns a rate. Its file is run under both, so at its top
it may import only what both have.
"""

import argparse
import inspect
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Measure = Callable[[], float]

# Each line of input asks for a turn. Whatever else the workload prints goes to standard error.
_SERVE = """
import os, runpy, sys
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
workload = runpy.run_path(sys.argv[1])[sys.argv[2]]
for _ in sys.stdin:
    print(float(workload()), file=answers, flush=True)
"""


def show(what: str, figure: str) -> None:
    print(f"{what:<54} {figure}", flush=True)


def side_by_side(what: str, ours: Measure, theirs: Measure, repeats: int = 3) -> None:
    """The two take turns, so that a change in the machine's pace falls on both."""
    turns = [(ours(), theirs()) for _ in range(repeats)]
    our_rate, their_rate = (statistics.median(rates) for rates in zip(*turns, strict=True))
    show(what, f"{our_rate / their_rate:.2f}×  ({our_rate:,.0f} to {their_rate:,.0f} a second)")


def against_release(what: str, workload: Measure, release: Path, repeats: int = 3) -> None:
    # -E, or a PYTHONPATH that names the checkout would have the release's Python time the checkout too.
    with _under(Path(sys.executable), workload) as ours, _under(release, workload, "-E") as theirs:
        side_by_side(what, ours, theirs, repeats)


def release_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("release", type=Path, metavar="PYTHON", help="the Python of an environment with a release")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="turns for each side")
    return parser


@contextmanager
def _under(python: Path, workload: Measure, *flags: str) -> Iterator[Measure]:
    """The workload in a process of that Python's, which starts in an empty folder and so imports its own koikoi."""
    command = [python.absolute(), *flags, "-c", _SERVE, Path(inspect.getfile(workload)).absolute(), workload.__name__]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder,
        subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process,
    ):

        def measure() -> float:
            print(file=process.stdin, flush=True)
            if answer := process.stdout.readline():
                return float(answer)
            raise RuntimeError(f"{workload.__name__} failed under {python}")

        yield measure
