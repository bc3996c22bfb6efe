"""The record of a match in progress, from which it can be taken up again."""

import time
from contextlib import chdir, nullcontext
from itertools import count, islice
from pathlib import Path

from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.match import Match
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.store.records import MatchRecord, moves_of, open_source, to_line, write_record
from koikoi.tournament.store.records.fields import Fields
from koikoi.tournament.store.records.files import written_matches

HUMAN_NAME = "human"


def claim(path: Path | None) -> Path:
    """Create the file for a new match: `path`, or a fresh one under results/. No file is ever overwritten."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for attempt in count(1):
        chosen = path or Path("results", f"play-{stamp}{f'-{attempt}' if attempt > 1 else ''}.jsonl")
        try:
            chosen.parent.mkdir(parents=True, exist_ok=True)
            chosen.touch(exist_ok=False)
        except OSError as error:
            if not (isinstance(error, FileExistsError) and chosen.exists()):
                raise InputError(f"cannot create {chosen}: {error.strerror}. Name another file with --out") from None
            if path:
                raise InputError(f"{path} exists: name another file, or go on with its match by --resume") from None
        else:
            break
    return chosen


def save(match: Match, opponent: PlayerSpec, path: Path) -> None:
    entered = {"player": opponent.argument, "directory": opponent.directory}
    write_record(_record(match, opponent.name), path, opponent=entered)


def parse_opponent(player: str) -> PlayerSpec:
    return parse_players([player], taken=[HUMAN_NAME])[0]


def reopen(path: Path, player: str | None) -> tuple[Match, PlayerSpec]:
    """The match that `save` left in a file, and its opponent: `player`, or else the one that the file names."""
    with open_source(path) as source:
        records = list(islice(source, 2))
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
    """An older file has only the name, which is enough for a built-in."""
    try:
        entered = Fields("opponent", next(written_matches(path)).document.optional("opponent", dict) or {})
        directory = Path(entered.optional("directory", str) or ".")
        with chdir(directory) if directory.is_dir() else nullcontext():
            return parse_opponent(entered.optional("player", str) or name)
    except InputError as error:
        raise InputError(f"cannot find {name}, the opponent in {path}, so name that PLAYER: {error}") from None


def _replayed(record: MatchRecord) -> Match | None:
    """None unless saving the result would write this very record."""
    match = Match(record.rules, seed=record.seed)
    try:
        for played in record.rounds:
            for action in moves_of(played):
                match.apply(action)
    except IllegalActionError:
        return None
    return match if to_line(_record(match, record.names[1])) == to_line(record) else None


def _record(match: Match, opponent: str) -> MatchRecord:
    rounds = match.rounds
    points = tuple(outcome.points for played in rounds if (outcome := played.outcome))
    return MatchRecord(
        names=(HUMAN_NAME, opponent), rules=rounds[0].rules, rounds=rounds, points=points, seed=match.seed, pair=0
    )
