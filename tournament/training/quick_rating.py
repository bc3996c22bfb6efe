"""A quick, unstored pairing of compiled players, as a yardstick."""

import numpy as np

from koikoi.engine.errors import IllegalActionError
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.tournament.ratings import PairingRating, pentanomial, rate_pairing

_PAIRS_AT_ONCE = 10  # compiled code does not hear an interrupt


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
