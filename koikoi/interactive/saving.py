"""The record of a match in progress, from which it can be taken up again."""

import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from secrets import token_hex

from koikoi.engine.errors import IllegalActionError, InputError, quoted
from koikoi.engine.match import Match
from koikoi.engine.text import command_line
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from koikoi.strategies.players.parameters import parameters_of
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.strategies.players.syntax import split_name, split_parameters
from koikoi.tournament.store.records import MatchRecord, iter_matches, moves_of, to_line, write_record
from koikoi.tournament.store.records.files import written_matches

HUMAN_NAME = "human"


class MatchFile:
    """Where a match is saved. A new file never takes an old one's place."""

    def __init__(self, path: Path | None, opponent: PlayerSpec, *, is_new: bool) -> None:
        self.path, self._opponent = path if path and not is_new else _claim(path), opponent
        self._saved = self._read()

    def save(self, match: Match) -> None:
        if self._read() not in (self._saved, None):
            raise InputError(f"{self.path} has changed, as when its match goes on elsewhere: resume it to play here")
        entered = {"player": self._opponent.argument, "directory": self._opponent.directory}
        write_record(record_of(match, self._opponent.name), self.path, opponent=entered)
        self._saved = self._read()

    def _read(self) -> bytes | None:
        with suppress(OSError):
            return self.path.read_bytes()
        return None


def _claim(path: Path | None) -> Path:
    """Create the file for a new match: `path`, or a fresh one under results/."""
    path = path or Path("results", f"play-{time.strftime('%Y%m%d-%H%M%S')}-{token_hex(2)}.jsonl")
    if path.exists():
        raise InputError(f"{path} exists: name another file, or go on with its match by --resume")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot create {path}: {error.strerror}. Name another file with --out") from None
    return path


def parse_opponent(player: str) -> PlayerSpec:
    return parse_players([player], taken=[HUMAN_NAME])[0]


def reopen(path: Path, player: str | None) -> tuple[Match, PlayerSpec]:
    """The match that `MatchFile` left in a file, and its opponent: `player`, or else the one that the file names."""
    records = list(islice(iter_matches(path), 2))
    match = _replayed(records[0]) if path.is_file() and len(records) == 1 else None
    if match is None:
        raise InputError(f"{path} was not saved by koikoi play, so it cannot be resumed; koikoi replay shows it")
    if match.is_over:
        raise InputError(f"the match in {path} is over; koikoi replay shows it")
    name = records[0].names[1]
    opponent = parse_opponent(player) if player else _saved_opponent(path, name)
    if opponent.name != name:
        raise InputError(f"the match in {path} is against {name}, not {opponent.name}: name that PLAYER")
    return match, opponent


def _saved_opponent(path: Path, name: str) -> PlayerSpec:
    """The opponent that a file names, which anyone may have written. An older file has only the name."""
    player = next(written_matches(path)).opponent or name
    if not _is_self_contained(player):
        raise InputError(
            f"{path} names its opponent as {quoted(player)}, and a saved match starts only a built-in that reads no "
            f"file. Name the opponent yourself: {command_line('play', 'PLAYER', '--resume', path)}"
        )
    return parse_opponent(player)


def _is_self_contained(player: str) -> bool:
    """Whether it is a built-in, whose given parameters can only be numbers or fixed words."""
    built_in, _, given = split_name(player)[1].lower().partition(":")
    if built_in not in BUILTIN_NAMES:
        return False
    declared = parameters_of(builtin_class(built_in))
    harmless = [name for name, each in declared.items() if Path not in each.kinds and str not in each.kinds]
    return all(key.replace("-", "_") in harmless for key, _ in split_parameters(given))


def _replayed(record: MatchRecord) -> Match | None:
    """None unless saving the result would write this very record."""
    match = Match(record.rules, seed=record.seed)
    try:
        for played in record.rounds:
            for action in moves_of(played):
                match.apply(action)
    except IllegalActionError:
        return None
    return match if to_line(record_of(match, record.names[1])) == to_line(record) else None


def record_of(match: Match, opponent: str) -> MatchRecord:
    rounds = match.rounds
    points = tuple(outcome.points for played in rounds if (outcome := played.outcome))
    return MatchRecord(
        names=(HUMAN_NAME, opponent), rules=rounds[0].rules, rounds=rounds, points=points, seed=match.seed, pair=0
    )
