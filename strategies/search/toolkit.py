"""The search toolkit for bots written in Python. Values are the searching player's lead in the round, in points."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.core.chance import Stream, next_word
from koikoi.engine.core.entries import apply_and_draw
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import determinize, sample_hidden
from koikoi.engine.errors import InputError
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, clone, new_array
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.policy import Policy
from koikoi.engine.round import Round, round_of
from koikoi.engine.rules import Rules, check_range
from koikoi.strategies.base import CompiledStrategy, Strategy, stream_from
from koikoi.strategies.search.callbacks import python_evaluator
from koikoi.strategies.search.evaluators import CompiledEvaluator, PlayoutName, evaluator_of, playouts_by
from koikoi.strategies.search.flat import flat_settings, search_flat
from koikoi.strategies.search.playouts import Evaluator
from koikoi.strategies.search.tree import EXPLORATION, check_budget, search_tree, tree_settings

MAX_WORLDS = 100_000

PlayoutPolicy: TypeAlias = PlayoutName | Policy | Strategy | Callable[[Observation], Action]
WorldEvaluator: TypeAlias = CompiledEvaluator | Callable[[Round, int], float]


@dataclass(frozen=True)
class SearchResult:
    best: Action
    """The action that was visited most."""
    visits: dict[Action, int]
    values: dict[Action, float]
    """The mean value of each action."""


def sample_worlds(obs: Observation, count: int, rng: np.random.Generator) -> list[Round]:
    """Rounds that fit all that the observer has seen: each has a hand for the opponent and a shuffled stock."""
    view, states = view_of(obs), new_array(State, check_range("count", count, 0, MAX_WORLDS))
    _fill_worlds(states, view, stream_from(rng), options_of(obs.rules))
    return [_shuffled(state, obs.rules, rng) for state in states]


def playout_values(
    obs: Observation, rng: np.random.Generator, *, playouts: int = 256, policy: PlayoutPolicy = "greedy"
) -> dict[Action, float]:
    """Each legal action's mean result over `playouts` worlds (rounded up to 16), the same worlds for all."""
    view = view_of(obs)
    check_range("playouts", playouts, 1, 10_000_000)
    with _evaluator(obs.rules, rng, policy, None) as evaluator:
        settings = flat_settings(playouts * len(obs.legal_actions), evaluator)
        settings.in_full = True
        search_flat(view, bits_of(obs.legal_actions), options_of(obs.rules), stream_from(rng), settings)
    return dict(zip(obs.legal_actions, settings.values.tolist(), strict=False))


def tree_search(
    obs: Observation,
    rng: np.random.Generator,
    *,
    sims: int = 1000,
    policy: PlayoutPolicy = "greedy",
    evaluator: WorldEvaluator | None = None,
    exploration: float = EXPLORATION,
) -> SearchResult:
    """The search of `ismcts`. Leaves are played out by `policy`, or valued by `evaluator(world, seat)` if given."""
    view = view_of(obs)
    check_budget(sims, exploration)
    with _evaluator(obs.rules, rng, policy, evaluator) as record:
        settings = tree_settings(sims, exploration, record)
        settings.in_full = True
        code = search_tree(view, bits_of(obs.legal_actions), options_of(obs.rules), stream_from(rng), settings)
    edges = dict(zip(obs.legal_actions, settings.root, strict=False))
    return SearchResult(
        best=next(action for action in edges if action.code == code),
        visits={action: int(edge.visits) for action, edge in edges.items()},
        values={action: float(edge.total) / int(edge.visits) for action, edge in edges.items()},
    )


@entry
def _fill_worlds(states: Array, view: State, stream: Stream, rules: Options) -> None:
    opponent = 1 - view.player
    for index in range(len(states)):
        determinize(states[index], view, opponent, sample_hidden(view, opponent, next_word(stream), rules))


def _shuffled(state: State, rules: Rules, rng: np.random.Generator) -> Round:
    """The round of a state with its stock shuffled. If a draw is due, it is made."""
    state = clone(state)
    order = [index for index in range(48) if state.stock >> index & 1]
    rng.shuffle(order)
    if state.phase == DRAW:
        apply_and_draw(state, order.pop(0), 0, options_of(rules))
    return round_of(state, order, rules)


@contextmanager
def _evaluator(
    rules: Rules, rng: np.random.Generator, policy: PlayoutPolicy, evaluator: WorldEvaluator | None
) -> Iterator[Evaluator]:
    if isinstance(policy, CompiledStrategy) and type(policy).act is CompiledStrategy.act:
        policy = policy.policy(rules)
    if isinstance(evaluator, CompiledEvaluator):
        yield evaluator_of(evaluator.function)
    elif evaluator is None and isinstance(policy, str | Policy):
        yield playouts_by(policy)
    else:
        value = _playing_by(policy) if evaluator is None else evaluator
        if not callable(value):
            raise InputError(f"an evaluator is a function (world, seat) -> float, not {value!r}")
        with python_evaluator(lambda state, seat: value(_shuffled(state, rules, rng), seat)) as record:
            yield record


def _playing_by(policy: object) -> Callable[[Round, int], float]:
    act = policy.act if isinstance(policy, Strategy) else policy
    if isinstance(act, type) or not callable(act):
        raise InputError(
            f"a playout policy is a name, a Strategy instance or a function of an Observation, not {policy!r}"
        )

    def play_out(world: Round, seat: int) -> float:
        while not (outcome := world.outcome):
            world.apply(act(world.observe()))
        return outcome.points[seat] - outcome.points[1 - seat]

    return play_out
