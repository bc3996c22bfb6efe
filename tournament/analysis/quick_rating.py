"""A quick, unstored pairing of compiled players, as a yardstick."""

import numpy as np

from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.tournament.ratings import PairingRating, pentanomial, rate_pairing


def rate_policies(player: Policy, opponent: Policy, rules: Rules, seed: int, pairs: int) -> PairingRating:
    keys = [derive_key(seed, "sparring", index) for index in range(2)]
    scores = Table(rules, seed, [player, opponent], keys).play_pairs(0, pairs)["score"].reshape(pairs, 2, 2)
    seat_0_ahead = np.sign(scores[..., 0] - scores[..., 1])
    return rate_pairing(pentanomial((2 + seat_0_ahead[:, 0] - seat_0_ahead[:, 1]).astype(np.uint8)))
