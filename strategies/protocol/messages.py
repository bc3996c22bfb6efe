"""An observation as JSON, for bots in other languages. docs/protocol.md lists the keys."""

from functools import lru_cache

import numpy as np

from koikoi.engine.actions import bits_of
from koikoi.engine.cards import CARDS
from koikoi.engine.core.entries import packed_options
from koikoi.engine.machine.records import Array
from koikoi.engine.observation import Observation, packed_view
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import goals_of
from koikoi.strategies.protocol.json_writer import table_of, to_json
from koikoi.strategies.protocol.observation_writer import write_observation


def deck_json() -> str:
    facts = ("month", "kind", "title", "flower")
    return to_json({card.name: {fact: getattr(card, fact) for fact in facts} for card in CARDS})


def observation_json(obs: Observation, *, brief: bool = False) -> str:
    """Everything but the rules, which are sent once for each match. A `brief` one has no progress or history."""
    names, goals = _yaku_tables(obs.month, obs.rules)
    legal, limit, outcome = bits_of(obs.legal_actions), _limit_json(obs.time_limit), obs.outcome
    text = write_observation(packed_view(obs), obs.seat, legal, packed_options(obs.rules), limit, names, goals, brief)
    return f'{str(text, "ascii")},"outcome":{to_json(vars(outcome)) if outcome else "null"}}}'


@lru_cache(maxsize=256)
def _yaku_tables(month: int, rules: Rules) -> tuple[Array, Array]:
    """Every yaku's name; and for each that has a progress, its place among them and its `Goal`."""
    names = list(rules.yaku)
    goals = [(names.index(name), *goal) for name, goal in goals_of(month, rules).items()]
    return table_of(names), np.array(goals, np.int64).reshape(-1, 5)


@lru_cache(maxsize=16, typed=True)
def _limit_json(seconds: float | None) -> bytes:
    return to_json(seconds).encode()
