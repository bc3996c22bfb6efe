"""Moves and outcomes in words. A phrase leaves out its subject, so that each viewer can set names its own way."""

from collections.abc import Iterable, Mapping
from functools import cache

from koikoi.engine.cards import Card, Cards
from koikoi.engine.public_facts import Event, Outcome

_CHOICES = {
    "stop": "stops",
    "koikoi": "calls koi-koi",
    "keep": "keeps the drawn card",
    "leave": "leaves the drawn card on the field",
}


@cache
def card_words(card: Card) -> str:
    return card.name if card.title == "plain" else f"{card.name} ({card.title})"


def yaku_words(yaku: Mapping[str, int]) -> str:
    return ", ".join([f"{name} {points}" for name, points in yaku.items()])


def points_words(points: int) -> str:
    return "1 point" if points == 1 else f"{points:,} points"


def event_words(event: Event) -> str:
    """As in "plays 8a (moon) and takes 8c"."""
    if event.card is None:
        return _CHOICES[str(event.action)]
    if event.action and event.action.kind == "pick":
        return f"picks {card_words(event.card)}"
    moved = f"{'plays' if event.action else 'draws'} {card_words(event.card)}"
    taken = Cards.from_bits(event.captured.bits & ~(1 << event.card.index))
    return f"{moved} and takes {_listed(map(card_words, taken))}" if taken else moved


def outcome_words(outcome: Outcome) -> str:
    """A phrase whose subject is the round's winner, or a whole sentence if there is none."""
    if outcome.winner is not None:
        yaku, points = outcome.yaku[outcome.winner], outcome.points[outcome.winner]
        if not yaku:
            return f"wins {points_words(points)} on a lucky field"
        how = " on a lucky hand" if outcome.ending == "lucky" else ""
        total = sum(yaku.values())
        raised = f", raised from {total}" if points != total else ""
        return f"wins {points_words(points)}{how}{raised}: {yaku_words(yaku)}"
    if outcome.ending == "lucky":
        return "Both hands are lucky, and both score"
    paid = max(outcome.points)
    return "The round is exhausted: " + (f"the dealer gets {points_words(paid)}" if paid else "nobody scores")


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
