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
    run_flags.add_options(parser, "in all; a quarter of them measure the gain (default: 20000)", extend=False)
    run_flags.add_executor(parser)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.running.api import play
    from koikoi.tournament.running.tune import TuningOptions

    shared = run_flags.options_of(arguments)
    options = TuningOptions(players=[arguments.player], params=arguments.param, against=arguments.against, **shared)
    executor = run_flags.executor_of(arguments)
    return run_flags.follow_and_show(arguments, lambda listener: play(options, executor, listener, arguments.out, None))
