"""`koikoi resume`."""

import argparse
from pathlib import Path

from koikoi.cli import run_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="the run's folder")
    run_flags.add_executor(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_flags.follow_and_show(arguments, lambda runner: runner.resume(arguments.run))
