"""`koikoi hint`."""

import argparse
import sys
from contextlib import redirect_stdout

from koikoi.cli.output import notice, print_json

_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("position", nargs="+", metavar="POSITION", help='as in "hand 2c 8c, field 8a 6c, pile 9a 9c"')
    parser.add_argument("--player", metavar="PLAYER", help="who moves; default: champion")
    parser.add_argument("--rules", metavar="PRESET_OR_FILE", help="default: the position's, or else classic")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="fixes the random numbers; default: 0")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console, Group

    from koikoi.strategies.network.weights import untrained_rules
    from koikoi.tournament.analysis.hints import hint

    with redirect_stdout(sys.stderr):  # what a bot prints is no part of the result
        found = hint(" ".join(arguments.position), arguments.player, rules=arguments.rules, seed=arguments.seed)
    if untrained := untrained_rules(found.observation.rules):
        notice(f"The chances can mislead: their network was not trained with {', '.join(untrained)} as here.")
    if arguments.json:
        print_json(found.to_json())
    else:
        console = Console()
        console.print(Group(*found.parts(min(console.width, _WIDEST))))
    return 0
