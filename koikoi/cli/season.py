"""`koikoi season`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice, print_json
from koikoi.cli.run_flags import PLAYER_HELP, add_options, interrupting_on_sigterm, options_in
from koikoi.tournament.config.options import SeasonOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="the entries: each a folder, a zip or a .py file")
    parser.add_argument("players", nargs="*", metavar="PLAYER", help=f"players of your own: {PLAYER_HELP}")
    add_options(parser, SeasonOptions)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.cli.progress import listener_for
    from koikoi.tournament.season.updating import FEEDBACK, PAGE, Season

    with interrupting_on_sigterm():
        standings = Season(options_in(arguments, SeasonOptions), listener_for(arguments)).update()
    if arguments.json:
        print_json(standings.to_json())
    else:
        print(standings, flush=True)
    notice(f"To publish: {Path(arguments.out, PAGE)}\nFor each entrant: {Path(arguments.out, FEEDBACK, 'NAME')}")
    return 0
