"""A host loads players and plays matches between them. A player's failure costs it that match, and no more."""

import math
import time
from abc import ABC, abstractmethod
from collections import Counter

from koikoi.engine.errors import InputError
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.matches import Attempt, MatchRange, Played
from koikoi.tournament.hosting.referee import Referee
from koikoi.tournament.hosting.shared_results import SharedResults

_TRIES = 3  # for a doubtful failure; fewer could be the work of whoever is killing processes


class Host(ABC):
    def __init__(self, config: HostConfig) -> None:
        self.config, self._shared = config, SharedResults.new(config.start_method)

    def check(self, spec: PlayerSpec) -> Failure | None:
        """Load a player, or say why that fails."""
        for _ in range(_TRIES):
            if not ((failure := self._load(spec)) and failure.doubtful):
                break
        return failure

    def play(self, matches: MatchRange, seconds: float = math.inf) -> Played:
        """After `seconds`, no further pair is begun."""
        shared, began, end = self._shared, time.monotonic(), matches.indices.stop
        attempt = Attempt(matches, began + seconds, one_by_one=matches.side is not None)
        forfeits: dict[int, Failure] = {}
        tries: Counter[tuple[int, int]] = Counter()
        shared.clear()
        shared.skip(matches.indices.start)
        while shared.matches < end and (failure := self._attempt(attempt)):
            index, was_batching = shared.matches, shared.batching[0]
            shared.reset_flags()
            attempt = attempt._replace(one_by_one=True)
            tries[index, failure.player] += not was_batching
            if was_batching or index == end or (failure.doubtful and tries[index, failure.player] < _TRIES):
                continue
            forfeits[index] = failure
            shared.add(failure.played)
            shared.skip(not failure.played)
            if index % 2 and time.monotonic() > attempt.deadline:
                break
        shared.skip(shared.matches % 2)
        return Played(shared.results(), shared.styles(), forfeits, time.monotonic() - began)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _load(self, spec: PlayerSpec) -> Failure | None: ...

    @abstractmethod
    def _attempt(self, attempt: Attempt) -> Failure | None:
        """Load the players if need be, and play into the shared results until the end or the first failure."""


class InProcessHost(Host):
    """Plays in the calling thread with no limits, so that breakpoints work."""

    def __init__(self, config: HostConfig) -> None:
        if config.isolate:
            raise InputError("--debug runs bots in this process with no limits, so it cannot play an isolated run")
        super().__init__(config)
        self._referee = Referee(config, self._shared, contained=False)
        self._loaded: dict[str, PlayerSpec] = {}

    def close(self) -> None:
        self._referee.close()

    def _load(self, spec: PlayerSpec) -> Failure | None:
        if self._loaded.get(spec.name) != spec:
            self._loaded.pop(spec.name, None)
            if isinstance(answer := self._referee.load(self.config.locate(spec)), Failure):
                return answer
            self._loaded[spec.name] = spec
        return None

    def _attempt(self, attempt: Attempt) -> Failure | None:
        for player, spec in enumerate(attempt.matches.players):
            if failure := self._load(spec):
                return failure._replace(player=player)
        return self._referee.play(attempt)
