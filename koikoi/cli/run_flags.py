"""What `tournament`, `duel`, `tune` and `resume` share: their flags, and the way to their results."""

import argparse
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from koikoi.cli.output import notice, print_json

if TYPE_CHECKING:
    from koikoi.tournament.reports.standings import Standings
    from koikoi.tournament.running.runs import Runner

PLAYER_HELP = "greedy, ismcts:sims=1000, FILE.py[:Class], FOLDER, package.module:Class or cmd:COMMAND; NAME= before any"


def add_options(parser: argparse.ArgumentParser, matches_help: str, *, is_tuning: bool = False) -> None:
    add = parser.add_argument
    add("--matches", type=int, metavar="N", help=matches_help)
    add("--months", type=int, metavar="N", help="rounds in a match (default: the rules' number)")
    add("--rules", metavar="PRESET_OR_FILE", help="default: classic")
    add("--seed", type=int, metavar="N", help="the same seed gives the same results (default: a fresh one)")
    add("--out", metavar="DIR", help="the run's folder (default: a new one under results/)")
    if not is_tuning:
        add("--extend", metavar="DIR", help="add players or matches to a stored run, and play only what is missing")
        add("--isolate", action="store_true", help="the bots are not trusted: sandbox each, and play no deal twice")
    add("--move-time", type=float, metavar="SECONDS", help="a longer decision forfeits the match (default: 10)")
    add("--memory", type=int, metavar="MB", help="a bot that uses more forfeits the match (default: 2048)")
    add_luck(parser, "also rate with the luck of deals and draws taken out (default: off)")


def add_luck(parser: argparse.ArgumentParser, job: str) -> None:
    parser.add_argument("--luck", choices=("on", "off"), help=job)


def add_executor(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=int, metavar="N", help="matches played at a time (default: one for each processor)")
    add("--debug", action="store_true", help="play in this process with no limits, so that breakpoints work")
    add("--scheduler", metavar="ADDRESS", help="play on the Dask cluster at this address")
    add("--json", action="store_true", help="print one JSON document")


def play_and_show(arguments: argparse.Namespace, **others: Any) -> int:
    from koikoi.tournament.config.options import RunOptions

    options = RunOptions.among(vars(arguments), **others)
    return follow_and_show(arguments, lambda runner: runner.play(options, arguments.out, arguments.extend))


def follow_and_show(arguments: argparse.Namespace, run: Callable[["Runner"], "Standings"]) -> int:
    from koikoi.cli.progress import listener_for
    from koikoi.tournament.executors import ExecutorConfig
    from koikoi.tournament.running.runs import Runner

    listener = listener_for(arguments)
    with interrupting_on_sigterm():
        standings = run(Runner(ExecutorConfig(arguments.workers, arguments.debug, arguments.scheduler), listener))
    if arguments.json:
        print_json(standings.to_json())
    else:
        print(standings, flush=True)
    if listener.report:
        notice(f"Report: {listener.report}")
    return 0


@contextmanager
def interrupting_on_sigterm() -> Iterator[None]:
    """SIGTERM winds a run up as Ctrl-C does, with the hint on how to go on, and only then ends the process."""
    received = []

    def interrupt(*_: object) -> None:
        received.append(signal.signal(signal.SIGTERM, signal.SIG_DFL))
        raise KeyboardInterrupt

    is_ours = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)
