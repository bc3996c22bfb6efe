"""Rounds played in byte lanes end exactly as they do when played one decision at a time."""

import random

import numpy as np
import pytest

from koikoi import Phase, Round, Rules, playout_values
from koikoi.engine.actions import bits_of
from koikoi.engine.core.chance import Stream, random_word
from koikoi.engine.core.options import options_of
from koikoi.engine.lanes.piles import yaku_tables
from koikoi.engine.machine.records import new
from koikoi.engine.observation import view_of
from koikoi.engine.round import round_of
from koikoi.strategies.greedy import Greedy
from koikoi.strategies.search.evaluators import playouts_by
from koikoi.strategies.search.flat import flat_settings, search_flat
from koikoi.strategies.search.playouts import MAX_BATCH, Worlds, greedy_playouts, random_playouts
from tests.engine.compare import OUTSIDE_THE_LANES, mix_options, state_of
from tests.strategies.positions import RULE_SETS, positions

FIRST_ON_A_SET_COIN = {Phase.PICK_FOR_PLAYED: 8, Phase.PICK_FOR_DRAWN: 16, Phase.KEEP_OR_LEAVE: 32}
CALL_COIN = 64


def random_words(key, lane):
    """xorshift128+, written out again."""
    older, newer = (random_word(key, lane // 8 * 2 + index) % 2**64 for index in range(2))
    while True:
        older ^= older << 23 & 2**64 - 1
        older, newer = newer, older ^ newer ^ older >> 17 ^ newer >> 26
        yield older + newer


def turns_of_luck(key, lane, plays_by_chance):
    """For each turn: its coins, and the fractions that pick the card to play and the card to draw."""
    words = random_words(key, lane)

    def fraction():
        return ((next(words), next(words))[lane % 2] >> lane % 8 // 2 * 16 & 0xFFFF) / 2**16

    return [(next(words) >> lane % 8 * 8, plays_by_chance and fraction(), fraction()) for _ in range(25)]


def random_action(position, coins, fraction):
    legal = position.legal_actions
    if position.phase == Phase.PLAY:
        return legal[int(fraction * len(legal))]
    if position.phase == Phase.STOP_OR_CALL:
        return legal[bool(coins & CALL_COIN)]
    return legal[not coins & FIRST_ON_A_SET_COIN[position.phase]]


def greedy_action(position, coins, fraction, greedy=Greedy()):  # noqa: B008
    return greedy.act(position.observe())


def lead_by_steps(position, key, lane, choose):
    luck, first_turn = turns_of_luck(key, lane, choose is random_action), position.turn
    stock = sorted(card.index for card in position.stock)
    draws = luck[position.phase not in (Phase.PLAY, Phase.PICK_FOR_PLAYED) :][: len(stock)]
    order = [stock.pop(int(fraction * len(stock))) for *_, fraction in draws]
    position = round_of(state_of(position), order, position.rules)
    while not position.is_over:
        position.apply(choose(position, *luck[position.turn - first_turn][:2]))
    return position.outcome.points[0] - position.outcome.points[1]


def assert_lanes_agree(starts, key, rules):
    worlds = new(Worlds)
    worlds.count, worlds.states[: len(starts)] = len(starts), [state_of(each) for each in starts]
    for name, evaluate, choose in (
        ("random", random_playouts, random_action),
        ("greedy", greedy_playouts, greedy_action),
    ):
        evaluate(worlds, key, options_of(rules), playouts_by(name, rules))
        expected = [lead_by_steps(each, key, lane, choose) for lane, each in enumerate(starts)]
        assert worlds.values[: len(starts)].tolist() == expected, (name, rules)


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_lanes_agree_with_steps_from_every_phase(rules):
    starts = list(positions(rules, 15))
    assert {each.phase for each in starts} >= {Phase.PLAY, Phase.PICK_FOR_PLAYED, Phase.PICK_FOR_DRAWN}
    for first in range(0, len(starts), MAX_BATCH):
        assert_lanes_agree(starts[first : first + MAX_BATCH], first, rules)


def test_lanes_agree_with_steps_under_random_rules():
    rng = random.Random(1)
    rule_sets = [rules for _ in range(150) if yaku_tables(rules := Rules(**mix_options(rng))) is not None]
    assert len(rule_sets) > 30
    for key, rules in enumerate(rule_sets):
        assert_lanes_agree(list(positions(rules, 4))[:MAX_BATCH], key, rules)


@pytest.mark.parametrize("policy", ["random", "greedy"])
@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_view_spread_over_the_lanes_gives_the_values_of_its_worlds_loaded_singly(rules, policy):
    def values(obs, spread):
        settings = flat_settings(80 * len(obs.legal_actions), playouts_by(policy, rules))
        settings.in_full, settings.evaluator.in_lanes = True, spread
        search_flat(view_of(obs), bits_of(obs.legal_actions), options_of(rules), new(Stream), settings)
        return settings.values.tolist()

    for position in positions(rules, 6):
        assert values(position.observe(), spread=True) == values(position.observe(), spread=False)


@pytest.mark.parametrize("policy", ["random", "greedy"])
def test_rules_that_do_not_fit_the_lanes_give_the_same_values(policy):
    assert yaku_tables(OUTSIDE_THE_LANES) is None
    lanes, singly = (
        playout_values(Round.deal(rules, seed=7).observe(), np.random.default_rng(1), playouts=8000, policy=policy)
        for rules in (Rules(), OUTSIDE_THE_LANES)
    )
    assert singly == pytest.approx(lanes, abs=0.5)
