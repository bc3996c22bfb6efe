"""`koikoi analyze`."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from koikoi.cli.output import notice, print_json
from koikoi.engine.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a run's folder, a record file, or a folder of record files")
    add("--sims", type=int, metavar="N", help="simulations a decision; default: 4000, or 400 with --player")
    add("--weights", type=Path, metavar="FILE", help="default: the shipped ones for the match's rules")
    add("--html", type=Path, metavar="FILE", help="also write the analysis as a page")
    add("--json", action="store_true", help="print one JSON document")
    add = parser.add_argument_group("one match").add_argument
    add("--match", type=int, metavar="N", help="the match's number; default: the first")
    add("--view", action="store_true", help="step through it in the replay viewer")
    add = parser.add_argument_group("a player's leaks, over many matches").add_argument
    add("--player", metavar="NAME", help="whose decisions to go over")
    add("--matches", type=int, metavar="N", help="the most to analyse; a larger run is sampled (default: 100)")
    add("--workers", type=int, metavar="N", help="matches analysed at a time (default: one for each processor)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.player is None:
        if len(arguments.sources) > 1 or (arguments.matches, arguments.workers) != (None, None):
            raise InputError("several sources, --matches and --workers need --player NAME; --match N picks one match")
        if arguments.view and arguments.json:
            raise InputError("--view and --json both take the screen: choose one")
        _show_match(arguments)
    elif arguments.view or arguments.match is not None:
        raise InputError(
            f"{'--view' if arguments.view else '--match'} is for one match, and --player for many: choose one"
        )
    else:
        _show_leaks(arguments)
    return 0


def _show_leaks(arguments: argparse.Namespace) -> None:
    from koikoi.tournament.analysis.leaks import find_leaks

    flags = ("matches", "sims", "weights", "workers", "html")
    given = {name: value for name in flags if (value := getattr(arguments, name)) is not None}
    with _progress() as progress:
        leaks = find_leaks(arguments.sources, arguments.player, progress=progress, **given)
    if arguments.json:
        for warning in leaks.warnings:
            notice(warning)
        print_json(leaks.to_json())
    else:
        print(leaks, flush=True)
    if arguments.html:
        notice(f"Wrote {arguments.html}")


def _show_match(arguments: argparse.Namespace) -> None:
    from koikoi.strategies.champion import Champion
    from koikoi.strategies.network.weights import untrained_warning
    from koikoi.tournament.analysis.annotating import MATCH_SIMS, analysis_json, annotate_match
    from koikoi.tournament.reports.replay.frames import Replay
    from koikoi.tournament.reports.terminal.transcript import analysis_lines
    from koikoi.tournament.reports.terminal.viewer import show_replay
    from koikoi.tournament.store.records import load_match

    analyser = Champion(MATCH_SIMS if arguments.sims is None else arguments.sims, arguments.weights)
    record = load_match(arguments.sources[0], arguments.match)
    if warning := untrained_warning(record.rules, arguments.weights):
        notice(warning)
    with _progress() as progress:
        annotations = annotate_match(record, analyser, progress)
    if arguments.html:
        from koikoi.tournament.reports.pages.replay import write_replay

        write_replay(record, arguments.html, annotations)
        notice(f"Wrote {arguments.html}")
    if arguments.view:
        show_replay(record, annotations)
    elif arguments.json:
        print_json({"match": record.number, "players": record.names, **analysis_json(Replay(record, annotations))})
    else:
        print("\n".join(analysis_lines(Replay(record, annotations))))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from koikoi.cli.progress import ProgressBar

    def show(done: int, total: int) -> None:
        if done:
            bar.count(f"Analysing: {done:,}/{total:,}", done, total)
        else:
            bar.notice(f"Analysing: 0/{total:,}")

    with closing(ProgressBar()) as bar:
        yield show
