"""`koikoi analyze`."""

import argparse
import sys
from pathlib import Path

from koikoi.cli.output import notice, print_json

_DEFAULT_SIMS = 4000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a run's folder, or a record file")
    add("--match", type=int, metavar="N", help="the match's number; default: the first")
    add(
        "--sims", type=int, default=_DEFAULT_SIMS, metavar="N", help=f"simulations a decision; default: {_DEFAULT_SIMS}"
    )
    add("--weights", type=Path, metavar="FILE", help="default: the shipped ones for the match's rules")
    add("--html", type=Path, metavar="FILE", help="also write the replay page, with the analysis")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--view", action="store_true", help="step through it in the replay viewer")
    shown.add_argument("--json", action="store_true", help="print one JSON document")


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import track

    from koikoi.strategies.champion import Champion
    from koikoi.strategies.learning.coverage import untrained_warning
    from koikoi.tournament.analysis.annotating import analysis_json, annotate
    from koikoi.tournament.reports.replay.story import Story
    from koikoi.tournament.reports.terminal.analysis import analysis_lines
    from koikoi.tournament.reports.terminal.viewer import show_replay
    from koikoi.tournament.store.records import load_match

    judge, record = Champion(arguments.sims, arguments.weights), load_match(arguments.source, arguments.match)
    if warning := untrained_warning(record.rules, arguments.weights):
        notice(warning)
    decisions = track(
        list(record.decisions()),
        "Analysing",
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    annotations = [annotate(decision, judge) for decision in decisions]
    if arguments.html:
        from koikoi.tournament.reports.pages import write_replay

        write_replay(record, arguments.html, annotations)
        notice(f"Wrote {arguments.html}")
    if arguments.view:
        show_replay(record, annotations)
    elif arguments.json:
        print_json({"match": record.number, "players": record.names, **analysis_json(Story(record, annotations))})
    else:
        print("\n".join(analysis_lines(Story(record, annotations))))
    return 0
