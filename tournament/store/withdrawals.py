"""Players that play no more, and how many of their pairs count."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from koikoi.tournament.config.run_config import RunConfig


@dataclass(frozen=True)
class Withdrawal:
    """A player, by its place in the configuration, that plays no more."""

    player: int
    reason: str
    kept: Mapping[int, int]
    """By pairing, how many of its first pairs count; 0 if not named."""


def kept_pairs(config: RunConfig, withdrawals: Mapping[int, Withdrawal], pairing: int) -> int:
    """How many of a pairing's first pairs the withdrawals of its players leave."""
    if not withdrawals:  # a run asks this a dozen times for each pairing
        return config.pairs
    own = filter(None, map(withdrawals.get, config.pairings[pairing]))
    return min([config.pairs, *(each.kept.get(pairing, 0) for each in own)])


def encode_withdrawals(withdrawals: Mapping[int, Withdrawal]) -> str:
    return json.dumps([(key, each.reason, sorted(each.kept.items())) for key, each in sorted(withdrawals.items())])


def decode_withdrawals(text: str, config: RunConfig) -> dict[int, Withdrawal]:
    withdrawals = {player: Withdrawal(player, reason, dict(kept)) for player, reason, kept in json.loads(text)}
    for player, each in withdrawals.items():
        whole = all(type(number) is int and number >= 0 for number in (player, *each.kept, *each.kept.values()))
        if not (whole and player < len(config.players) and isinstance(each.reason, str)):
            raise ValueError("a withdrawal is malformed")
    return withdrawals
