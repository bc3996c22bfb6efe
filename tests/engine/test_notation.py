"""Positions from one player's view, as text and by card name."""

import random
import re

import numpy as np
import pytest
from hypothesis import given

from koikoi import Cards, InputError, Match, Observation, Round, Rules, playout_values, sample_worlds, tree_search
from koikoi.engine.observation import Clock, packed_view
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from tests.engine.compare import deal_both, examples, mix_options, option_mixes, rngs, steps

STOP_OR_CALL = "hand 2c 4c, field 5d 6c, pile 3a 3c 9a 9c, stop-or-call"
TYPED = [
    (STOP_OR_CALL, "classic", "stop koikoi"),
    ("hand 2c 8c, field 8a 6c, opponent-pile 3a 9a, opponent-calls 1, non-dealer", "classic", "2c 8c"),
    ("hand 2c, field 8a 8b, pick-for-played 8c", "nintendo", "8a 8b"),
    ("month 6 of 6, score 3, opponent-score 5, field 8a 8b, pile 9a 9c, pick-for-drawn 8c", "classic", "8a 8b"),
    ("hand 2c 3d, field 8a, keep-or-leave 1a, opponent-shown 9a", Rules(blind_match=True), "keep leave"),
]
FACTS = ("hand", "field", "pile", "opponent_pile", "unseen", "opponent_hand_size", "opponent_shown", "turn", "phase")
FACTS += ("pending", "legal_actions", "is_dealer", "seat", "calls", "opponent_calls", "stop_points", "rules")


def facts_of(obs):
    return {name: getattr(obs, name) for name in FACTS}


def assert_comes_back(obs):
    back = Observation.from_text(obs.to_text(), obs.rules)
    assert (back, hash(back), back.history, facts_of(back)) == (obs, hash(obs), obs.history, facts_of(obs))


@examples(30)
@given(option_mixes, rngs)
def test_a_position_comes_back_from_its_text_under_any_rules(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        obs = played.observe(rng.choice([None, 0, 1]))
        assert_comes_back(obs)
        assert re.fullmatch(r"[a-z0-9 ,+/-]+", obs.to_text())  # nothing that a shell acts on
        short = Observation.from_text(obs.to_text(history=False), obs.rules)
        assert facts_of(short) == facts_of(obs)
        assert_comes_back(short)


def test_a_text_names_its_preset_its_months_and_the_score():
    for rules in ("classic", "nintendo", "koikoi-japan"):
        match = Match(rules, seed=2, months=3)
        while not match.is_over:
            assert Observation.from_text(match.observe().to_text()) == match.observe()
            match.apply(match.legal_actions[-1])
    with pytest.raises(InputError, match="rules of its own"):
        Observation.from_text(Round.deal(Rules(oya_ken=6)).observe().to_text())


@pytest.mark.parametrize("rules", [Rules(), Rules(lucky_field=6, redeal_field_triple=True)])
def test_a_lucky_deal_comes_back_for_both_seats(rules):
    lucky = [each for seed in range(900) if (each := Round.deal(rules, seed=seed)).is_over]
    assert len(lucky) > 3
    for each in lucky:
        assert_comes_back(each.observe(0))
        assert_comes_back(each.observe(1))


@pytest.mark.parametrize(("text", "rules", "legal"), TYPED)
def test_a_typed_position_plays_on_and_comes_back(text, rules, legal):
    obs = Observation.from_text(text, rules)
    assert [str(action).split()[-1] for action in obs.legal_actions] == legal.split()
    for world in sample_worlds(obs, 3, np.random.default_rng(1)):
        assert world.observe(obs.seat) == obs
        while not world.is_over:
            world.apply(world.legal_actions[-1])
            assert_comes_back(world.observe(0))


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_every_built_in_moves_in_a_typed_position(name):
    strategy = builtin_class(name)()
    for text, rules, _ in TYPED:
        obs = Observation.from_text(text, rules)
        assert strategy.act(obs) in obs.legal_actions
    if name != "random":
        assert str(strategy.act(Observation.from_text(TYPED[3][0]))) == "pick 8a"


def test_the_searches_find_the_moon_in_a_typed_position():
    obs, rng = Observation.from_text("hand 2c 8c, field 8a 6c, pile 9a 9c"), np.random.default_rng(1)
    values = playout_values(obs, rng=rng)
    assert str(max(values, key=values.get)) == str(tree_search(obs, rng=rng).best) == "play 8c"


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        lambda text: text.replace(" ", ""),
        lambda text: f'\t"{text}"\r\n'.replace(" ", " \N{NO-BREAK SPACE}"),
        lambda text: text.replace(",", "").replace("/", "").replace("opponent-", "opponent "),
        lambda text: "; ".join(reversed(text.replace("hand ", "hand: ").split(", "))),
    ],
)
def test_case_spacing_and_order_do_not_matter(respell):
    match = Match("koikoi-japan", seed=4, months=2)
    while not match.is_over:
        assert Observation.from_text(respell(match.observe().to_text())) == match.observe()
        match.apply(match.legal_actions[-1])


