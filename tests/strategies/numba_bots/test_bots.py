"""What a bot in numba can hold and call. numba must see its `assert`s as written: PYTEST_DONT_REWRITE"""

import numpy as np
import pytest
from numba.core import event

from koikoi import IllegalActionError, Network, Round, Rules, VectorEnv, load_strategy, playout_values
from koikoi import compiled as k
from koikoi.engine.table import Table
from tests.strategies.positions import positions


def moves(first, second="random", pairs=range(3)):
    policies = [bot.policy(Rules()) for bot in (first, load_strategy(second) if isinstance(second, str) else second)]
    return Table(Rules(), 1, policies, [2, 3]).play_pairs(pairs.start, len(pairs))["moves"].tolist()


@k.policy
def lowest(view, legal, rules, stream):
    return k.first_index(legal)


class Rotating(k.NumbaStrategy):
    """Starts its search for a legal action where a counter and a changing table say."""

    boost = 1

    def __init__(self, step=1, size=4):
        self.step, self.decisions, self.label = step, 0, "never used by the compiled code"
        self.table, self.fixed = np.zeros((size, 2), np.int32), np.arange(size * 3.0).reshape(size, 3)
        self.fixed.flags.writeable = False

    @k.policy
    def choose(self, view, legal, rules, stream):
        self.decisions += self.step
        row = self.decisions % len(self.table)
        self.table[row, 1] += self.boost
        start = (self.decisions + self.table[row, 1] + int(self.fixed[row, 2])) % 48
        return lowest(view, legal >> start << start or legal, rules, stream)


@pytest.mark.parametrize(("step", "size"), [(1, 4), (5, 7)])
def test_parameters_arrays_and_state_mean_what_they_do_in_python(step, size):
    bot = Rotating(step, size)
    for number, position in enumerate(positions(Rules(), 3), 1):
        row = number * step % size
        start = (number * step + sum(n * step % size == row for n in range(1, number + 1)) + 3 * row + 2) % 48
        legal = position.legal_actions
        assert bot.act(position.observe()) == next((each for each in legal if each.code >= start), legal[0])


def test_other_values_and_array_lengths_compile_nothing():
    before = moves(Rotating())
    with event.install_recorder("numba:compile") as compilations:
        assert moves(Rotating(3, 1000)) != before
    assert not compilations.buffer


def test_each_match_and_each_chair_starts_from_the_state_that_init_left():
    bot = Rotating()
    assert moves(bot)[4:] == moves(bot, pairs=range(2, 3))
    shared = bot.policy(Rules())
    assert Table(Rules(), 1, [shared, shared], [2, 3]).play_pairs(0, 3)["moves"].tolist() == moves(bot, Rotating())


def test_each_game_of_a_vector_env_has_an_opponent_with_its_own_state():
    def first_games_matches(games):
        env, matches = VectorEnv(games, months=1, opponent=Rotating, seed=1), [[]]
        step = env.reset()
        for _ in range(100):
            matches[-1].append(step.observation[0].tobytes())
            step = env.step(step.action_mask.argmax(axis=1))
            matches += [[]] * int(step.terminated[0])
        return matches

    assert first_games_matches(2)[:3] == first_games_matches(1)[:6:2]


class Delegating(k.NumbaStrategy):
    def __init__(self, inner):
        self.inner = inner

    @k.policy
    def choose(self, view, legal, rules, stream):
        return k.ask(self.inner, view, legal, rules, stream)


@pytest.mark.parametrize("make", [Rotating, lambda: load_strategy("heuristic"), lambda: Delegating(Rotating())])
def test_a_bot_that_asks_a_strategy_plays_its_matches(make):
    assert moves(Delegating(make())) == moves(make())


class LikeLearned(k.NumbaStrategy):
    def __init__(self):
        self.network = Network()

    @k.policy
    def choose(self, view, legal, rules, stream):
        best, best_chance = 0, -1.0
        for action in range(k.ACTION_COUNT):
            if legal >> action & 1:
                after = k.copy(view)
                k.apply(after, action, rules)
                chance = k.winning_chance(self.network, after, view.player, rules)
                if chance > best_chance:
                    best, best_chance = action, chance
        return best


def test_a_bot_that_asks_the_network_can_play_as_learned_does():
    assert moves(LikeLearned()) == moves(load_strategy("learned"))


class Surveyor(k.NumbaStrategy):
    """Fails unless the tools agree with one another."""

    def __init__(self, mistake=False):
        self.network, self.playouts, self.worlds = Network(), k.Playouts("random"), k.states(3000)
        self.mistake = mistake

    @k.policy
    def choose(self, view, legal, rules, stream):
        seat, total, card = view.player, 0.0, k.first_index(view.stock)
        for _ in self.worlds:
            world = k.sample_world(view, rules, stream)
            assert k.count(world.hand[1 - seat]) == view.hand_size[1 - seat]
            assert k.view_of(world, seat).stock == view.stock != world.stock
            while world.phase != k.OVER:
                k.apply(world, k.random_index(k.legal_actions(world, rules), stream), rules)
            total += k.lead(world, seat)
        mean = k.mean_lead(self.playouts, view, seat, 3000, 1, rules)
        assert abs(mean - total / 3000) < 0.6 < abs(mean)
        assert mean == k.mean_lead(self.playouts, view, seat, 3000, 1, rules)
        assert k.mean_lead(self.playouts, world, seat, 1, 1, rules) == k.lead(world, seat)
        k.sample_likely_worlds(self.network, self.worlds, view, rules, stream)
        held = sum([each.hand[1 - seat] >> card & 1 for each in self.worlds])
        assert abs(held / 3000 - k.hand_odds(self.network, view, rules)[card]) < 0.04
        if self.mistake:
            k.apply(world, k.STOP, rules)
        return k.random_index(legal, stream)


def test_worlds_playouts_and_odds_agree():
    position = Round.from_cards(["1c 2c 4c 7c", "9c 5c 6c 10c"], "9a 3a 12a", piles=["", "8a 8c"], dealer=1)
    assert Surveyor().act(position.observe()) in position.legal_actions
    with pytest.raises(IllegalActionError, match="not in legal_actions"):
        Surveyor(mistake=True).act(position.observe())


def test_a_bot_with_state_serves_as_a_playout_policy():
    obs, bot = Round.deal(seed=1).observe(), Rotating()
    first, second = (playout_values(obs, np.random.default_rng(1), playouts=16, policy=bot) for _ in range(2))
    assert first == second
