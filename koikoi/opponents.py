"""Any player in seat 1 of a `VectorEnv`'s games."""

import copy
from collections.abc import Callable
from contextlib import ExitStack, closing

import numpy as np

from koikoi.engine.core.refereeing import DECISION, EVENT, NO_ACTION, ROUND_START
from koikoi.engine.decisions import Batch, codes_of
from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import Array
from koikoi.engine.observation import require_legal
from koikoi.engine.rules import Rules
from koikoi.engine.table import Table
from koikoi.strategies.base import BatchStrategy, Strategy, compiled_policy, hooks_at, is_batched
from koikoi.strategies.loading.loader import LoadedPlayer, load_player
from koikoi.strategies.players.parsing import PlayerLike, parse_players

OpponentLike = PlayerLike | Strategy

_MAX_STATE_BYTES = 2**31
_MAX_PROGRAMS = 64


class Opponent:
    """Answers for the games in which it is to move.

    A compiled player moves by itself, a batched one is asked about all at once, and any other has an instance in each.
    """

    def __init__(self, player: OpponentLike, rules: Rules, games: Array, programs: ExitStack) -> None:
        self._loaded: list[LoadedPlayer] = []
        self._strategies: dict[int, Strategy] = {}  # by game
        self._act_many: Callable[[Batch], object] | None
        self.player = player if isinstance(player, Strategy) else parse_players([player])[0]
        if isinstance(self.player, Strategy):
            self.name, policy = type(player).__name__, compiled_policy(player, rules)
            self._act_many = player.act_many if isinstance(player, BatchStrategy) and is_batched(type(player)) else None
        else:
            self._loaded.append(loaded := programs.enter_context(closing(load_player(self.player))))
            self.name, policy = self.player.name, loaded.policy(rules)
            self._act_many = loaded.act_many if loaded.is_batched else None
            if loaded.connection and not loaded.is_batched:  # a program plays one match at a time
                if len(games) > _MAX_PROGRAMS:
                    raise InputError(f"{self.name} needs a process for each game: use at most {_MAX_PROGRAMS} games")
                self._loaded += [programs.enter_context(closing(load_player(self.player))) for _ in games[1:]]
        if policy and policy.state_size * len(games) > _MAX_STATE_BYTES:
            raise InputError(
                f"each game needs its own {policy.state_size:,} bytes of the opponent's attributes: use fewer games, "
                "or set flags.writeable = False on the arrays that it only reads"
            )
        self.is_compiled, is_single = policy is not None, not (policy or self._act_many)
        self.has_memory = is_single or bool(policy and policy.stateful)
        self.table = Table(rules, 0, [None, policy], games=games, pauses=is_single)

    def answer(self, rows: Array) -> Array | list[int]:
        """The codes with which these games go on."""
        if self._act_many:
            return codes_of(self._act_many(self.table.decisions(rows)), len(rows))
        return list(map(self._answer_one, rows.tolist()))

    def _answer_one(self, game: int) -> int:
        if (event := self.table.signals.item(game) & EVENT) == DECISION:
            obs = self.table.decision(game)
            return require_legal(self._strategies[game].act(obs), obs.legal_actions).code
        obs = self.table.observe(1, game)
        if event == ROUND_START and obs.month == 1:
            self._strategies[game] = self._create(game)
        for hook in hooks_at(obs, has_ended=event != ROUND_START):
            getattr(self._strategies[game], hook)(obs)
        return NO_ACTION

    def _create(self, game: int) -> Strategy:
        rng = np.random.default_rng(self.table.games["keys"][game, 1].astype(np.uint64))
        if not isinstance(self.player, Strategy):
            return self._loaded[game % len(self._loaded)].create(rng)
        strategy = copy.deepcopy(self.player)
        object.__setattr__(strategy, "rng", rng)
        return strategy
