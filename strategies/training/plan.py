"""What a training is to do."""

from dataclasses import dataclass
from typing import Any

from koikoi.engine.errors import InputError, check_range
from koikoi.engine.rules import Rules

MAX_RULE_SETS = 256
_LEAST_ROUNDS, _MOST_ROUNDS, _HIGHEST_RATE = 5_000, 10**11, 0.01


@dataclass(frozen=True)
class Plan:
    """Matches are played under each of `rule_sets` in turn."""

    rule_sets: tuple[Rules, ...]
    rounds: int
    seed: int
    rate: float
    against: dict[str, Any] | None = None
    """The opponent, as a run records a player; None for self-play."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rounds", check_range("rounds", self.rounds, _LEAST_ROUNDS, _MOST_ROUNDS))
        check_range("the number of rule sets", len(self.rule_sets), 1, MAX_RULE_SETS)
        if not 0 < self.rate <= _HIGHEST_RATE:
            raise InputError(f"rate must be above 0 and at most {_HIGHEST_RATE}, not {self.rate}")
        object.__setattr__(self, "rate", float(self.rate))  # JSON takes none of numpy's numbers

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"rule_sets": [rules.to_dict() for rules in self.rule_sets]}

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Plan":
        rule_sets = tuple(map(Rules.from_dict, stored["rule_sets"]))
        return Plan(rule_sets, stored["rounds"], stored["seed"], stored["rate"], stored.get("against"))