def test_cards_and_text_give_the_same_position():
    obs = Observation.from_cards(hand="2c 4c", field="5d 6c", pile="3a 3c 9a 9c", phase="stop-or-call")
    assert {Observation.from_text(STOP_OR_CALL): "known"}[obs] == "known"
    assert obs.to_text() == f"month 1 of 12, dealer, {STOP_OR_CALL}"
    assert "hanami-zake 5; a stop pays 5" in str(obs)
    for change in ("month 2", "seat 1", "score 1", "non-dealer", "rules nintendo", "history 3cx3a +9cx9a"):
        assert Observation.from_text(f"{STOP_OR_CALL}, {change}") != obs


def test_a_time_limit_is_no_part_of_a_position():
    obs = Observation.from_text(STOP_OR_CALL)
    assert Observation(packed_view(obs), 0, obs.legal_actions, obs.rules, Clock(5.0, 1.0)) == obs


def test_the_cards_that_are_out_tell_who_dealt():
    played = Round.deal(seed=1)
    while not played.is_over:
        obs = played.observe()
        text = obs.to_text(history=False).replace("non-dealer", "").replace("dealer", "")
        assert Observation.from_text(text).is_dealer == obs.is_dealer
        played.apply(played.legal_actions[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a position"),
        ("hand 2c 13a", "'13a' is not a card"),
        ("hand 2c 2c", "2c is named twice"),
        ("hand 2c, field 2c", "2c is in hand and in field"),
        ("hand 2c, feild 3a", "unknown part of a position 'feild'; did you mean 'field'"),
        ("hand 2c, hand 3c", "gives its hand twice"),
        ("hand 2c, month 13", "month must be a whole number from 1 to 12, not 13"),
        ("hand 2c, score 1.5", "a whole number follows 'score'"),
        ("hand 2c, dealer 1", "nothing follows 'dealer'"),
        ("hand 1a 2a 3a 4a 5a 6a 7a 8a 9a", "at most 8 cards, but the player has 9"),
        ("field 2c", "has no card"),
        ("hand 2c, field 5a 5b 5c 5d", "all four cards of a month, as it has 5a 5b 5c 5d"),
        ("hand 1a 1b 1c 1d", "a lucky hand is never played, and 1a 1b 1c 1d is one"),
        (f"hand 1a 2a 3a 4a 5a 6a 7a, field {Cards.from_bits(0xCCCCCCCC)}", "have 16 cards, but at most 12"),
        ("hand 2c, opponent-hand-size 5", "the player has 1 and the opponent has 5 cards"),
        ("hand 2c, opponent-pile 3a 9a", "the opponent has a yaku, so must have called"),
        ("hand 2c, calls 1", "has no yaku"),
        ("hand 2c, pile 3a 9a, calls 2", "there are 2 calls, and koikoi_limit allows 1"),
        ("hand 2c, stop-or-call", "no yaku to stop on"),
        ("pile 3a 9a, stop-or-call", "stops without being asked"),
        ("hand 2c, pick-for-played", "needs its pending card"),
        ("hand 2c, field 8a, pick-for-played 8c", "the field has 1 for 8c"),
        ("hand 2c, opponent-shown 9a", "9a is shown, but only blind_match"),
        ("hand 2c, multiplier 2", "multiplier is 1, not 2"),
        ("hand 2c, field 5d 6c, history 5d 6c", "do not allow 6c"),
        ("hand 2c, field 5d 5c, history 5d +5c", "field is empty, not 5c 5d"),
        ("hand 2c, pile 5d 5c, history 5d +6c", "before the history, 5d is in the player's pile and in the opp"),
        ("hand 2c, history 5d?", "'?' is no move"),
        ("hand " + "2c " * 1000, "at most 2,000 characters"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_position_is_refused_with_what_is_at_fault(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Observation.from_text(text)


def test_a_damaged_line_is_refused_or_plays_out():
    rng, accepted = random.Random(3), 0
    for _ in range(40):
        played, model = deal_both(mix_options(rng), rng)
        for _ in steps(played, model, rng):
            words = played.observe().to_text(history=rng.random() < 0.5).split()
            words[rng.randrange(len(words))] = rng.choice(["", "", "0", "7", "waiting", "koikoi", *words])
            try:
                obs = Observation.from_text(" ".join(words), played.rules)
            except InputError:
                continue
            accepted += 1
            for world in sample_worlds(obs, 1, np.random.default_rng(1)) if obs.legal_actions else ():
                while not world.is_over:
                    world.apply(rng.choice(world.legal_actions))
                places = [*world.hands, *world.piles, world.field, world.stock]
                assert sorted(card.index for place in places for card in place) == list(range(48))
    assert accepted > 50
