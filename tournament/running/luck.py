"""Luck during a run: what `auto` chooses, by how long the pairs take."""

import math
import statistics
from collections.abc import Iterable

from koikoi.engine.core.packing import Result
from koikoi.engine.machine.records import new_array
from koikoi.engine.rules import Rules
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.jobs import TimedBatch
from koikoi.tournament.store.luck import pair_luck

LUCK_PAIR_SECONDS = 0.006  # about what measuring takes
# A pair that takes this many times as long is slow. In a duel, luck then saves time if it cuts the variance by a
# fifth. A tournament ends no sooner for it, so there it must cost less.
_SLOW_IN_A_DUEL, _SLOW_IN_A_TOURNAMENT = 4, 8
_LEAST_RUN_SECONDS = 1.0  # loading the network takes about that
_PAIRS_TO_BE_SURE = 8


def prepare_luck(rules: Rules) -> None:
    """Compile once, here, what every worker would wait for."""
    pair_luck(rules, 0, 0, new_array(Result, 2))


class Pace:
    """How long a run's pairs take. A first job also pays for warming up, so each pairing's quickest is what counts."""

    def __init__(self, config: RunConfig) -> None:
        self._config, self._has_played = config, False
        self._by_pairing: dict[int, float] = {}
        self._by_player: dict[int, float] = {}

    def add(self, batches: Iterable[TimedBatch]) -> None:
        for batch, seconds, _ in batches:
            self._has_played = True
            if not batch.forfeits:  # a timeout says nothing of the usual pace
                players = self._config.pairings[batch.pairing]
                for times, key in ((self._by_pairing, batch.pairing), *((self._by_player, each) for each in players)):
                    times[key] = min(times.get(key, math.inf), seconds / batch.pairs)

    def is_slow(self, frontier: int, workers: int) -> bool | None:
        """Whether luck saves time; None until that is known. Every pairing has played `frontier` pairs."""
        if frontier >= self._config.pairs or (self._has_played and frontier >= _PAIRS_TO_BE_SURE + 2 * workers):
            return bool(self._by_pairing) and self._is_worth(self._by_pairing.values())
        if len(self._by_player) < len(self._config.players):  # one that has not been timed may be slow
            return None
        at_most = (
            self._by_pairing.get(index) or sum(self._by_player[player] for player in pairing)
            for index, pairing in enumerate(self._config.pairings)
        )
        return None if self._is_worth(at_most) else False

    def _is_worth(self, pair_seconds: Iterable[float]) -> bool:
        mean = statistics.fmean(pair_seconds)
        slow = LUCK_PAIR_SECONDS * (_SLOW_IN_A_DUEL if self._config.sprt else _SLOW_IN_A_TOURNAMENT)
        return mean > slow and mean * self._config.matches / 2 > _LEAST_RUN_SECONDS
