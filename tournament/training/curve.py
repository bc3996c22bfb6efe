"""The learning curve, from quick pairings of compiled players that are not stored."""

import csv
from pathlib import Path

import numpy as np

from koikoi.engine.errors import IllegalActionError
from koikoi.engine.files import replacing
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.strategies.learned import network_policy
from koikoi.strategies.network.model import load_model
from koikoi.strategies.training.trainer import Training
from koikoi.tournament.ratings import PairingRating, pentanomial, rate_pairing

_PAIRS_AT_ONCE = 10  # compiled code does not hear an interrupt
_LEAST_PAIRS, _MOST_PAIRS, _ROUNDS_PER_PAIR = 100, 1_000, 5_000
_LAST_POINT_FACTOR = 25  # times as many pairs


def rate_policies(player: Policy, opponent: Policy, rules: Rules, seed: int, pairs: int) -> PairingRating:
    keys = [derive_key(seed, "sparring", index) for index in range(2)]
    table, batches = Table(rules, seed, [player, opponent], keys), []
    for first in range(0, pairs, _PAIRS_AT_ONCE):
        batches.append(table.play_pairs(first, size := min(_PAIRS_AT_ONCE, pairs - first))["score"])
        if len(batches[-1]) < 2 * size:
            raise IllegalActionError("a player chose an illegal action; `koikoi check` will show how")
    scores = np.concatenate(batches).reshape(pairs, 2, 2)
    seat_0_ahead = np.sign(scores[..., 0] - scores[..., 1])
    return rate_pairing(pentanomial((2 + seat_0_ahead[:, 0] - seat_0_ahead[:, 1]).astype(np.uint8)))


def add_point(training: Training, weights: Path, curve: Path, yardstick: Policy, *, is_last: bool) -> None:
    """Save the weights, and measure them for the curve. Nothing is learnt from these matches."""
    plan, rules = training.plan, training.plan.rule_sets[0]
    training.save_weights(weights, compressed=is_last)
    # The last point measures the file, as it will play. Loading that takes too long for the others.
    player = network_policy(load_model(weights, rules) if is_last else training.model())
    pairs = min(plan.rounds / _ROUNDS_PER_PAIR, _MOST_PAIRS) * (_LAST_POINT_FACTOR if is_last else 1)
    rating = rate_policies(player, yardstick, rules, derive_key(plan.seed, "curve"), max(int(pairs), _LEAST_PAIRS))
    figures = {name: round(getattr(rating, name), 1) for name in ("elo", "elo_low", "elo_high")}
    training.curve.append({"rounds": training.rounds, **figures})
    with replacing(curve) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, training.curve[0])
        writer.writeheader()
        writer.writerows(training.curve)
