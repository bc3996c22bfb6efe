"""When a player has failed too often to play on.

Forfeits are judged in the order of (pair, pairing, side), whatever the order in which they arrive, so a player is
withdrawn at the same match for any workers and after any resume. Later pairs may be stored; they do not count.
"""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.failures import TIMEOUT
from koikoi.tournament.store import Forfeit, Withdrawal, kept_pairs

FORFEITS_ALLOWED = 10
MATCHES_PER_FORFEIT = 20
MATCHES_PER_TIMEOUT = 1000  # a timeout costs the run as much as many matches


class _Fault(NamedTuple):
    pair: int
    pairing: int
    side: int
    player: int
    reason: str


@dataclass
class _Tally:
    """The judgement of all the faults up to some point."""

    config: RunConfig
    withdrawals: dict[int, Withdrawal]
    forfeits: Counter[int] = field(default_factory=Counter)
    timeouts: Counter[int] = field(default_factory=Counter)

    def copy(self) -> "_Tally":
        return _Tally(self.config, self.withdrawals.copy(), self.forfeits.copy(), self.timeouts.copy())

    def limit(self, pairing: int) -> int:
        return kept_pairs(self.config, self.withdrawals, pairing)

    def count(self, fault: _Fault) -> None:
        player, pairings = fault.player, self.config.pairings_by_player[fault.player]
        if player in self.withdrawals or fault.pair >= self.limit(fault.pairing):
            return
        self.forfeits[player] += 1
        self.timeouts[player] += fault.reason == TIMEOUT
        matches = 2 * fault.pair * len(pairings)
        if (
            self.forfeits[player] >= FORFEITS_ALLOWED + matches // MATCHES_PER_FORFEIT
            or self.timeouts[player] >= FORFEITS_ALLOWED + matches // MATCHES_PER_TIMEOUT
        ):
            # Each of its pairings keeps this pair, so that every opponent has met it on the same deals.
            kept = dict.fromkeys(pairings, fault.pair + 1)
            reason = f"too many forfeits by deal {fault.pair + 1:,} (the last: {fault.reason})"
            self.withdrawals[player] = Withdrawal(player, reason, kept)


class WithdrawalPolicy:
    """Takes forfeits as they arrive, and says how far each pairing is to be played."""

    def __init__(self, config: RunConfig, withdrawals: Mapping[int, Withdrawal]) -> None:
        self._config = config
        self._settled = self._expected = _Tally(config, dict(withdrawals))
        self._unsettled: list[_Fault] = []

    def add(self, pairing: int, forfeits: Iterable[Forfeit]) -> None:
        players = self._config.pairings[pairing]
        for each in forfeits:
            insort(self._unsettled, _Fault(each.pair, pairing, each.side, players[each.player], each.reason))

    def review(self) -> None:
        """Bring `limit` up to date with what has been added."""
        self._expected = self._settled.copy()
        for fault in self._unsettled:
            self._expected.count(fault)

    def limit(self, pairing: int) -> int:
        """The pairs to play, as far as is known. A forfeit that has yet to arrive can move it either way."""
        return self._expected.limit(pairing)

    @property
    def has_unsettled(self) -> bool:
        return bool(self._unsettled)

    def settle(self, pairs: int) -> Mapping[int, Withdrawal]:
        """The withdrawals that are final, given that all pairings have reached `pairs` pairs or their limit."""
        for fault in self._unsettled:
            if fault.pair < pairs:
                self._settled.count(fault)
        self._unsettled = [fault for fault in self._unsettled if fault.pair >= pairs]
        return self._settled.withdrawals
