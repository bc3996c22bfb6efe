"""`koikoi resume`."""

import argparse

from koikoi.cli.run_flags import add_options, play_and_show
from koikoi.tournament.config.options import ResumeOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="DIR", help="the run's folder")
    add_options(parser, ResumeOptions)


def run(arguments: argparse.Namespace) -> int:
    return play_and_show(arguments, ResumeOptions)
