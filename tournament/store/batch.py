"""What a job returns: consecutive pairs of one pairing, packed for the store."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from koikoi.engine.machine.records import Array
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import Seed
from koikoi.engine.table import Replayer
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.ratings.control_variates import LUCK_TERMS, PairLuck
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.store import encoding
from koikoi.tournament.store.styles import as_rows, clocks_of, replayed_styles

LUCK_TYPE = "<f4"


@dataclass(frozen=True, order=True)
class Forfeit:
    """A match that `player` (0 for the pairing's first, 1 for its second) lost by failing."""

    pair: int
    side: int
    player: int
    reason: str
    """One short line. Reports count the forfeits that share it."""
    detail: str = ""
    """A traceback, or the like."""
    command: str = ""
    """Reproduces the match."""

    @property
    def seat(self) -> int:
        return self.player ^ self.side


@dataclass(frozen=True, eq=False)
class MatchBatch:
    """Make one with `MatchBatch.pack`, in the worker: the store then has only to write it."""

    pairing: int
    first_pair: int
    pairs: int
    leads: bytes
    play: bytes
    checksums: tuple[int, int]
    styles: Ints
    forfeits: tuple[Forfeit, ...]
    luck: bytes = b""
    """Each pair's, if it has been measured."""

    @staticmethod
    def pack(
        rules: Rules,
        seed: Seed,
        pairing: int,
        first_pair: int,
        results: Array,
        styles: Array,
        forfeits: Iterable[Forfeit] = (),
    ) -> "MatchBatch":
        """Pack `results`: side 0 then side 1 of each pair. A forfeited match's is what was played of it, or zeros.

        `styles` are the first player's and the second's. If there are forfeits, only their timings are used: the
        rest is counted again from the other matches, so that a forfeit stays out of the statistics.
        """
        if len(results) % 2 or not len(results):
            raise ValueError(f"a batch holds whole pairs, not {len(results)} matches")
        forfeits, leads, rows = tuple(sorted(forfeits)), encoding.leads_of(results), as_rows(styles)
        for forfeit in forfeits:
            leads[forfeit.pair - first_pair, forfeit.side] = (2 * forfeit.player - 1) * encoding.FORFEIT_LEAD
        if forfeits:
            skipped = {2 * (forfeit.pair - first_pair) + forfeit.side for forfeit in forfeits}
            rows = clocks_of(rows) + replayed_styles(rules, seed, first_pair, results, skipped)
        lead_bytes, play = leads.tobytes(), encoding.encode_play(results)
        checksums = encoding.checksum(pairing, first_pair, lead_bytes), encoding.checksum(pairing, first_pair, play)
        return MatchBatch(pairing, first_pair, len(leads), lead_bytes, play, checksums, rows, forfeits)

    def with_luck(self, rules: Rules, seed: Seed) -> "MatchBatch":
        results = encoding.decode_play(self.play, 2 * self.pairs)
        return replace(self, luck=pair_luck(rules, seed, self.first_pair, results).tobytes())

    @property
    def span(self) -> Span:
        return Span(self.pairing, self.first_pair, self.pairs)


def pair_luck(rules: Rules, seed: Seed, first_pair: int, results: Array, weights: Path | None = None) -> PairLuck:
    """The luck of whole pairs, from their moves. A forfeited match has that of as much as was played."""
    from koikoi.strategies.network.luck_meter import LuckMeter  # most runs need no network

    meter, replayer = LuckMeter(rules, weights), Replayer(rules, seed)
    luck = np.zeros((len(results) // 2, LUCK_TERMS))
    for index, result in enumerate(results):
        pair, side = divmod(index, 2)
        rounds = meter.measure(replayer.states(first_pair + pair, result, side))
        for_seat_0 = rounds["by_seat"][:, 0] - rounds["by_seat"][:, 1]
        luck[pair] += (1 - 2 * side) * for_seat_0.sum(), (for_seat_0 * rounds["advantage"]).sum()
    return (luck / 2).astype(LUCK_TYPE)
