"""Many matches stepped at once, on numpy arrays. docs/reinforcement-learning.md shows how."""

import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.refereeing import NO_ACTION
from koikoi.engine.core.state import ACTION_COUNT, State
from koikoi.engine.core.stepping import RESTART, Episode, first_illegal, step_games
from koikoi.engine.errors import IllegalActionError, InputError, check_range, quoted
from koikoi.engine.machine.records import new_array, to_bytes
from koikoi.engine.observation import Observation, seen_by
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, deal_key, derive_key
from koikoi.engine.table import Table
from koikoi.opponents import Opponent, OpponentLike

MAX_GAMES = 1_000_000


@dataclass(frozen=True)
class Step:
    """A row for each game. The arrays are new at every step, so they can be kept."""

    observation: NDArray[np.float32]
    """In the layout `koikoi_v0`, for the player to move."""
    action_mask: NDArray[np.bool_]
    player: NDArray[np.int64]
    """The seat to move."""
    rewards: NDArray[np.float32]
    """By seat: 1, -1 or 0 where a match has just ended, and 0 elsewhere."""
    terminated: NDArray[np.bool_]
    """Where a match has just ended. The observation there is the next match's first."""
    points: NDArray[np.float32]
    """By seat: what the rounds that have just ended paid."""


class VectorEnv:
    """`num_envs` games, each a succession of matches. Game `i` has the deals of pairs `i`, `i + num_envs`, and so on.

    The caller moves for both seats. With an `opponent`, any player or `Strategy`, it has seat 0 alone. A list gives
    each match one of them at random. The instances of a `Strategy` take turns in this process, so it must keep what it
    knows of a match on `self`.
    """

    def __init__(
        self,
        num_envs: int,
        rules: RulesLike = "classic",
        *,
        months: int | None = None,
        opponent: OpponentLike | Sequence[OpponentLike] | None = None,
        seed: int | None = None,
    ) -> None:
        count = check_range("the number of games", num_envs, 1, MAX_GAMES)
        self._rules, self._is_ready = load_rules(rules, months=months), False
        self._games, self._endings = new_array(Episode, count), new_array(State, count)
        self._rows = np.arange(count)
        self._reseed(seed)
        players = list(opponent) if isinstance(opponent, list | tuple) else [] if opponent is None else [opponent]
        if opponent is not None and not players:
            raise InputError("the list of opponents is empty; for self-play, leave `opponent` out")
        self._load(players)

    @property
    def num_envs(self) -> int:
        return len(self._games)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def opponents(self) -> NDArray[np.int64]:
        """For each game, the place in the list of the opponent that it faces now."""
        return np.array(self._games["opponent"])

    def reset(self, seed: int | None = None) -> Step:
        """Begin a new match in every game: the first of `seed` if one is given, or else the next."""
        if seed is not None:
            self._reseed(seed)
        return self._play(np.full(self.num_envs, RESTART, np.int64))

    def step(self, actions: ArrayLike) -> Step:
        """Make an action in every game. A bad one raises `InputError`, and no game changes."""
        return self._play(self._checked(actions, self._rows))

    def close(self) -> None:
        """End the opponents' programs now, and not when the environment is collected."""
        self._is_ready = False
        self._close()

    def __getstate__(self) -> dict[str, Any]:
        """The opponents are loaded again. If one remembers things within a match, the copy needs a `reset`."""
        kept = {name: value for name, value in vars(self).items() if name not in ("_tables", "_setups", "_close")}
        is_ready = self._is_ready and not any(each.has_memory for each in self._opponents)
        return kept | {"_is_ready": is_ready, "_opponents": [each.player for each in self._opponents]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load(state["_opponents"])

    def _load(self, players: Sequence[Any]) -> None:
        self._close = weakref.finalize(self, (programs := ExitStack()).close)
        self._opponents = opponents = [Opponent(player, self._rules, self._games, programs) for player in players]
        self._asks_python = not all(each.is_compiled for each in opponents)
        self._tables = [each.table for each in opponents]
        self._tables = self._tables or [Table(self._rules, 0, [None, None], games=self._games)]
        self._setups = np.array([table.address for table in self._tables], np.int64)

    def _reseed(self, seed: int | None) -> None:
        self._seed = choose_seed(seed)
        self._keys = deal_key(self._seed), derive_key(self._seed, "opponent")
        self._games["next_pair"] = self._rows

    def _checked(self, actions: ArrayLike, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """An action for each game, which is legal in these `rows`."""
        if not self._is_ready:
            raise InputError("no match is under way: call reset() first")
        wanted = f"step takes an integer for each game, in the shape ({self.num_envs},)"
        try:
            given = np.asarray(actions)
        except (ValueError, TypeError) as error:
            raise InputError(f"{wanted}, not {quoted(actions)}: {error}") from None
        if given.shape != (self.num_envs,):
            short = given.ndim == 1 and len(given) < self.num_envs
            raise InputError(f"{wanted}, not {given.shape}" + (f": game {len(given)} has none" if short else ""))
        if given.dtype.kind not in "iu":
            raise InputError(f"{wanted}, not values of the type {given.dtype}")
        codes = given.astype(np.int64)
        if (game := first_illegal(self._games, codes, rows)) < self.num_envs:
            allowed = [action.code for action in self._tables[0].decision(game).legal_actions]
            raise IllegalActionError(f"game {game}: action {given[game]} is illegal; its action mask allows {allowed}")
        return codes

    def _play(self, codes: NDArray[np.int64]) -> Step:
        count, rows = self.num_envs, self._rows
        results = (
            np.empty((count, FEATURES), np.float32),
            np.empty((count, ACTION_COUNT), np.bool_),
            np.empty(count, np.int64),
            np.zeros((count, 2), np.float32),
            np.zeros(count, np.bool_),
            np.zeros((count, 2), np.float32),
        )
        self._is_ready = False  # an opponent that fails leaves the games out of step
        fixed = self._setups, self._games, self._endings, *self._keys, 1 if self._opponents else 2
        while len(rows):
            if (game := step_games(*fixed, rows, codes, results)) < count:
                name, code = self._opponents[self.opponents[game]].name, self._games["illegal_action"][game]
                raise IllegalActionError(f"game {game}: the opponent {name} chose action {code}, which is illegal")
            if not self._asks_python:
                break
            rows = rows[self._games["is_waiting"][rows]]
            places = self._games["opponent"][rows]
            for place in np.unique(places).tolist():
                codes[rows[places == place]] = self._opponents[place].answer(rows[places == place])
        self._is_ready = True
        return Step(*results)


def step_some(env: VectorEnv, actions: ArrayLike, hold: NDArray[np.bool_], restart: NDArray[np.bool_]) -> Step:
    """`step`, but the games to `hold` stay as they are, and those to `restart` leave their match for the next."""
    codes = env._checked(actions, np.flatnonzero(~(hold | restart)))
    codes[hold], codes[restart] = NO_ACTION, RESTART
    return env._play(codes)


def final_observation(env: VectorEnv, game: int) -> Observation:
    """What seat 0 knew at the end of a game's last finished match."""
    return Observation(seen_by(0, to_bytes(env._endings[game])), 0, (), env.rules)
