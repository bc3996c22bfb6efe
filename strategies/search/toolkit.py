"""The search toolkit for bots written in Python. Values are the searching player's lead in the round, in points."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.cards import cards_of
from koikoi.engine.core.chance import Stream, next_word
from koikoi.engine.core.options import Options, options_of
from koikoi.engine.core.state import State
from koikoi.engine.core.views import determinize, sample_hidden
from koikoi.engine.decisions import Batch, codes_of, decode
from koikoi.engine.errors import InputError, check_range, quoted, unknown
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import Array, new_array
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.policy import Policy
from koikoi.engine.round import Round, round_of
from koikoi.engine.rules import Rules
from koikoi.strategies.base import BatchStrategy, Strategy, compiled_policy, stream_from
from koikoi.strategies.learned import network_policy
from koikoi.strategies.network.network import Network, fill_likely_worlds
from koikoi.strategies.search.evaluators import CompiledEvaluator, PlayoutName, evaluator_of, playouts_by
from koikoi.strategies.search.flat import flat_settings, flat_values, search_flat
from koikoi.strategies.search.leaves import network_values, python_evaluator
from koikoi.strategies.search.playouts import Evaluator
from koikoi.strategies.search.tree import (
    EXPLORATION,
    SearchResult,
    check_budget,
    search_tree,
    tree_result,
    tree_settings,
)

MAX_WORLDS = 100_000
_POLICY_NAMES = (*get_args(PlayoutName), "learned")

NetworkLike: TypeAlias = Network | Literal["learned"]
PlayoutPolicy: TypeAlias = PlayoutName | NetworkLike | Policy | Strategy | Callable[[Observation], Action]
WorldEvaluator: TypeAlias = CompiledEvaluator | NetworkLike | Callable[[Round, int], float]
_Values: TypeAlias = Callable[[Iterable[Round], int], Iterable[float]]


def sample_worlds(
    obs: Observation, count: int, rng: np.random.Generator, *, network: NetworkLike | None = None
) -> list[Round]:
    """Rounds that fit all that the observer has seen: each has a hand for the opponent and a shuffled stock.

    Every such hand is as likely as the next or, with a `network`, as likely as its odds make it.
    """
    view, states = view_of(obs), new_array(State, check_range("count", count, 0, MAX_WORLDS))
    if network is None:
        _fill_worlds(states, view, stream_from(rng), options_of(obs.rules))
    else:
        network = _network(network)
        fill_likely_worlds(network.handle(obs.rules), states, view, options_of(obs.rules), stream_from(rng))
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
    return flat_values(settings, obs.legal_actions)


def tree_search(
    obs: Observation,
    rng: np.random.Generator,
    *,
    sims: int = 1000,
    policy: PlayoutPolicy = "greedy",
    evaluator: WorldEvaluator | None = None,
    exploration: float = EXPLORATION,
) -> SearchResult:
    """The search of `ismcts`. Leaves are played out by `policy`, or valued by `evaluator` if there is one."""
    view = view_of(obs)
    check_budget(sims, exploration)
    with _evaluator(obs.rules, rng, policy, evaluator) as record:
        settings = tree_settings(sims, exploration, record)
        settings.in_full = True
        search_tree(view, bits_of(obs.legal_actions), options_of(obs.rules), stream_from(rng), settings)
    return tree_result(settings, obs.legal_actions)


@entry
def _fill_worlds(states: Array, view: State, stream: Stream, rules: Options) -> None:
    opponent = 1 - view.player
    for index in range(len(states)):
        determinize(states[index], view, opponent, sample_hidden(view, opponent, next_word(stream), rules))


def _shuffled(state: State, rules: Rules, rng: np.random.Generator) -> Round:
    """The round of a state with its stock shuffled. If a draw is due, it is made."""
    order = [card.index for card in cards_of(int(state.stock))]
    rng.shuffle(order)
    return round_of(state, order, rules)


def resolve_policy(policy: object, rules: Rules) -> object:
    """A playout policy as `playouts_by` takes it, if it is compiled. Any other comes back as it is."""
    if isinstance(policy, str) and policy not in _POLICY_NAMES:
        raise unknown("playout policy", policy, _POLICY_NAMES)
    if isinstance(policy, Network) or policy == "learned":
        return network_policy(_network(policy).model(rules))
    compiled = compiled_policy(policy, rules)
    return compiled.fresh() if compiled else policy


def _network(choice: object) -> Network:
    if isinstance(choice, Network):
        return choice
    if choice != "learned":
        raise InputError(f"a network is a koikoi.Network, or 'learned' for the shipped one, not {quoted(choice)}")
    return Network()


@contextmanager
def _evaluator(
    rules: Rules, rng: np.random.Generator, policy: PlayoutPolicy, evaluator: WorldEvaluator | None
) -> Iterator[Evaluator]:
    """What the record points to lives as long as the `with` block."""
    if isinstance(evaluator, CompiledEvaluator):
        yield evaluator_of(evaluator)
    elif isinstance(evaluator, Network | str):
        record, network = evaluator_of(network_values), _network(evaluator)
        record.settings = location(network.handle(rules))
        yield record
    elif evaluator is None and isinstance(resolved := resolve_policy(policy, rules), str | Policy):
        yield playouts_by(resolved, rules)
    else:
        values = _playouts_in_python(policy, rng) if evaluator is None else _one_by_one(evaluator)
        shuffled = partial(_shuffled, rules=rules, rng=rng)
        with python_evaluator(lambda states, seat: values(map(shuffled, states), seat)) as record:
            yield record


def _one_by_one(value: object) -> _Values:
    if not callable(value):
        raise InputError(f"an evaluator is 'learned', a Network or a function (world, seat) -> float, not {value!r}")
    return lambda worlds, seat: (value(world, seat) for world in worlds)


def _playouts_in_python(policy: object, rng: np.random.Generator) -> _Values:
    if isinstance(policy, BatchStrategy):
        return partial(_play_together, policy, rng)
    act = policy.act if isinstance(policy, Strategy) else policy
    if isinstance(act, type) or not callable(act):
        raise InputError(
            f"a playout policy is a name, a Strategy instance or a function of an Observation, not {policy!r}"
        )

    def play_out(world: Round, seat: int) -> float:
        while not world.is_over:
            world.apply(act(world.observe()))
        return _lead(world, seat)

    return _one_by_one(play_out)


def _play_together(policy: BatchStrategy, rng: np.random.Generator, rounds: Iterable[Round], seat: int) -> list[int]:
    worlds = list(rounds)
    while going := [world for world in worlds if not world.is_over]:
        observations = [world.observe() for world in going]
        codes = codes_of(policy.act_many(Batch.of(observations, rng.random(len(going)))), len(going))
        for world, obs, code in zip(going, observations, codes, strict=True):
            world.apply(decode(obs, code))
    return [_lead(world, seat) for world in worlds]


def _lead(world: Round, seat: int) -> int:
    assert world.outcome
    return world.outcome.points[seat] - world.outcome.points[1 - seat]
