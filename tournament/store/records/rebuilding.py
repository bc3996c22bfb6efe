"""Playing a written match through the engine, and comparing at each step."""

from collections.abc import Sequence
from typing import Any

from koikoi.engine.actions import Action
from koikoi.engine.cards import Card
from koikoi.engine.errors import InputError
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.tournament.store.records.record import MatchRecord

_DEALT_SIZES = [8, 8, 8, 24]


class MismatchError(Exception):
    """A well-formed record that the engine does not agree with."""


class Rebuilder:
    """Plays a record's moves and compares the results. `turn` counts from 1, and is None between rounds."""

    def __init__(self, rules: Rules, score: tuple[int, int] | None = None) -> None:
        self.rounds: list[Round] = []
        self.points: list[tuple[int, int]] = []
        self.turn: int | None = None
        self._rules, self._score = rules, score
        self._number: int | None = None

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    def mismatch(self, what: str) -> MismatchError:
        return MismatchError(located(what, self._number, self.turn))

    def expect(self, what: str, recorded: object, played: object) -> None:
        if recorded != played:
            raise self.mismatch(contrast(what, recorded, played))

    def deal(self, dealer: int, hands: Sequence[list[Card]], field: list[Card], stock: list[Card]) -> None:
        """Begin the next round. The stock is given top first."""
        before = self.round.outcome if self.rounds else None
        if self.rounds and not before:
            raise self.mismatch("the moves end before the round does")
        self._number, self.turn = len(self.rounds) + 1, None
        if before and before.ends_match:
            raise self.mismatch("the match is over before this round")
        self.expect("the dealer's seat", dealer, before.next_dealer if before else dealer)
        if [len(cards) for cards in (*hands, field, stock)] != _DEALT_SIZES:
            raise self.mismatch("a deal has 8 cards in each hand, 8 on the field and 24 in the stock")
        score = before.score if before else self._score
        try:
            dealt = Round.from_cards(
                hands, field, stock=stock, month=self._number, dealer=dealer, score=score, rules=self._rules
            )
        except InputError as error:
            raise self.mismatch(str(error)) from None
        self.rounds.append(dealt)

    def apply(self, action: Action) -> None:
        self.turn = self.round.turn + 1
        try:
            self.round.apply(action)
        except InputError as error:
            raise self.mismatch(str(error)) from None

    def close_round(self, points: tuple[int, int] | None) -> None:
        """Compare the round's end with `points`, which are None if the record leaves it unfinished."""
        outcome = self.round.outcome
        if points and not outcome:
            raise self.mismatch("the moves end before the round does")
        self.expect("the points", points, outcome.points if outcome else None)
        self.points += [points] if points else []

    def close_match(self, **fields: Any) -> MatchRecord:
        """The record of what has been played, with these further `fields`."""
        self._number = self.turn = None
        return MatchRecord(rules=self._rules, rounds=tuple(self.rounds), points=tuple(self.points), **fields)


def located(what: str, round: int | None = None, turn: int | None = None) -> str:
    """A difference between a record and the engine, with its place in the match."""
    place = [f"{name} {value}" for name, value in (("round", round), ("turn", turn)) if value]
    return f"{', '.join(place) or 'at the end'}: {what}"


def contrast(what: str, recorded: object, played: object) -> str:
    return f"{what}: the record has {_shown(recorded)}, the engine {_shown(played)}"


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return " to ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value) or "none"
