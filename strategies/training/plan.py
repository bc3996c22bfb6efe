"""What a training is to do, and made-up rule sets for weights that serve any house rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from koikoi.engine.errors import InputError, check_range
from koikoi.engine.rules import Rules

MAX_RULE_SETS = 256
_LEAST_ROUNDS, _MOST_ROUNDS, _HIGHEST_RATE = 5_000, 10**11, 0.01

_CHANGES: tuple[dict[str, Any], ...] = (
    {"blind_match": True},
    {"forced_match": True},
    {"koikoi_limit": 0},
    {"koikoi_limit": 2},
    {"koikoi_limit": "unlimited"},
    {"koikoi_limit": "unlimited", "koikoi_bonus": True},
    {"koikoi_limit": "unlimited", "call_multiplier": "own"},
    {"koikoi_limit": "unlimited", "call_multiplier": "both", "double_after_koikoi": False},
    {"call_multiplier": "opponent", "double_after_koikoi": False},
    {"koikoi_shared": True},
    {"double_from": 7},
    {"double_from": 0},
    {"double_after_koikoi": False},
    {"oya_ken": 1},
    {"oya_ken": 6},
    {"next_dealer": "loser"},
    {"next_dealer": "alternate"},
    {"sake_cup": "animal"},
    {"sake_cup": "either"},
    {"stack_counts": False},
    {"stack_ribbon_sets": True},
    {"set_extras": False},
    {"yaku": {"hanami-zake": 0, "tsukimi-zake": 0}},
    {"yaku": {"hanami-zake": 3, "tsukimi-zake": 3}},
    {"yaku": {"hanami-zake": {"void_with": "11a 11d"}, "tsukimi-zake": {"void_with": "12a 12b 12c 12d"}}},
    {"yaku": {"hanami-zake": {"needs_other_yaku": True}, "tsukimi-zake": {"needs_other_yaku": True}}},
    {"yaku": {"tsukifuda": 0}},
    {"yaku": {"tsukifuda": {"any_month": True}}},
    {"yaku": {"gotori": {"cards": "2a 4a 8b", "points": 5}}},
    {"yaku": {"kusa-tan": {"cards": "4b 5b 7b", "points": 5}}},
)
_CHANCE_OF_EACH = 0.1
_CHANCE_OF_OTHER_POINTS, _FACTORS = 0.15, (0, 0.5, 0.7, 1.4, 2, 3, 4)
_SCALES = (1,) * 10 + (2, 3, 10)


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


def random_variants(count: int, seed: int) -> list[Rules]:
    """`classic` with about three house rules each, other points for two yaku or so, and at times a larger scale."""
    rng, variants = np.random.default_rng(seed), []
    for _ in range(count):
        rules = Rules()
        for change in _CHANGES:
            rules = rules.replace(**change) if rng.random() < _CHANCE_OF_EACH else rules
        scale, points = int(rng.choice(_SCALES)), {}
        for yaku in rules.definitions:
            factor = rng.choice(_FACTORS) if rng.random() < _CHANCE_OF_OTHER_POINTS else 1
            points[yaku.name] = round(yaku.points * factor * scale)
        variants.append(
            rules.replace(yaku=points, double_from=rules.double_from * scale, oya_ken=rules.oya_ken * scale)
        )
    return variants
