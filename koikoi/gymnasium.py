"""`koikoi.VectorEnv` as a Gymnasium vector environment, in which one agent faces a compiled player."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.encoding import encode
from koikoi.engine.errors import InputError, needing_extra
from koikoi.engine.rules_file import RulesLike
from koikoi.strategies.players.parsing import PlayerLike
from koikoi.vector_env import Step, VectorEnv, final_observation

with needing_extra("gymnasium"):
    from gymnasium import spaces, vector

__all__ = ["GymnasiumEnv"]

Info = dict[str, Any]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


class GymnasiumEnv(vector.VectorEnv):  # type: ignore[misc]
    """An episode is a match, and the next begins in the step that ends it. `info["action_mask"]` has the masks."""

    metadata: ClassVar = {"name": "koikoi_v0", "render_modes": [], "autoreset_mode": vector.AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        rules: RulesLike = "classic",
        *,
        months: int | None = None,
        opponent: PlayerLike = "greedy",
        seed: int | None = None,
    ) -> None:
        if opponent is None:
            raise InputError("Gymnasium has one agent, so it needs an opponent; koikoi.VectorEnv does self-play")
        self._env = VectorEnv(num_envs, rules, months=months, opponent=opponent, seed=seed)
        self.num_envs = self._env.num_envs
        self.single_observation_space = spaces.Box(-1, 1, (FEATURES,), np.float32)
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, self.num_envs)
        self.action_space = vector.utils.batch_space(self.single_action_space, self.num_envs)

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
                final[game] = encode(final_observation(self._env, game))["observation"]
            ended = step.terminated.copy()
            info |= {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended}
        return step.observation, step.rewards[:, 0], step.terminated, np.zeros(self.num_envs, np.bool_), info

    def _info(self, step: Step) -> Info:
        """Gymnasium's spaces take masks as int8, and a key with an underscore says which games have the value."""
        everywhere = np.ones(self.num_envs, np.bool_)
        values = {"action_mask": step.action_mask.view(np.int8), "points": step.points}
        return values | {f"_{key}": everywhere for key in values}
