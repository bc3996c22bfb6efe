"""`koikoi tune`."""

import argparse

from koikoi.cli.run_flags import add_options, play_and_show
from koikoi.tournament.config.options import TuneOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", metavar="PLAYER", help="a built-in, a bot with parameters, or cmd:COMMAND with {NAME} for each value")
    add(
        "--param",
        dest="params",
        action="extend",
        nargs="+",
        required=True,
        metavar="NAME=LOW..HIGH",
        help="a parameter and its range, with :log or :STEP after it if need be, or NAME=A,B,C for a choice; "
        "@VALUE at the end sets its untuned value",
    )
    add_options(parser, TuneOptions)


def run(arguments: argparse.Namespace) -> int:
    return play_and_show(arguments, TuneOptions)
