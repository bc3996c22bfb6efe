"""A host loads players and plays matches between them. A player's failure costs it that match, and no more."""

import dataclasses
import math
import time
from abc import ABC, abstractmethod
from collections import Counter

from koikoi.engine.errors import InputError
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import Failure, with_position
from koikoi.tournament.hosting.matches import Attempt, MatchRange, Played, Traits, plays_in_batches
from koikoi.tournament.hosting.output import LOG
from koikoi.tournament.hosting.referee import Referee
from koikoi.tournament.hosting.shared_results import SharedResults

_TRIES = 3  # for a doubtful failure; fewer could be the work of whoever is killing processes


class Host(ABC):
    def __init__(self, config: HostConfig) -> None:
        self.config, self._shared = config, SharedResults.new(config.start_method)
        self._traits: dict[str, Traits] = {}  # by name

    def check(self, spec: PlayerSpec) -> Failure | None:
        """Load a player, or say why that fails."""
        for _ in range(_TRIES):
            if not ((failure := self._load(spec)) and failure.doubtful):
                break
        return failure and self._for_author(failure, spec)

    def play(self, matches: MatchRange, seconds: float = math.inf) -> Played:
        """Play the matches. After `seconds`, no further pair is begun."""
        shared, began, end = self._shared, time.monotonic(), matches.indices.stop
        attempt = Attempt(matches, began + seconds, one_by_one=False)
        forfeits: dict[int, Failure] = {}
        tries: Counter[tuple[int, int]] = Counter()
        batch_failure = None
        shared.clear()
        shared.skip(matches.indices.start)
        while shared.matches < end and (failure := self._attempt(attempt)) and shared.matches < end:
            was_batching = shared.batching[0]
            shared.reset_flags()
            if was_batching:
                name = matches.players[failure.player].name
                LOG.warning("%s failed in many matches at once, so each is tried alone:\n%s", name, failure.detail)
                attempt, batch_failure = attempt._replace(one_by_one=True), failure
                continue
            if not shared.under_way:
                shared.open_games(1)
            index = shared.matches + (game := shared.game_at_fault())
            tries[index, failure.player] += 1
            if failure.doubtful and tries[index, failure.player] < _TRIES:
                shared.reset_games(game)
                continue
            failure = self._for_author(failure, matches.players[failure.player])
            forfeits[index] = with_position(failure, shared.games[game], self.config.rules)
            shared.forfeit(game)
            attempt = attempt._replace(one_by_one=False)
            if not (shared.under_way or shared.matches % 2) and time.monotonic() > attempt.deadline:
                break
        shared.skip(shared.matches % 2)
        is_batched = plays_in_batches([self._traits.get(spec.name, Traits()) for spec in matches.players])
        forfeits = dict(sorted(forfeits.items()))
        return Played(shared.results(), shared.styles(), forfeits, time.monotonic() - began, is_batched, batch_failure)

    def _for_author(self, failure: Failure, spec: PlayerSpec) -> Failure:
        """The failure with a traceback that leads to the bot's own files."""
        for copy, original in self.config.sources_of(spec).items():
            failure = failure._replace(detail=failure.detail.replace(copy, original))
        return failure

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
            located = dataclasses.replace(self.config.locate(spec), sources=self.config.sources_of(spec))
            if isinstance(answer := self._referee.load(located), Failure):
                return answer
            self._loaded[spec.name], self._traits[spec.name] = spec, answer
        return None

    def _attempt(self, attempt: Attempt) -> Failure | None:
        for player, spec in enumerate(attempt.matches.players):
            if failure := self._load(spec):
                return failure._replace(player=player)
        return self._referee.play(attempt, [self._traits[spec.name] for spec in attempt.matches.players], {})
