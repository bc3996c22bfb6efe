"""`koikoi rematch`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice
from koikoi.engine.text import printable_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="the run's folder")
    parser.add_argument("--match", type=int, required=True, metavar="N", help="the match's number")
    parser.add_argument("--debug", action="store_true", help="play in this process with no limits, for breakpoints")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.executors import ExecutorConfig
    from koikoi.tournament.running.rematch import rematch

    played = rematch(arguments.run, arguments.match, ExecutorConfig(debug=arguments.debug), notice)
    (first, second), forfeit = played.names, played.forfeit
    if forfeit:
        outcome = f"{played.names[forfeit.player]} forfeits: {forfeit.reason}\n{forfeit.detail}"
    else:
        outcome = f"{played.score[0]}–{played.score[1]}"
    print(printable_lines(f"Match {arguments.match}, {first} against {second}: {outcome}"))
    return 1 if forfeit else 0
