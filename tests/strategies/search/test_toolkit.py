from collections import Counter

import numpy as np
import pytest

from koikoi import (
    Action,
    BatchStrategy,
    IllegalActionError,
    InputError,
    Round,
    Rules,
    compiled,
    playout_values,
    sample_worlds,
    tree_search,
)
from koikoi.strategies.greedy import Greedy
from tests.strategies.positions import RULE_SETS, positions


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def cup_in_reach():
    """Seat 1 moves, and makes two sake yaku by taking the cup."""
    return Round.from_cards(
        ["1c 2c", "4c 9c 5c"], "9a 6c", piles=["", "3a 3c 8a 8c"], rules=Rules(koikoi_limit=0)
    ).observe()


def replayed(world, position):
    """The round of `position` played again, with the opponent dealt the hand that `world` implies."""
    start, opponent = position.rewound(), 1 - position.player
    hands = list(start.hands)
    hands[opponent] = (start.hands[opponent] - position.hands[opponent]) | (
        world.hands[opponent] - set(start.stock[: len(start.stock) - len(position.stock)])
    )
    stock = start.stock[: len(start.stock) - len(position.stock)] + world.stock
    again = Round.from_cards(hands, start.field, stock=stock, month=start.month, dealer=start.dealer, rules=start.rules)
    for event in position.history:
        if event.action:
            again.apply(event.action)
    return again


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_every_sampled_world_could_have_led_to_the_observation(rules, rng):
    for position in positions(rules, 12):
        for world in sample_worlds(position.observe(), 2, rng):
            again = replayed(world, position)
            assert (again.history, again.hands, again.stock) == (position.history, world.hands, world.stock)


def test_worlds_are_drawn_evenly_and_hold_no_lucky_hand(rng):
    obs = Round.deal(seed=1).observe()
    hands = [world.hands[1] for world in sample_worlds(obs, 4000, rng)]
    shares = Counter(card for hand in hands for card in hand)
    assert set(shares) == obs.unseen
    assert np.array(list(shares.values())) / 4000 == pytest.approx(0.25, abs=0.03)
    shapes = {tuple(Counter(card.month for card in hand).values()) for hand in hands}
    assert not any(4 in shape or shape == (2, 2, 2, 2) for shape in shapes)


@compiled.policy
def first_legal(view, legal, rules, stream):
    return compiled.first_index(legal)


@pytest.mark.parametrize(
    "policy", ["random", "greedy", "heuristic", Greedy(), first_legal, lambda obs: obs.legal_actions[0]]
)
def test_both_searches_find_the_win_under_any_policy(cup_in_reach, rng, policy):
    values = playout_values(cup_in_reach, rng, playouts=48, policy=policy)
    assert max(values, key=values.get) == Action("play 9c")
    assert values[Action("play 9c")] > 19.9
    result = tree_search(cup_in_reach, rng, sims=150, policy=policy)
    assert result.best == Action("play 9c")
    assert sum(result.visits.values()) == 160


@compiled.evaluator
def wants_the_iris_on_the_field(world, seat, rules):
    return 0.0 if world.hand[seat] & 1 << 18 else 1.0


@pytest.mark.parametrize("evaluator", [wants_the_iris_on_the_field, lambda world, seat: "5c" not in world.hands[seat]])
def test_the_tree_follows_an_evaluator(cup_in_reach, rng, evaluator):
    result = tree_search(cup_in_reach, rng, sims=64, evaluator=evaluator, exploration=0.3)
    assert result.best == Action("play 5c")
    assert result.values[result.best] == 1


def test_the_network_guides_both_searches_for_either_seat(cup_in_reach, rng):
    mirrored = Round.from_cards(["4c 9c 5c", "1c 2c 7c"], "9a 6c", piles=["3a 3c 8a 8c", ""], rules=cup_in_reach.rules)
    for obs in (cup_in_reach, mirrored.observe()):
        values = playout_values(obs, rng, playouts=48, policy="learned")
        result = tree_search(obs, rng, sims=150, evaluator="learned")
        assert max(values, key=values.get) == result.best == Action("play 9c")
        assert values[result.best] > 19.9
        assert 12 < result.values[result.best] < 28


def test_a_call_is_judged_without_seeing_the_stock(rng):
    """On its last turn a caller improves less than half the time, unless the search peeks."""
    position = Round.from_cards(["3c 4c", "5c 6c"], "3a", piles=["9a 9c", ""], stock="12c")
    position.apply("play 3c")
    result = tree_search(position.observe(), rng, sims=20_000, policy="random")
    assert result.best == Action("stop")
    assert result.values[Action("stop")] == 5
    assert result.values[Action("koikoi")] < 2


def test_errors_in_a_callback_reach_the_caller(cup_in_reach, rng):
    with pytest.raises(ZeroDivisionError):
        tree_search(cup_in_reach, rng, evaluator=lambda world, seat: 1 / 0)
    with pytest.raises(InputError, match="finite number"):
        tree_search(cup_in_reach, rng, evaluator=lambda world, seat: None)
    with pytest.raises(IllegalActionError):
        playout_values(cup_in_reach, rng, policy=compiled.policy(lambda view, legal, rules, stream: 99))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda obs, rng: tree_search(obs, rng, sims=0), "sims"),
        (lambda obs, rng: tree_search(obs, rng, exploration=float("nan")), "exploration"),
        (lambda obs, rng: tree_search(obs, rng, policy="greddy"), "'greedy'"),
        (lambda obs, rng: tree_search(obs, rng, policy=Greedy), "instance"),
        (lambda obs, rng: tree_search(obs, rng, evaluator=3), "evaluator"),
        (lambda obs, rng: tree_search(obs, rng, evaluator="greedy"), "'learned'"),
        (lambda obs, rng: tree_search(obs, 3), "Generator"),
        (lambda obs, rng: playout_values(Round.deal(seed=1), rng), "observe"),
        (lambda obs, rng: playout_values(Round.deal(seed=1).observe(1), rng), "no decision"),
        (lambda obs, rng: sample_worlds(obs, 10**9, rng), "count"),
    ],
)
def test_bad_input(cup_in_reach, rng, call, cause):
    with pytest.raises(InputError, match=cause):
        call(cup_in_reach, rng)


def test_a_misspelt_field_in_compiled_code_is_named_with_its_place(cup_in_reach, rng):
    with pytest.raises(InputError, match=r"test_toolkit.py, line \d+.*unknown field 'feild'; did you mean 'field'"):
        playout_values(cup_in_reach, rng, policy=compiled.policy(lambda view, legal, rules, stream: view.feild))


def test_python_on_top_of_a_compiled_strategy_is_not_skipped_in_playouts(cup_in_reach, rng):
    class Broken(Greedy):
        def act(self, obs):
            return 1 / 0

    with pytest.raises(ZeroDivisionError):
        playout_values(cup_in_reach, rng, policy=Broken())


class Lowest(BatchStrategy):
    def __init__(self):
        self.sizes = []

    def act_many(self, batch):
        self.sizes.append(len(batch))
        return batch.action_mask.argmax(axis=1)


def test_a_batched_policy_plays_the_worlds_out_together():
    obs, batched = Round.deal(seed=7).observe(), Lowest()
    together, alone = (
        playout_values(obs, np.random.default_rng(1), playouts=64, policy=policy)
        for policy in (batched, lambda obs: obs.legal_actions[0])
    )
    first = obs.legal_actions[0]  # the later ones get other stocks, since a batch draws random numbers too
    assert (together[first], max(batched.sizes)) == (alone[first], 64)
    assert tree_search(obs, np.random.default_rng(1), sims=32, policy=batched).best in obs.legal_actions
