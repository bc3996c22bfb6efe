"""`koikoi replay`."""

import argparse
from pathlib import Path

from koikoi.cli.output import notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a run's folder, or a record file")
    parser.add_argument("--match", type=int, metavar="N", help="the match's number; default: the first")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a page instead")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.store.records import load_match

    record = load_match(arguments.source, arguments.match)
    if arguments.html:
        from koikoi.tournament.reports.pages.replay import write_replay

        write_replay(record, arguments.html)
        notice(f"Wrote {arguments.html}")
    else:
        from koikoi.tournament.reports.terminal.viewer import show_replay

        show_replay(record)
    return 0
