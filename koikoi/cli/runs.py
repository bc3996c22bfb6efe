"""The commands that play a run: `tournament`, `duel`, `tune`, `season` and `resume`."""

import argparse
from pathlib import Path
from typing import Any

from koikoi.cli.output import notice, print_json
from koikoi.cli.run_flags import PLAYER_HELP, add_options, interrupting_on_sigterm, options_in
from koikoi.tournament.config.options import DuelOptions, ResumeOptions, SeasonOptions, TournamentOptions, TuneOptions

_OPTIONS: dict[str, Any] = {
    "tournament": TournamentOptions,
    "duel": DuelOptions,
    "tune": TuneOptions,
    "season": SeasonOptions,
    "resume": ResumeOptions,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, command = parser.add_argument, parser.get_default("command")
    if command == "tournament":
        add("players", nargs="*", metavar="PLAYER", help=f"{PLAYER_HELP} (default: the built-ins)")
    elif command == "duel":
        parser.usage = "%(prog)s A B [options]"
        add("first", nargs="?", metavar="A", help=PLAYER_HELP)
        add("second", nargs="?", metavar="B", help="likewise")
    elif command == "tune":
        add("player", metavar="PLAYER", help="a built-in, a bot with parameters, or cmd:COMMAND with {NAME} for each")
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
    elif command == "season":
        add("folder", metavar="FOLDER", help="the entries: each a folder, a zip or a .py file")
        add("players", nargs="*", metavar="PLAYER", help=f"players of your own: {PLAYER_HELP}")
    else:
        add("run", metavar="DIR", help="the run's folder")
    add_options(parser, _OPTIONS[command])


def run(arguments: argparse.Namespace) -> int:
    from koikoi.cli.progress import RunDisplay
    from koikoi.tournament.reports.standings import Standings
    from koikoi.tournament.running.runs import Runner

    options = options_in(arguments, _OPTIONS[arguments.command])
    standings: Standings
    with interrupting_on_sigterm():
        display = RunDisplay(plain=options.debug)  # a bar would draw over a debugger's prompt
        if isinstance(options, SeasonOptions):
            from koikoi.tournament.season.updating import FEEDBACK, PAGE, Season

            standings, out = Season(options, display).update(), Path(arguments.out)
            written = f"To publish: {out / PAGE}\nFor each entrant: {out / FEEDBACK / 'NAME'}"
        else:
            standings = Runner(options, display).play()
            written = f"Report: {display.report}" if display.report else ""
    if arguments.json:
        print_json(standings.to_json())
    else:
        print(standings, flush=True)
    if written:
        notice(written)
    return 0
