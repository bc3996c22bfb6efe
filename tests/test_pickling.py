"""Public objects that have been used pickle with no address of their process, and so work in a spawned one."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import cloudpickle
import numpy as np
import pytest

from koikoi import Match, Network, Round, Rules, VectorEnv, load_strategy, tree_search
from koikoi import compiled as k
from koikoi.strategies.builtin import BUILTIN_NAMES

OBS = Round.deal(seed=7).observe()


@k.policy
def first(view, legal, rules, stream):
    return k.first_index(legal)


@k.evaluator
def totals(world, seat, rules):
    return k.total_of(world, seat, rules)


class Holder(k.NumbaStrategy):
    def __init__(self):
        self.other, self.network, self.playouts = load_strategy("learned"), Network(), k.Playouts(first)

    @k.policy
    def choose(self, view, legal, rules, stream):
        return k.ask(self.other, view, legal, rules, stream)


def act(strategy):
    strategy.rng = np.random.default_rng(1)
    return strategy.act(OBS)


def ask(network):
    return network.action_values(OBS)


def play_out(policy):
    return tree_search(OBS, np.random.default_rng(1), sims=64, policy=policy)


def evaluate(evaluator):
    return tree_search(OBS, np.random.default_rng(1), sims=64, evaluator=evaluator)


def finish(match):
    while not match.is_over:
        match.apply(match.observe().legal_actions[0])
    return match.score


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as spawned:
        yield spawned


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_a_built_in(pool, name):
    here = act(strategy := load_strategy(name))
    assert pool.submit(act, strategy).result() == here


@pytest.mark.parametrize(
    ("use", "make"), [(ask, Network), (act, Holder), (play_out, lambda: first), (evaluate, lambda: totals)]
)
def test_a_part_of_a_bot(pool, use, make):
    here = use(part := make())
    assert pool.submit(use, part).result() == here


def test_a_match_under_way(pool):
    match = Match(Rules(months=2), seed=1)
    match.apply(match.observe().legal_actions[0])
    assert pool.submit(finish, match).result() == finish(match)


def step_on(env, actions):
    return env.step(actions).observation.tolist()


@pytest.mark.parametrize("opponent", [None, ["random", "learned"]])
def test_a_vector_env_under_way(pool, opponent):
    env = VectorEnv(8, opponent=opponent, seed=1)
    actions = env.reset().action_mask.argmax(1)
    assert pool.submit(step_on, env, actions).result() == step_on(env, actions)


def test_a_numba_bot_from_a_notebook_goes_by_value():
    class Local(k.NumbaStrategy):
        @k.policy
        def choose(view, legal, rules, stream):  # noqa: N805
            return first(view, legal, rules, stream)

    here = act(bot := Local())
    assert act(pickle.loads(cloudpickle.dumps(bot))) == here


@pytest.mark.parametrize("make", [lambda: load_strategy("ismcts"), Holder])
def test_a_prepared_policy_refuses(make):
    with pytest.raises(TypeError, match="pickle its strategy"):
        pickle.dumps(make().policy(Rules()))
