"""`koikoi export`."""

import argparse
import io
import sys
from pathlib import Path

from koikoi.engine.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="DIR", help="a run's folder")
    parser.add_argument(
        "--format",
        required=True,
        type=str.lower,
        choices=("csv", "jsonl"),
        help="csv: a row for each match; jsonl: full records, a match to a line",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.tournament.store import Store
    from koikoi.tournament.store.records.exporting import export, export_to_file

    with Store.open(arguments.run) as store:
        if arguments.out:
            export_to_file(store, arguments.format, arguments.out)
            return 0
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        try:
            export(store, arguments.format, sys.stdout)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"cannot write to standard output: {error.strerror}") from None
    return 0
