"""Koi-Koi for Gymnasium, where one agent faces an opponent. Importing this registers `KoiKoi-v0`."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.decisions import encode
from koikoi.engine.errors import InputError, needing_extra
from koikoi.engine.rules_file import RulesLike
from koikoi.opponents import OpponentLike
from koikoi.vector_env import Step, VectorEnv, final_observation, step_some

with needing_extra("gymnasium"):
    import gymnasium
    from gymnasium import spaces, vector

__all__ = ["GymnasiumEnv", "KoiKoiEnv", "KoiKoiVectorEnv"]

Info = dict[str, Any]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


class GymnasiumEnv(vector.VectorEnv):  # type: ignore[misc]
    """`koikoi.VectorEnv` with Gymnasium's interface.

    As in `koikoi.VectorEnv`, a match begins in the step that ends the last, and an illegal action is an error.
    """

    metadata: ClassVar = {"name": "koikoi_v0", "render_modes": [], "autoreset_mode": vector.AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        rules: RulesLike = "classic",
        *,
        months: int | None = None,
        opponent: OpponentLike | Sequence[OpponentLike] = "greedy",
        seed: int | None = None,
        render_mode: None = None,  # which libraries pass to every environment
    ) -> None:
        if opponent is None:
            raise InputError("Gymnasium has one agent, so it needs an opponent; koikoi.VectorEnv does self-play")
        self._env = VectorEnv(num_envs, rules, months=months, opponent=opponent, seed=seed)
        self.num_envs = self._env.num_envs
        self.single_observation_space = spaces.Box(-1, 1, (FEATURES,), np.float32)
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, self.num_envs)
        self.action_space = vector.utils.batch_space(self.single_action_space, self.num_envs)
        self._masks = np.ones((self.num_envs, ACTION_COUNT), np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        if options and "reset_mask" in options:
            raise InputError("the games cannot be reset singly, and each begins its next match by itself")
        step = self._env.reset(seed)
        super().reset(seed=seed)
        return step.observation, self._info(step)

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        step = self._env.step(actions)
        info = self._info(step)
        if step.terminated.any():
            final = np.full(self.num_envs, None)
            for game in np.flatnonzero(step.terminated).tolist():
                final[game] = self._final_observation(game)
            ended = step.terminated.copy()
            info |= {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended}
        return step.observation, step.rewards[:, 0], step.terminated, np.zeros(self.num_envs, np.bool_), info

    def action_masks(self) -> Flags:
        """For each game, which actions are legal."""
        return self._masks.copy()

    def close_extras(self, **_: object) -> None:
        self._env.close()

    def _final_observation(self, game: int) -> Floats:
        return encode(final_observation(self._env, game))["observation"]

    def _info(self, step: Step, **more: Flags) -> Info:
        """Gymnasium's spaces take masks as int8, and a key with an underscore says which games have the value."""
        self._masks, everywhere = step.action_mask, np.ones(self.num_envs, np.bool_)
        values = {"action_mask": step.action_mask.astype(np.int8), "points": step.points, **more}
        return values | {f"_{key}": everywhere for key in values}


class KoiKoiVectorEnv(GymnasiumEnv):
    """What `make_vec` gives. A step after a match's end begins the next, and an illegal action loses its match.

    That is what Gymnasium's wrappers and checks expect: they act without looking at a mask.
    """

    metadata: ClassVar = GymnasiumEnv.metadata | {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._finished = self._forfeited = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        self._finished = self._forfeited = np.zeros(self.num_envs, np.bool_)
        return super().reset(seed=seed, options=options)

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        # A finished game is in its next match already, and only waits for a step to show it.
        illegal = self._masked_out(actions)
        step = step_some(self._env, actions, hold=self._finished | illegal, restart=self._forfeited)
        self._finished, self._forfeited = step.terminated, illegal
        for game in np.flatnonzero(step.terminated).tolist():
            step.observation[game] = self._final_observation(game)
        ended = step.terminated | illegal
        step.action_mask[ended] = True  # the next action is ignored, and an empty mask would break a softmax
        rewards = step.rewards[:, 0] - illegal
        return step.observation, rewards, ended, np.zeros_like(ended), self._info(step, illegal_action=illegal.copy())

    def _masked_out(self, actions: ArrayLike) -> Flags:
        """The games whose action is in the action space, but not in their mask. `step_some` refuses other input."""
        if np.shape(actions) != (self.num_envs,):
            return np.zeros(self.num_envs, np.bool_)
        chosen = np.asarray(actions)[:, None] == np.arange(ACTION_COUNT)
        return np.asarray((chosen & ~self._masks).any(axis=1))


class KoiKoiEnv(gymnasium.Env):  # type: ignore[misc]
    """What `gymnasium.make` gives: the one game of a `KoiKoiVectorEnv`, with its keywords."""

    metadata: ClassVar = {"name": "koikoi_v0", "render_modes": []}

    def __init__(self, rules: RulesLike = "classic", **options: Any) -> None:
        self._envs, self._has_ended = KoiKoiVectorEnv(1, rules, **options), False
        self.observation_space, self.action_space = self._envs.single_observation_space, self._envs.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        goes_on = self._has_ended and seed is None  # a reset would skip the match that has just begun
        observations, *_, info = self._envs.step([0]) if goes_on else self._envs.reset(seed=seed)
        super().reset(seed=seed)
        self._has_ended = False
        return observations[0], {key: info[key][0] for key in ("action_mask", "points")}

    def step(self, action: int) -> tuple[Floats, float, bool, bool, Info]:
        if self._has_ended:
            raise InputError("the match is over: call reset()")
        observations, rewards, ended, _, info = self._envs.step(np.ravel(action))
        self._has_ended = bool(ended[0])
        own = {key: info[key][0] for key in ("action_mask", "points", "illegal_action")}
        return observations[0], float(rewards[0]), self._has_ended, False, own

    def action_masks(self) -> Flags:
        """Which actions are legal. sb3-contrib looks for this name."""
        return self._envs.action_masks().ravel()

    def close(self) -> None:
        self._envs.close()


gymnasium.register("KoiKoi-v0", f"{__name__}:KoiKoiEnv", vector_entry_point=f"{__name__}:KoiKoiVectorEnv")
