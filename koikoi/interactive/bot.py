"""A strategy as an opponent or an adviser. Its faults become short messages."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.seeds import derive_key
from koikoi.strategies.champion import Champion
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.spec import PlayerSpec


class Bot:
    def __init__(self, spec: PlayerSpec, seed: int, role: str) -> None:
        self.spec, self.name, self._files = spec, spec.name, {file.path for file in spec.files}
        self._player = load_player(spec)
        with self._blame():
            self._strategy = self._player.create(np.random.default_rng(derive_key(seed, "play", role)))

    def act(self, obs: Observation) -> Action:
        with self._blame():
            return require_legal(self._strategy.act(obs), obs.legal_actions)

    def advise(self, obs: Observation) -> tuple[Action, dict[Action, float]]:
        """Its choice, and each action's chance to win the match, best first. Only `champion` knows the chances."""
        if type(self._strategy) is not Champion:
            return self.act(obs), {}
        with self._blame():
            ranked = sorted(self._strategy.winning_chances(obs).items(), key=lambda item: -item[1])
        return ranked[0][0], dict(ranked)

    def tell(self, hook: str, obs: Observation) -> None:
        with self._blame():
            getattr(self._strategy, hook)(obs)

    def close(self) -> None:
        self._player.close()

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name} failed: {describe_fault(error, self._files)}") from None
