"""The luck of stored pairs, from their moves."""

from pathlib import Path

import numpy as np

from koikoi.engine.machine.records import Array
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import Seed
from koikoi.engine.table import Replayer
from koikoi.tournament.ratings.luck import LUCK_TERMS, PairLuck

LUCK_TYPE = "<f4"


def pair_luck(rules: Rules, seed: Seed, first_pair: int, results: Array, weights: Path | None = None) -> PairLuck:
    """For whole pairs. A forfeited match has the luck of as much as was played."""
    from koikoi.strategies.network.luck_meter import LuckMeter  # most runs need no network

    meter, replayer = LuckMeter(rules, weights), Replayer(rules, seed)
    luck = np.zeros((len(results) // 2, LUCK_TERMS))
    for index, result in enumerate(results):
        pair, side = divmod(index, 2)
        rounds = meter.measure(replayer.states(first_pair + pair, result, side))
        for_seat_0 = rounds["by_seat"][:, 0] - rounds["by_seat"][:, 1]
        luck[pair] += (1 - 2 * side) * for_seat_0.sum(), (for_seat_0 * rounds["advantage"]).sum()
    return (luck / 2).astype(LUCK_TYPE)


def decode_luck(data: bytes) -> PairLuck:
    return np.frombuffer(data, LUCK_TYPE).reshape(-1, LUCK_TERMS)
