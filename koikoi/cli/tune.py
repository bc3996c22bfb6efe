"""`koikoi tune`."""

import argparse

from koikoi.cli import run_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", metavar="PLAYER", help="a built-in, a bot with parameters, or cmd:COMMAND with {NAME} for each value")
    add(
        "--param",
        action="extend",
        nargs="+",
        required=True,
        metavar="NAME=LOW..HIGH",
        help="a parameter and its range, or NAME=A,B,C for a choice; @VALUE after either sets its untuned value",
    )
    add("--against", metavar="PLAYER", help="tune to beat this player (default: to beat itself)")
    run_flags.add_options(parser, "in all; a quarter of them measure the gain (default: 20000)", is_tuning=True)
    run_flags.add_executor(parser)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.config.options import RunOptions
    from koikoi.tournament.running.tune import describe_tuning

    tuning = describe_tuning(arguments.player, arguments.param, arguments.against, RunOptions.among(vars(arguments)))
    return run_flags.follow_and_show(arguments, lambda runner: runner.begin(tuning, arguments.out))
