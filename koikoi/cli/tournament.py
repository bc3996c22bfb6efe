"""`koikoi tournament`."""

import argparse

from koikoi.cli.run_flags import PLAYER_HELP, add_options, play_and_show
from koikoi.tournament.config.options import TournamentOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("players", nargs="*", metavar="PLAYER", help=f"{PLAYER_HELP} (default: the built-ins)")
    add_options(parser, TournamentOptions)


def run(arguments: argparse.Namespace) -> int:
    return play_and_show(arguments, TournamentOptions)
