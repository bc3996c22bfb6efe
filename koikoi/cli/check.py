"""`koikoi check`."""

import argparse
import dataclasses

from koikoi.cli.output import notice, print_json
from koikoi.cli.run_flags import PLAYER_HELP, add_options, options_in
from koikoi.engine.text import printable_lines
from koikoi.tournament.config.options import Limits, TournamentOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="+", metavar="PLAYER", help=PLAYER_HELP)
    add("--matches", type=int, metavar="N", help="for each rule set (default: 20, or fewer for a slow bot)")
    add("--rules", metavar="PRESET_OR_FILE", help="check under these alone (default: the presets and a variant)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--isolate", action="store_true", help="the bots are not trusted: run each in a sandbox")
    add("--debug", action="store_true", help="play in this process with no limits, so that breakpoints work")
    add_options(parser, Limits)


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.checking import FieldFindings, Findings, check_player, check_players

    options = dataclasses.replace(options_in(arguments, TournamentOptions), players=())
    findings: Findings | FieldFindings
    if len(arguments.players) == 1:
        findings = check_player(arguments.players[0], options, debug=arguments.debug, notify=notice)
    else:
        findings = check_players(arguments.players, options, debug=arguments.debug, notify=notice)
    if arguments.json:
        print_json(findings.to_json())
    else:
        print(printable_lines(str(findings)))
    return 0 if findings.passed else 1
