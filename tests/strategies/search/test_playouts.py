"""Rounds played in vector lanes end exactly as they do when played one decision at a time."""

import pytest

from koikoi import Cards, Phase
from koikoi.engine.core.chance import LANES, noise, pick
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.bits import first_index, shift_down
from koikoi.engine.machine.records import new
from koikoi.engine.round import round_of, state_of
from koikoi.strategies.greedy import Greedy
from koikoi.strategies.search.playouts import Evaluator, Worlds, greedy_playouts, random_playouts
from tests.strategies.positions import RULE_SETS, positions

FIRST_ON_A_SET_COIN = {Phase.PICK_FOR_PLAYED: 1, Phase.PICK_FOR_DRAWN: 2, Phase.KEEP_OR_LEAVE: 4}


def random_action(position, word):
    legal = position.legal_actions
    if position.phase == Phase.PLAY:
        return f"play {Cards.from_bits(pick(sum(1 << action.code for action in legal), word))}"
    if position.phase == Phase.STOP_OR_CALL:
        return legal[bool(word & 8)]
    return legal[not word & FIRST_ON_A_SET_COIN[position.phase]]


def greedy_action(position, word, greedy=Greedy()):  # noqa: B008
    return greedy.act(position.observe())


def lead_by_steps(position, lane_key, choose):
    state, order, first_turn = state_of(position), [], position.turn
    stock, has_drawn = int(state.stock), position.phase not in (Phase.PLAY, Phase.PICK_FOR_PLAYED)
    while stock:
        order.append(first_index(pick(stock, shift_down(noise(lane_key, len(order) + has_drawn), 32))))
        stock ^= 1 << order[-1]
    position = round_of(state, order, position.rules)
    while not position.is_over:
        position.apply(choose(position, noise(lane_key, position.turn - first_turn)))
    return position.outcome.points[0] - position.outcome.points[1]


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
@pytest.mark.parametrize(("evaluate", "choose"), [(random_playouts, random_action), (greedy_playouts, greedy_action)])
def test_lanes_agree_with_steps_from_every_phase(rules, evaluate, choose):
    starts, worlds = list(positions(rules, 30)), new(Worlds)
    assert {each.phase for each in starts} >= {Phase.PLAY, Phase.PICK_FOR_PLAYED, Phase.PICK_FOR_DRAWN}
    for key in range(0, len(starts) - LANES, LANES):
        batch = starts[key : key + LANES]
        worlds.states[:] = [state_of(each) for each in batch]
        evaluate(worlds, key, options_of(rules), new(Evaluator))
        assert worlds.values.tolist() == [
            lead_by_steps(each, noise(key, lane), choose) for lane, each in enumerate(batch)
        ]
