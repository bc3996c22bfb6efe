"""An observation as JSON, for bots in other languages. docs/protocol.md lists the keys."""

import dataclasses
from typing import Any

from koikoi.engine.cards import CARDS, Cards
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event
from koikoi.engine.yaku import Progress

_PLAIN = (
    "seat",
    "dealer",
    "is_dealer",
    "month",
    "turn",
    "phase",
    "multiplier",
    "time_limit",
    "opponent_hand_size",
    "stock_size",
    "calls",
    "opponent_calls",
    "score",
    "opponent_score",
    "yaku",
    "opponent_yaku",
    "stop_points",
)
_CARD_SETS = ("hand", "field", "pile", "opponent_pile", "opponent_shown", "unseen")


def deck_json() -> dict[str, Any]:
    return {
        card.name: {"month": card.month, "kind": card.kind, "title": card.title, "flower": card.flower}
        for card in CARDS
    }


def observation_json(obs: Observation) -> dict[str, Any]:
    """Everything but the rules, which are sent once for each match."""
    return {
        "legal_actions": [str(action) for action in obs.legal_actions],
        "captures": {str(action): _names(obs.captures(action)) for action in obs.legal_actions},
        **{name: getattr(obs, name) for name in _PLAIN},
        **{name: _names(getattr(obs, name)) for name in _CARD_SETS},
        "pending": obs.pending and obs.pending.name,
        "progress": _progress(obs.progress),
        "opponent_progress": _progress(obs.opponent_progress),
        "history": [_event(event) for event in obs.history],
        "outcome": obs.outcome and dataclasses.asdict(obs.outcome),
    }


def _names(cards: Cards) -> list[str]:
    return [card.name for card in cards]


def _progress(progress: dict[str, Progress]) -> dict[str, Any]:
    return {
        name: {"missing": each.missing, "wanted": _names(each.wanted), "possible": each.possible}
        for name, each in progress.items()
    }


def _event(event: Event) -> dict[str, Any]:
    return {
        "seat": event.seat,
        "action": event.action and str(event.action),
        "card": event.card and event.card.name,
        "captured": _names(event.captured),
    }
