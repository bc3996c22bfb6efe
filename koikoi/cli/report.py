"""`koikoi report`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="DIR", help="a run's folder; the run may be unfinished, or still playing")
    parser.add_argument(
        "--anchor",
        metavar="NAME[=ELO]",
        help="the player whose Elo is fixed, at 0 unless given; default: greedy, if it plays",
    )
    parser.add_argument(
        "--public", action="store_true", help="leave out what entrants must not see: the seed, paths, bots' output"
    )
    parser.add_argument("--luck", choices=("on", "off"), help="also rate with luck taken out (default: as the run did)")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write the report as one web page")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.reports.standings import Standings
    from koikoi.tournament.store import PublicStore, Store

    with (PublicStore if arguments.public else Store).open(arguments.run) as store:
        if arguments.luck == "on" and not store.uses_luck:
            notice("The run stored no luck, so it is measured now, at a few milliseconds a match.")
        standings = Standings(store, anchor=arguments.anchor, luck=arguments.luck)
        if arguments.html:
            from koikoi.tournament.reports.pages.report import write_report

            write_report(store, arguments.html, standings)
            notice(f"Wrote {arguments.html}")
    if arguments.json:
        print_json(standings.to_json())
    else:
        from koikoi.tournament.reports.terminal.ranking import print_standings

        print_standings(standings)
    return 0
