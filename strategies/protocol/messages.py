"""What the messages of the bot protocol hold. docs/protocol.md lists the keys."""

import json
import struct
import threading
from binascii import b2a_base64
from functools import lru_cache

import numpy as np

from koikoi.engine.cards import CARDS
from koikoi.engine.core import fields
from koikoi.engine.core.entries import packed_options
from koikoi.engine.decisions import Batch, packed_views
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.records import Array, new
from koikoi.engine.observation import Clock, Observation, clock_of, packed_view
from koikoi.engine.rules import Rules
from koikoi.engine.version import VERSION
from koikoi.engine.yaku import goals_of
from koikoi.strategies.protocol.observation_writer import Writer, table_of, write_observation

PACKING = f"koikoi {VERSION}"
"""Names the layout of packed views, which any release may change."""
FRAME = struct.Struct(f"<xq{fields.SIZE}s")
"""A packed `act` under an unchanged clock: a zero byte, which begins no line, the game's signal and the view."""

_to_json = json.JSONEncoder(separators=(",", ":")).encode


class _Buffer(threading.local):
    """Where each thread's observations are written. To hand a new array to Python takes as long as to fill it."""

    def __init__(self) -> None:
        writer = new(Writer)
        self.address, self.memory = location(writer), memoryview(writer.text)


_buffer = _Buffer()


def members(**values: object) -> bytes:
    """A JSON object without its braces."""
    return _to_json(values)[1:-1].encode()


@lru_cache(maxsize=16)
def rules_json(rules: Rules) -> bytes:
    return members(rules=rules.to_dict())


def deck() -> dict[str, dict[str, object]]:
    facts = ("month", "kind", "title", "flower")
    return {card.name: {fact: getattr(card, fact) for fact in facts} for card in CARDS}


def observation_json(obs: Observation, brief: bool = False) -> bytes:
    """Everything but the rules, which are sent once for each match. A `brief` one has no progress or history."""
    outcome = b"{%b}" % members(**vars(ended)) if (ended := obs.outcome) else b"null"
    text = _write(packed_view(obs), obs.seat, bool(obs.legal_actions), obs.rules, brief)
    return b'%b,%b,"outcome":%b}' % (text, _clock_json(clock_of(obs)), outcome)


def act_line(view: bytes, seat: int, rules: Rules, clock: Clock, brief: bool) -> bytes:
    """A whole message `act`, with no `Observation` made on the way."""
    text = _write(view, seat, True, rules, brief)
    return b'{"type":"act","observation":%b,%b,"outcome":null}}\n' % (text, _clock_json(clock))


def _write(view: bytes, seat: int, is_to_move: bool, rules: Rules, brief: bool) -> bytes:
    options, names, goals = _tables(fields.month(view)[0], rules)
    length = write_observation(_buffer.address, view, seat, is_to_move, options, names, goals, brief)
    return _buffer.memory[:length].tobytes()


def packed_json(obs: Observation) -> bytes:
    """The members that stand for an observation, for `koikoi serve`."""
    view = b2a_base64(packed_view(obs), newline=False)
    return b'"view":"%b","seat":%d,%b' % (view, obs.seat, _clock_json(clock_of(obs)))


def packed_batch(batch: Batch) -> bytes:
    """The same for a batch."""
    views, random = (b2a_base64(each, newline=False) for each in (packed_views(batch), batch.random.tobytes()))
    clock = _clock_json(Clock(batch.time_limit, batch.time_bank))
    return b'"view":"%b","random":"%b",%b,%b' % (views, random, clock, rules_json(batch.rules))


@lru_cache(maxsize=256)
def _tables(month: int, rules: Rules) -> tuple[bytes, Array, Array]:
    """The packed rules, every yaku's name, and for each that has a progress, its place among them and its `Goal`."""
    names = list(rules.yaku)
    goals = [(names.index(name), *goal) for name, goal in goals_of(month, rules).items()]
    return packed_options(rules), table_of(names), np.array(goals, np.int64).reshape(-1, 5)


@lru_cache(maxsize=16)
def _clock_json(clock: Clock) -> bytes:
    return members(**clock._asdict())
