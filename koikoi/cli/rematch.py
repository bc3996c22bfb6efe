"""`koikoi rematch`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="DIR", help="the run's folder")
    add("--match", type=int, required=True, metavar="N", help="the match's number")
    add("--round", type=int, metavar="R", help="show only this round, with its positions")
    add("--turn", type=int, metavar="T", help="and only this turn of it")
    add("--debug", action="store_true", help="play in this process with no limits, and stop at --round and --turn")
    add("--replace", action="append", default=[], metavar="NAME=PLAYER", help="play this code in that player's seat")
    add("--isolate", action="store_true", help="run the bots in a sandbox: for a run that came from someone else")
    add("--html", type=Path, metavar="FILE", help="also write a replay, with the notes beside champion's chances")
    add("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.analysis.rematch import rematch

    flags = {name: getattr(arguments, name) for name in ("round", "turn", "debug", "replace", "isolate", "html")}
    played = rematch(arguments.run, arguments.match, notify=notice, **flags)
    if arguments.html:
        notice(f"Wrote {arguments.html}")
    if arguments.json:
        print_json(played.to_json())
    else:
        print(played)
    return 1 if played.record.forfeit else 0
