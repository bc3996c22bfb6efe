"""`koikoi duel`."""

import argparse

from koikoi.cli import run_flags
from koikoi.engine.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s A B [options]"
    parser.add_argument("players", nargs="*", metavar="A B", help=run_flags.PLAYER_HELP)
    add = parser.add_argument
    add("--elo0", type=float, metavar="X", help='H0, the verdict "not stronger": A leads by X Elo (default: 0)')
    add("--elo1", type=float, metavar="Y", help='H1, the verdict "stronger": A leads by Y Elo (default: 10)')
    add("--alpha", type=float, metavar="P", help="the chance of accepting H1 when H0 holds (default: 0.05)")
    add("--beta", type=float, metavar="P", help="the chance of accepting H0 when H1 holds (default: 0.05)")
    run_flags.add_options(parser, 'the most to play; then the verdict is "undecided" (default: 40000)')
    parser.add_argument("--gauntlet", action="store_true", help=argparse.SUPPRESS)  # two players are one already
    run_flags.add_executor(parser)


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.players) != 2 and not (arguments.extend and not arguments.players):
        raise InputError(f"a duel takes 2 players, not {len(arguments.players)}: koikoi duel A B")
    return run_flags.play_and_show(arguments, is_duel=True, gauntlet=False)
