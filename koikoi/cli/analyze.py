"""`koikoi analyze`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice, print_json

_DEFAULT_SIMS = 4000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a run's folder, or a record file")
    add("--match", type=int, metavar="N", help="the match's number; default: the first")
    add("--sims", type=int, default=_DEFAULT_SIMS, metavar="N", help=f"for each decision; default: {_DEFAULT_SIMS}")
    add("--weights", type=Path, metavar="FILE", help="default: the shipped ones for the match's rules")
    add("--html", type=Path, metavar="FILE", help="also write the replay page, with the analysis")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--view", action="store_true", help="step through it in the replay viewer")
    shown.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.strategies.champion import Champion
    from koikoi.tournament.analysis import analyse, costliest
    from koikoi.tournament.records import load_match
    from koikoi.tournament.terminal.verdicts import verdict_lines
    from koikoi.tournament.terminal.viewer import show_replay

    judge, record = Champion(arguments.sims, arguments.weights), load_match(arguments.source, arguments.match)
    verdicts = list(analyse(record, judge))
    if arguments.html:
        from koikoi.tournament.pages import write_replay

        write_replay(record, arguments.html, verdicts)
        notice(f"Wrote {arguments.html}")
    if arguments.json:
        print_json(
            {
                "match": record.number,
                "players": record.names,
                "decisions": [verdict.to_json() for verdict in verdicts],
                "mistakes": [verdict.to_json() for verdict in costliest(verdicts)],
            }
        )
    elif arguments.view:
        show_replay(record, verdicts)
    else:
        print("\n".join(verdict_lines(record, verdicts)))
    return 0
