"""Our own records: a match to a line of JSON."""

import json
import os
from functools import cache, lru_cache
from itertools import starmap, zip_longest
from pathlib import Path

from koikoi.engine.actions import Action
from koikoi.engine.cards import CARDS, Card, selector
from koikoi.engine.core import fields
from koikoi.engine.files import write_text
from koikoi.engine.public_facts import event_of
from koikoi.engine.round import Round, parts_of
from koikoi.engine.rules import Rules
from koikoi.tournament.store.records.fields import Fields
from koikoi.tournament.store.records.rebuilding import Rebuilder
from koikoi.tournament.store.records.record import Forfeited, MatchRecord

FORMAT = "koikoi-match"
FORMAT_VERSION = 1

_NAMES = [card.name for card in CARDS]
_names_of = selector(_NAMES)
_options_of = lru_cache(maxsize=16)(Rules.to_dict)


def to_line(record: MatchRecord, **further_keys: object) -> str:
    """With its line end."""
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


def count_rounds(document: Fields) -> int:
    return sum(each.get("points") is not None for each in document.each("rounds", dict))


def read_names(document: Fields) -> tuple[str, str]:
    return document.pair("players", str)


def read(document: Fields, number: int) -> MatchRecord:
    rules = _rules_of(json.dumps(document.get("rules", dict)))
    rebuilder = Rebuilder(rules)
    for each in document.each("rounds", dict):
        _rebuild_round(rebuilder, Fields("rounds", each))
    rebuilder.close_match()
    record = MatchRecord(
        names=read_names(document),
        rules=rules,
        rounds=tuple(rebuilder.rounds),
        points=tuple(rebuilder.points),
        forfeit=_forfeit(document.part("forfeit")) if document.optional("forfeit", dict) else None,
        number=number,
        seed=document.optional("seed", int),
        pair=document.optional("pair", int),
    )
    rebuilder.expect("whether the match is finished", document.get("finished", bool), record.finished)
    rebuilder.expect("the score", document.pair("score", int), record.score)
    rebuilder.expect("the winner's seat", document.optional("winner", int), record.winner)
    return record


@lru_cache(maxsize=16)
def _rules_of(options: str) -> Rules:
    return Rules.from_dict(json.loads(options))


def _forfeit(written: Fields) -> Forfeited:
    return Forfeited(written.seat("seat"), written.get("reason", str), written.optional("detail", str) or "")


def _rebuild_round(rebuilder: Rebuilder, written: Fields) -> None:
    hands = [_cards(hand) for hand in written.pair("hands", str)]
    rebuilder.deal(written.seat("dealer"), hands, _cards(written.get("field", str)), _cards(written.get("stock", str)))
    for move in written.each("moves", str):
        rebuilder.apply(Action(move))
    rebuilder.close_round(written.pair("points", int) if written.optional("points", list) else None)


def _cards(names: str) -> list[Card]:
    return [Card(name) for name in names.split()]
