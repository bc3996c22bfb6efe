"""Koi-Koi as a PettingZoo environment. See docs/reinforcement-learning.md."""

from operator import attrgetter
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from koikoi.engine.core.encoding import FEATURES
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.decisions import Encoded, encode, numbered
from koikoi.engine.errors import needing_extra, unknown
from koikoi.engine.match import Match
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed

with needing_extra("pettingzoo"):
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

__all__ = ["env"]

_AGENTS = ("player_0", "player_1")
_RENDER_MODES = ("ansi", "human")


def env(rules: RulesLike = "classic", *, months: int | None = None, render_mode: str | None = None) -> AECEnv:
    """An environment whose episode is a match. Its end pays 1 to the winner and -1 to the loser."""
    return _InOrder(_Environment(rules, months, render_mode))


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's checks of the order of calls. Its `__getattr__` would cost more than a step does."""

    # Before `reset` these are missing, and so the wrapper's own error still comes.
    agents = property(attrgetter("env.agents"))
    agent_selection = property(attrgetter("env.agent_selection"))

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def __str__(self) -> str:
        return str(self.env)


class _Environment(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "koikoi_v0", "render_modes": list(_RENDER_MODES), "is_parallelizable": False}

    def __init__(self, rules: RulesLike, months: int | None, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown("render mode", render_mode, _RENDER_MODES)
        self.render_mode, self.possible_agents = render_mode, list(_AGENTS)
        self.action_spaces = {agent: spaces.Discrete(ACTION_COUNT) for agent in _AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (FEATURES,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
            )
            for agent in _AGENTS
        }
        self.state_space = spaces.Box(-1, 1, (len(_AGENTS) * FEATURES,), np.float32)
        self._rules, self._seed, self._next_pair = load_rules(rules, months=months), choose_seed(None), 0

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seed, self._next_pair = choose_seed(seed), 0
        self.match = self._next_match()
        self.agents = list(_AGENTS)
        self.rewards, self._cumulative_rewards = dict.fromkeys(_AGENTS, 0), dict.fromkeys(_AGENTS, 0)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self._follow_match()

    def step(self, action: int | None) -> None:
        if self.match.is_over:
            self._was_dead_step(action)
            return
        self.match.apply(numbered(self.match.legal_actions, action))
        if self.match.is_over and (winner := self.match.winner) is not None:
            self.rewards = {agent: 1 if seat == winner else -1 for seat, agent in enumerate(_AGENTS)}
            self._accumulate_rewards()
        self._follow_match()

    def observe(self, agent: str) -> Encoded:
        return encode(self.match.observe(_AGENTS.index(agent)))

    def state(self) -> NDArray[np.float32]:
        """Both agents' observations, end to end, for a central critic. They hold all but the order of the stock."""
        return np.concatenate([self.observe(agent)["observation"] for agent in _AGENTS])

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.match)
        return str(self.match) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants this beside `render`."""

    def _next_match(self) -> Match:
        while True:
            match = Match(self._rules, seed=self._seed, pair=self._next_pair)
            self._next_pair += 1
            if not match.is_over:  # lucky hands can end a short match before anyone moves
                return match

    def _follow_match(self) -> None:
        self.agent_selection = _AGENTS[self.match.player]
        self.terminations = dict.fromkeys(_AGENTS, self.match.is_over)
        first, second = self.match.score
        self.infos = {_AGENTS[0]: {"score": first}, _AGENTS[1]: {"score": second}}
        if self.render_mode == "human":
            self.render()
