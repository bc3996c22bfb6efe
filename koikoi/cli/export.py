"""`koikoi export`."""

import argparse
import io
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="DIR", help="a run's folder")
    parser.add_argument(
        "--format",
        required=True,
        type=str.lower,
        choices=("csv", "jsonl", "npz"),
        help="csv: a table; jsonl: full records, a match to a line; npz: decisions as arrays for training",
    )
    parser.add_argument(
        "--table",
        type=str.lower,
        choices=("matches", "rounds", "decisions"),
        help="what a row of the CSV is (default: matches)",
    )
    parser.add_argument("--player", metavar="NAME", help="only this player's matches, and of decisions only its own")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.store.records.exporting import export

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    out = arguments.out or sys.stdout
    export(arguments.run, out, format=arguments.format, table=arguments.table, player=arguments.player)
    return 0
