"""`koikoi verify`."""

import argparse
import dataclasses
from pathlib import Path

from koikoi.cli.output import notice, print_json
from koikoi.engine.text import printable

_MOST_SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="SOURCE",
        help="a run's folder, exported JSON lines, a KoiKoi-AI record, or a folder of such files",
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON; differences go to stderr")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.reports.formatting import counted
    from koikoi.tournament.store.records.verifying import Verifier

    verifier, show = Verifier(), notice if arguments.json else print
    for source in arguments.sources:
        for mismatch in verifier.verify(source):
            if verifier.mismatches <= _MOST_SHOWN:
                show(printable(mismatch))
    if verifier.mismatches > _MOST_SHOWN:
        show(f"... and {verifier.mismatches - _MOST_SHOWN:,} more")
    if arguments.json:
        print_json(dataclasses.asdict(verifier))
    else:
        unfinished = f" ({verifier.unfinished:,} unfinished)" if verifier.unfinished else ""
        matches, rounds = counted(verifier.matches, "match", "matches"), counted(verifier.rounds, "round")
        print(f"Replayed {matches}{unfinished} and {rounds}: {counted(verifier.mismatches, 'mismatch', 'mismatches')}.")
    return 1 if verifier.mismatches else 0
