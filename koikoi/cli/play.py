"""`koikoi play`."""

import argparse
import io
import sys
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

from koikoi.cli.output import notice
from koikoi.engine.errors import InputError
from koikoi.engine.text import command_line

_STRONGEST = "champion"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", nargs="?", metavar="PLAYER", help=f"default: {_STRONGEST}, or the saved opponent")
    parser.add_argument("--rules", metavar="PRESET_OR_FILE", help="default: classic")
    parser.add_argument("--months", type=int, metavar="N", help="rounds in the match; default: as the rules say")
    parser.add_argument("--seed", type=int, metavar="N", help="fixes the deals; default: a fresh one")
    parser.add_argument("--hints", metavar="PLAYER", help=f"who advises; default: {_STRONGEST}")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the record; default: a new file under results/")
    parser.add_argument("--resume", type=Path, metavar="FILE", help="go on with the match saved in FILE")


def run(arguments: argparse.Namespace) -> int:
    from koikoi.engine.match import Match
    from koikoi.interactive.bot import Bot
    from koikoi.interactive.game_loop import GameLoop
    from koikoi.interactive.saving import claim, parse_opponent, reopen, save
    from koikoi.strategies.network.coverage import untrained_rules
    from koikoi.strategies.players.parsing import parse_players

    (helper,) = parse_players([arguments.hints or _STRONGEST])
    if arguments.resume:
        _refuse_new_settings(arguments)
        match, rival = reopen(arguments.resume, arguments.player)
    else:
        rival = parse_opponent(arguments.player or _STRONGEST)
        match = Match(arguments.rules or "classic", seed=arguments.seed, months=arguments.months)
    if not arguments.hints and (untrained := untrained_rules(match.rounds[0].rules)):
        notice(f"The hints can mislead: their network was not trained with {', '.join(untrained)} as here.")
    first_round = len(match.rounds) - 1 if arguments.resume else 0
    with closing(Bot(rival, match.seed, "opponent")) as opponent, closing(Bot(helper, match.seed, "hints")) as adviser:
        path = arguments.resume or claim(arguments.out)
        save(match, rival, path)
        _prepare_input()
        try:
            GameLoop(match, opponent, adviser, path, first_round).play()
        finally:
            notice(_farewell(arguments, rival.argument, path, finished=match.is_over))
    return 0


def _refuse_new_settings(arguments: argparse.Namespace) -> None:
    for name in ("rules", "months", "seed", "out"):
        if getattr(arguments, name) is not None:
            raise InputError(f"a resumed match keeps its own settings: leave out --{name}")


def _prepare_input() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows has none, and its console edits lines itself
            import_module("readline")


def _farewell(arguments: argparse.Namespace, opponent: str, path: Path, *, finished: bool) -> str:
    if finished:
        again, mistakes = command_line("replay", path), command_line("analyze", path, "--view")
        return f"Saved. To see it again: {again}\nTo see the mistakes: {mistakes}"
    hints = ["--hints", arguments.hints] if arguments.hints else []
    return f"Saved. To go on: {command_line('play', opponent, *hints, '--resume', path)}"
