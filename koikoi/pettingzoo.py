"""Koi-Koi as a PettingZoo environment. docs/pettingzoo.md gives the spaces."""

from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import CARDS, Cards
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE
from koikoi.engine.errors import IllegalActionError, unknown
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation
from koikoi.engine.rules import MAX_MONTHS, check_range
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "koikoi.pettingzoo needs an optional extra: in the checkout, run pip install '.[pettingzoo]'", name=error.name
    ) from None

__all__ = ["decode", "encode", "env"]

Encoded: TypeAlias = dict[str, NDArray[Any]]

_AGENTS = ("player_0", "player_1")
_RENDER_MODES = ("ansi", "human")
_FEATURES = 412
_MOST_CALLS, _HIGHEST_MULTIPLIER = 12, 6
_TYPICAL_POINTS = 20


def encode(obs: Observation) -> Encoded:
    """What the environment shows an agent that knows `obs`."""
    moves = [event.action for event in obs.history if event.action and event.seat != obs.seat]
    played = [move.card for move in moves if move.card and move.kind == "play"]
    places = [obs.hand, obs.field, obs.pile, obs.opponent_pile, Cards([obs.pending] if obs.pending else [])]
    places += [obs.unseen, obs.opponent_shown, Cards(played)]
    planes = np.array([cards.bits for cards in places])[:, None] >> np.arange(len(CARDS)) & 1
    numbers = [
        *(obs.phase == phase for phase in Phase),
        *(obs.month == month for month in range(1, MAX_MONTHS + 1)),
        obs.is_dealer,
        (obs.rules.months - obs.month) / MAX_MONTHS,
        obs.opponent_hand_size / HAND_SIZE,
        min(obs.stock_size / STOCK_SIZE, 1),  # a typed-in position can have more
        obs.calls / _MOST_CALLS,
        obs.opponent_calls / _MOST_CALLS,
        obs.multiplier / _HIGHEST_MULTIPLIER,
        _squash(obs.stop_points),
        _squash(obs.score),
        _squash(obs.score - obs.opponent_score),
    ]
    mask = np.zeros(ACTION_COUNT, np.int8)
    mask[[action.code for action in obs.legal_actions]] = 1
    return {"observation": np.concatenate([planes.ravel(), numbers], dtype=np.float32), "action_mask": mask}


def decode(obs: Observation, action: int) -> Action:
    """The legal action of `obs` that has the environment's number `action`."""
    legal = {each.code: each for each in obs.legal_actions}
    number = action.item() if isinstance(action, np.ndarray) and action.size == 1 else action
    code = check_range("an action", number, 0, ACTION_COUNT - 1)
    if code not in legal:
        raise IllegalActionError(f"action {code} is illegal; the action mask allows {list(legal)}")
    return legal[code]


def env(rules: RulesLike = "classic", *, months: int | None = None, render_mode: str | None = None) -> AECEnv:
    """An environment whose episode is a match. Its end pays 1 to the winner and -1 to the loser."""
    return OrderEnforcingWrapper(_Environment(rules, months, render_mode))


def _squash(points: int) -> float:
    """Points have no useful bound, so they are bent into the range from -1 to 1."""
    return points / (abs(points) + _TYPICAL_POINTS)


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
                observation=spaces.Box(-1, 1, (_FEATURES,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
            )
            for agent in _AGENTS
        }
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
        self.match.apply(decode(self.match.observe(), action))  # type: ignore[arg-type]
        if (winner := self.match.winner) is not None:
            self.rewards = {agent: 1 if seat == winner else -1 for seat, agent in enumerate(_AGENTS)}
        self._accumulate_rewards()
        self._follow_match()

    def observe(self, agent: str) -> Encoded:
        return encode(self.match.observe(_AGENTS.index(agent)))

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
        self.infos = {agent: {"score": score} for agent, score in zip(_AGENTS, self.match.score, strict=True)}
        if self.render_mode == "human":
            self.render()
