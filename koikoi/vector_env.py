"""Many matches stepped at once, on numpy arrays. docs/reinforcement-learning.md shows how."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.options import options_of
from koikoi.engine.core.state import ACTION_COUNT, State
from koikoi.engine.core.stepping import RESTART, Game, Setup, first_illegal, step_games
from koikoi.engine.errors import IllegalActionError, InputError, check_range, quoted
from koikoi.engine.machine.records import new_array, to_bytes
from koikoi.engine.observation import Observation, seen_by
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed, deal_key, derive_key
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import Form

_MAX_STATE_BYTES = 2**31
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

    The caller moves for both seats. With an `opponent`, any compiled player, it has seat 0 alone.
    """

    def __init__(
        self,
        num_envs: int,
        rules: RulesLike = "classic",
        *,
        months: int | None = None,
        opponent: PlayerLike | None = None,
        seed: int | None = None,
    ) -> None:
        count = check_range("the number of games", num_envs, 1, MAX_GAMES)
        self._rules, self._is_ready = load_rules(rules, months=months), False
        self._setups, self._games, self._endings = new_array(Setup, 1), new_array(Game, count), new_array(State, count)
        self._setups["rules"] = self._setups["opponent_rules"] = options_of(self._rules)
        self._setups["pair_stride"] = count
        self._reseed(seed)
        if opponent is not None:
            self._seat_opponent(_compiled(opponent, self._rules))

    @property
    def num_envs(self) -> int:
        return len(self._games)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seed(self) -> int:
        return self._seed

    def reset(self, seed: int | None = None) -> Step:
        """Begin a new match in every game: the first of `seed` if one is given, or else the next."""
        if seed is not None:
            self._reseed(seed)
        return self._play(np.full(self.num_envs, RESTART, np.int64))

    def step(self, actions: ArrayLike) -> Step:
        """Make an action in every game. A bad one raises `InputError`, and no game changes."""
        if not self._is_ready:
            raise InputError("no match is under way: call reset() first")
        given = self._one_for_each(actions)
        codes = given.astype(np.int64)
        if (game := first_illegal(self._games, codes)) >= 0:
            allowed = [code for code in range(ACTION_COUNT) if self._games["legal"][game] >> code & 1]
            raise IllegalActionError(f"game {game}: action {given[game]} is illegal; its action mask allows {allowed}")
        return self._play(codes)

    def _seat_opponent(self, policy: Policy) -> None:
        if policy.state_size * self.num_envs > _MAX_STATE_BYTES:
            raise InputError(
                f"each game needs its own {policy.state_size:,} bytes of the opponent's attributes: use fewer games, "
                "or set flags.writeable = False on the arrays that it only reads"
            )
        self._policy, self._states = policy, np.empty((self.num_envs, policy.state_size), np.uint8)
        setup = self._setups[0]
        setup.opponent, setup.initial_settings, setup.state_size = (
            policy.address,
            policy.settings_address,
            policy.state_size,
        )
        own = self._states.ctypes.data + policy.state_size * np.arange(self.num_envs)
        self._games["settings"] = own if policy.stateful else policy.settings_address

    def _reseed(self, seed: int | None) -> None:
        self._seed = choose_seed(seed)
        self._setups["deal_key"] = deal_key(self._seed)
        self._setups["opponent_key"] = derive_key(self._seed, "opponent")
        self._games["next_pair"] = np.arange(self.num_envs)

    def _one_for_each(self, actions: ArrayLike) -> NDArray[np.integer]:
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
        return given

    def _play(self, codes: NDArray[np.int64]) -> Step:
        count = self.num_envs
        results = (
            np.empty((count, FEATURES), np.float32),
            np.empty((count, ACTION_COUNT), np.bool_),
            np.empty(count, np.int64),
            np.zeros((count, 2), np.float32),
            np.zeros(count, np.bool_),
            np.zeros((count, 2), np.float32),
        )
        self._is_ready = False  # an opponent that fails leaves the games out of step
        if (game := step_games(self._setups, self._games, self._endings, codes, results)) >= 0:
            raise IllegalActionError(f"game {game}: the opponent chose an illegal action; `koikoi check` will show how")
        self._is_ready = True
        return Step(*results)


def final_observation(env: VectorEnv, game: int) -> Observation:
    """What seat 0 knew at the end of a game's last finished match."""
    return Observation(seen_by(0, to_bytes(env._endings[game])), 0, (), env.rules, None)


def _compiled(opponent: PlayerLike, rules: Rules) -> Policy:
    (spec,) = parse_players([opponent])
    policy = None if spec.form == Form.COMMAND else load_player(spec).policy(rules)
    if policy is None:
        raise InputError(
            f"the opponent must be a built-in or a bot in numba, and {spec.name} is neither; "
            "leave it out, and choose the actions for both seats yourself"
        )
    return policy
