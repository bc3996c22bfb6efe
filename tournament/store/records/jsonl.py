"""Our own records: a match to a line of JSON."""

import json
import os
from functools import cache, lru_cache
from itertools import starmap, zip_longest
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from koikoi.engine.actions import Action
from koikoi.engine.cards import CARDS, Card, selector
from koikoi.engine.core import fields
from koikoi.engine.files import write_text
from koikoi.engine.public_facts import event_of
from koikoi.engine.round import Round, parts_of
from koikoi.engine.rules import Rules
from koikoi.tournament.config.lineup import MAX_MATCHES
from koikoi.tournament.store.records.rebuilding import Rebuilder
from koikoi.tournament.store.records.record import Forfeited, MatchRecord

FORMAT = "koikoi-match"
FORMAT_VERSION = 1

_Seat = Annotated[int, Meta(ge=0, le=1)]
_NAMES = [card.name for card in CARDS]
_names_of = selector(_NAMES)
_options_of = lru_cache(maxsize=16)(Rules.to_dict)


class _Forfeit(Struct):
    seat: _Seat
    reason: str
    detail: str | None = None


class _Opponent(Struct):
    player: str | None = None


class _Round(Struct):
    dealer: _Seat
    hands: tuple[str, str]
    field: str
    stock: str
    moves: list[str]
    points: tuple[int, int] | None = None


class Line(Struct, kw_only=True):
    """A match as docs/formats.md describes it."""

    version: Annotated[int, Meta(ge=1)]
    match: Annotated[int, Meta(ge=1, le=MAX_MATCHES)] | None = None
    players: tuple[str, str]
    finished: bool
    score: tuple[int, int]
    winner: int | None = None
    forfeit: _Forfeit | None = None
    seed: int | None = None
    pair: int | None = None
    rules: dict[str, Any]
    rounds: list[_Round]
    opponent: _Opponent | None = None

    def count_rounds(self) -> int:
        return sum(each.points is not None for each in self.rounds)

    def rebuild(self, number: int) -> MatchRecord:
        rebuilder = Rebuilder(_rules_of(json.dumps(self.rules)))
        for each in self.rounds:
            rebuilder.deal(each.dealer, list(map(_cards, each.hands)), _cards(each.field), _cards(each.stock))
            for move in each.moves:
                rebuilder.apply(Action(move))
            rebuilder.close_round(each.points)
        forfeit = Forfeited(self.forfeit.seat, self.forfeit.reason, self.forfeit.detail or "") if self.forfeit else None
        record = rebuilder.close_match(
            names=self.players, forfeit=forfeit, number=number, seed=self.seed, pair=self.pair
        )
        rebuilder.expect("whether the match is finished", self.finished, record.finished)
        rebuilder.expect("the score", self.score, record.score)
        rebuilder.expect("the winner's seat", self.winner, record.winner)
        return record


def to_line(record: MatchRecord, **further_keys: object) -> str:
    """A match as a line of JSON, with its line end."""
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "match": record.number,
        "players": record.names,
        "finished": record.finished,
        "score": record.score,
        "winner": record.winner,
        "forfeit": record.forfeit._asdict() if record.forfeit else None,
        "seed": record.seed,
        "pair": record.pair,
        "rules": _options_of(record.rules),
        "rounds": list(starmap(_written_round, zip_longest(record.rounds, record.points))),
    }
    # msgspec's encoder cannot keep to ASCII, which any locale takes and with which no name can steer a terminal.
    return json.dumps(document | further_keys, separators=(",", ":"), check_circular=False) + "\n"


def write_record(record: MatchRecord, path: str | os.PathLike[str], **further_keys: object) -> None:
    """Save one match as a file of its own."""
    write_text(Path(path), to_line(record, **further_keys))


def _written_round(played: Round, points: tuple[int, int] | None) -> dict[str, object]:
    """From its packed states: making cards and events only to name them would double an export's time."""
    start, order, now = parts_of(played)
    first, second = fields.hand(start)
    drawn = len(order) - fields.stock(start)[0].bit_count()
    return {
        "dealer": fields.dealer(start)[0],
        "hands": [" ".join(_names_of(first)), " ".join(_names_of(second))],
        "field": " ".join(_names_of(fields.field(start)[0])),
        "stock": " ".join([_NAMES[index] for index in order[drawn:]]),
        "moves": list(filter(None, map(_move_of, fields.log(now)))),
        "points": points,
    }


@cache
def _move_of(entry: int) -> str | None:
    """The action in an entry of a state's log; None for a draw."""
    action = event_of(entry).action
    return str(action) if action else None


@lru_cache(maxsize=16)
def _rules_of(options: str) -> Rules:
    return Rules.from_dict(json.loads(options))


def _cards(names: str) -> list[Card]:
    return [Card(name) for name in names.split()]
