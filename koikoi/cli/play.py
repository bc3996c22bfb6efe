"""`koikoi play`."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from koikoi.cli.output import notice
from koikoi.engine.errors import InputError

if TYPE_CHECKING:
    from koikoi.interactive.session import Session

_STRONGEST = "champion"
_MOVE_SECONDS, _MOST_SECONDS = 30, 86_400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", nargs="?", metavar="PLAYER", help=f"default: {_STRONGEST}, or a saved built-in")
    add("--rules", metavar="PRESET_OR_FILE", help="default: classic")
    add("--months", type=int, metavar="N", help="rounds in the match; default: as the rules say")
    add("--seed", type=int, metavar="N", help="fixes the deals; default: a fresh one")
    add("--hints", metavar="PLAYER", help=f"who advises; default: {_STRONGEST}")
    add("--tutor", action=argparse.BooleanOptionalAction, help="ask before a costly move; default: unless piped")
    add("--move-time", type=float, default=_MOVE_SECONDS, metavar="SECONDS", help="for a bot; default: %(default)s")
    add("--out", type=Path, metavar="FILE", help="the record; default: a new file under results/")
    add("--resume", type=Path, metavar="FILE", help="go on with the match saved in FILE")
    add = parser.add_argument_group("in a browser").add_argument
    add("--web", action="store_true", help="serve the table to this machine, and print its address")
    add("--port", type=int, metavar="N", help="default: any that is free")
    add("--no-browser", action="store_true", help="do not open the address")


def run(arguments: argparse.Namespace) -> int:
    if arguments.web:
        from koikoi.interactive.server import Server

        with closing(Server(arguments.port or 0)) as server:
            server.serve(_session(arguments), notice, open_browser=not arguments.no_browser)
        return 0
    if arguments.port is not None or arguments.no_browser:
        raise InputError("--port and --no-browser need --web")
    from koikoi.interactive.terminal import Terminal

    with closing(_session(arguments)) as session:
        try:
            Terminal(session).play()
        finally:
            notice(session.farewell())
    return 0


def _session(arguments: argparse.Namespace) -> "Session":
    from koikoi.engine.match import Match
    from koikoi.interactive.saving import parse_opponent, reopen
    from koikoi.interactive.session import Preferences, Session

    if not 0 < arguments.move_time <= _MOST_SECONDS:
        raise InputError(f"--move-time must be above 0 and at most {_MOST_SECONDS:,} seconds")
    tutor = arguments.web or sys.stdin.isatty() if arguments.tutor is None else arguments.tutor
    adviser = parse_opponent(arguments.hints) if arguments.hints else None
    flags = ["--hints", adviser.argument] if adviser else []
    flags += {None: [], True: ["--tutor"], False: ["--no-tutor"]}[arguments.tutor]
    flags += ["--move-time", f"{arguments.move_time:g}"] if arguments.move_time != _MOVE_SECONDS else []
    flags += ["--web"] if arguments.web else []
    settings = Preferences(adviser, tutor, arguments.move_time, tuple(flags))
    if arguments.resume:
        for name in ("rules", "months", "seed", "out"):
            if getattr(arguments, name) is not None:
                raise InputError(f"a resumed match keeps its own settings: leave out --{name}")
        session = Session(*reopen(arguments.resume, arguments.player), settings, arguments.resume, resumed=True)
    else:
        opponent = parse_opponent(arguments.player or _STRONGEST)
        match = Match(arguments.rules or "classic", seed=arguments.seed, months=arguments.months)
        session = Session(match, opponent, settings, arguments.out)
    if session.tutor.warning:
        notice(session.tutor.warning)
    return session
