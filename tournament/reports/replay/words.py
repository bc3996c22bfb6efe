"""Moves and outcomes in words. A phrase leaves out its subject, so that each viewer can set names its own way."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from koikoi.engine.cards import Card, cards_of
from koikoi.engine.public_facts import Event
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.text import printable
from koikoi.engine.yaku import listed_yaku, payout_steps

_CHOICES = {
    "stop": "stop{s}",
    "koikoi": "call{s} koi-koi",
    "keep": "keep{s} the drawn card",
    "leave": "leave{s} the drawn card on the field",
}


@cache
def card_words(card: Card) -> str:
    return card.name if card.title == "plain" else f"{card.name} ({card.title})"


def points_words(points: int) -> str:
    return "1 point" if points == 1 else f"{points:,} points"


def event_words(event: Event, named: Callable[[Card], str] = card_words, s: str = "s") -> str:
    """An event in words, as in "plays 8a (moon) and takes 8c". With no `s`, it can follow "You"."""
    if event.card is None:
        return _CHOICES[str(event.action)].format(s=s)
    verb, taken = (
        event.action.kind if event.action else "draw",
        cards_of(event.captured.bits & ~(1 << event.card.index)),
    )
    takes = f" and take{s} {listed(map(named, taken))}" if taken and verb != "pick" else ""
    return f"{verb}{s} {named(event.card)}{takes}"


def payout_words(yaku: Mapping[str, int], calls: int, opponent_calls: int, multiplier: int, rules: Rules) -> str:
    """What a stop pays, step by step: "sanko 5, tane 3 make 8; doubled for reaching 8 is 16"."""
    steps = payout_steps(total := sum(yaku.values()), calls, opponent_calls, multiplier, rules)
    summed = listed_yaku(yaku) + (f" make {total}" if steps and len(yaku) > 1 else "")
    return "; ".join([summed, *(f"{reason} is {points:,}" for reason, points in steps)])


def outcome_words(played: Round) -> str:
    """How a round ended: a phrase whose subject is its winner, or a whole sentence if there is none."""
    outcome = played.outcome
    assert outcome
    if (seat := outcome.winner) is not None:
        yaku, wins = outcome.yaku[seat], f"wins {points_words(outcome.points[seat])}"
        if outcome.ending == "lucky":
            return f"{wins} on a lucky hand: {listed_yaku(yaku)}" if yaku else f"{wins} on a lucky field"
        calls = played.calls
        return f"{wins}: {payout_words(yaku, calls[seat], calls[1 - seat], played.multiplier, played.rules)}"
    if outcome.ending == "lucky":
        return "Both hands are lucky, and both score"
    paid = max(outcome.points)
    return "The cards have run out: " + (f"the dealer gets {points_words(paid)}" if paid else "nobody scores")


def value_words(value: float | None) -> str:
    return "none" if value is None else f"{value:z,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:z.4g}"


def note_lines(text: str, values: Mapping[str, float | None]) -> list[str]:
    """A bot's note as lines that are safe to show: its text, and then its values."""
    figures = ", ".join(f"{key}: {value_words(value)}" for key, value in values.items())
    return [printable(line) for line in (*text.expandtabs(4).splitlines(), figures) if line]


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
