"""`koikoi tournament`."""

import argparse

from koikoi.cli import run_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players", nargs="*", metavar="PLAYER", help=f"{run_flags.PLAYER_HELP} (default: the built-ins)"
    )
    run_flags.add_options(
        parser, "for each pairing (default: 1000, or 300 with no PLAYER); with --extend, the new total"
    )
    parser.add_argument("--gauntlet", action="store_true", help="play the first player against each of the rest")
    for flag, metavar, job in (
        ("--replace", "NAME=PLAYER", "enter a new version of a player, and retire the old one"),
        ("--retire", "NAME", "end a player's part; its matches are kept"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"with --extend: {job}")
    run_flags.add_executor(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_flags.play_and_show(arguments)
