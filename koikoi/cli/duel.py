"""`koikoi duel`."""

import argparse

from koikoi.cli.run_flags import PLAYER_HELP, add_options, play_and_show
from koikoi.tournament.config.options import DuelOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s A B [options]"
    parser.add_argument("first", nargs="?", metavar="A", help=PLAYER_HELP)
    parser.add_argument("second", nargs="?", metavar="B", help="likewise")
    add_options(parser, DuelOptions)


def run(arguments: argparse.Namespace) -> int:
    return play_and_show(arguments, DuelOptions)
