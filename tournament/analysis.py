"""What `champion` makes of each decision of a match, from what the deciding player could see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.strategies.champion import Champion
from koikoi.tournament.records import MatchRecord
from koikoi.tournament.replay.annotations import Annotation
from koikoi.tournament.replay.story import LEAST_MISTAKE, MOST_MISTAKES


@dataclass(frozen=True)
class Verdict(Annotation):
    turn: int
    """From 1."""
    seat: int
    action: Action

    @property
    def best(self) -> Action:
        """The action that was taken, unless another is better."""
        return max([self.action, *self.chances], key=self.chances.__getitem__)

    @property
    def loss(self) -> float:
        return self.chances[self.best] - self.chances[self.action]

    def to_json(self) -> dict[str, Any]:
        return {
            "round": self.round + 1,
            "turn": self.turn,
            "seat": self.seat,
            "action": str(self.action),
            "best": str(self.best),
            "loss": round(self.loss, 4),
            "chances": {str(action): round(chance, 4) for action, chance in self.chances.items()},
        }


def analyse(record: MatchRecord, judge: Champion) -> Iterator[Verdict]:
    for decision in record.decisions():
        event = len(decision.observation.history)
        judge.rng = np.random.default_rng([decision.round, event])  # the same position always gets the same verdict
        chances = judge.winning_chances(decision.observation)
        yield Verdict(decision.round - 1, event, chances, decision.turn, decision.seat, decision.action)


def costliest(verdicts: Sequence[Verdict]) -> list[Verdict]:
    mistakes = [verdict for verdict in verdicts if verdict.loss >= LEAST_MISTAKE]
    return sorted(mistakes, key=lambda verdict: -verdict.loss)[:MOST_MISTAKES]
