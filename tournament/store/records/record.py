"""A match as it was played."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from koikoi.engine.actions import Action
from koikoi.engine.drawing import Drawable
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.text import printable


class Forfeited(NamedTuple):
    seat: int
    reason: str
    detail: str = ""


class Decision(NamedTuple):
    """What a player knew and what it did. `round` and `turn` count from 1."""

    round: int
    turn: int
    seat: int
    observation: Observation
    action: Action


@dataclass(frozen=True, kw_only=True, repr=False)
class MatchRecord(Drawable):
    """Pairs are indexed by seat. In a match that is unfinished or forfeited, the last round may not be over."""

    names: tuple[str, str]
    rules: Rules
    rounds: tuple[Round, ...]
    points: tuple[tuple[int, int], ...]
    """As recorded, for each round that is over."""
    forfeit: Forfeited | None = None
    number: int = 1
    seed: int | None = None
    pair: int | None = None
    """With `seed`, where a tournament's deals came from."""

    @property
    def finished(self) -> bool:
        """Whether it has a result: it was played to the end, or forfeited."""
        return self.forfeit is not None or bool(self.rounds and (last := self.rounds[-1].outcome) and last.ends_match)

    @property
    def score(self) -> tuple[int, int]:
        if not self.rounds:
            return self.rules.start_points, self.rules.start_points
        last = self.rounds[-1]
        return outcome.score if (outcome := last.outcome) else last.score

    @property
    def winner(self) -> int | None:
        """The winning seat; None for a draw or an unfinished match."""
        if self.forfeit:
            return 1 - self.forfeit.seat
        first, second = self.score
        return int(second > first) if self.finished and first != second else None

    def decisions(self) -> Iterator[Decision]:
        """Every decision that was made, in order."""
        for number, played in enumerate(self.rounds, 1):
            position = played.rewound()
            for action in moves_of(played):
                yield Decision(number, position.turn + 1, position.player, position.observe(), action)
                position.apply(action)

    def observation(self, round: int | None = None, turn: int = 1, step: int = 1) -> Observation:
        """What the player to move knew at a decision. `step` counts the decisions within a turn; all count from 1.

        With no arguments: the decision at which the record breaks off, as that of a forfeit does.
        """
        if round is None:
            if not self.rounds or self.rounds[-1].is_over:
                raise InputError("this match does not break off at a decision: name a round and a turn")
            return self.rounds[-1].observe()
        played = self.rounds[check_range("round", round, 1, len(self.rounds)) - 1]
        seen = [each.observation for each in dataclasses.replace(self, rounds=(played,)).decisions()]
        seen += [] if played.is_over else [played.observe()]
        if not seen:
            raise InputError(f"round {round} had no decision: a lucky deal ended it")
        check_range("turn", turn, 1, seen[-1].turn + 1)
        steps = [observation for observation in seen if observation.turn + 1 == turn]
        return steps[check_range("step", step, 1, len(steps)) - 1]

    def __str__(self) -> str:
        first, second = map(printable, self.names)
        end = "" if self.finished else ", unfinished"
        if self.forfeit:
            end = f", forfeited by {(first, second)[self.forfeit.seat]}"
        return f"Match {self.number}: {first} {self.score[0]}–{self.score[1]} {second} under {self.rules}{end}"

    __repr__ = __str__


def turns_of(played: Round) -> int:
    return sum(event.action is None for event in played.history)  # each has one draw


def moves_of(played: Round) -> list[Action]:
    """The players' actions in a round so far."""
    return [event.action for event in played.history if event.action]
