"""Tournament matches, their replays and their running totals, against the reference."""

from collections import Counter

import numpy as np
from hypothesis import given

from koikoi import Match, Rules
from koikoi.engine.core.refereeing import DECISION, ILLEGAL, MATCH_END, ROUND_END, ROUND_START
from koikoi.engine.table import Replayer, Table
from koikoi.strategies.builtin import builtin_class
from tests import reference
from tests.engine.compare import (
    action_of,
    assert_same_round,
    cards_of,
    choose,
    examples,
    names,
    option_mixes,
    pair_of,
    rngs,
    seeds,
)

TIMING = ("timed_decisions", "nanoseconds")


def compiled_table(rules, seed, *players):
    return Table(rules, seed, [builtin_class(name)().policy(rules) for name in players], (1, 2))


def follow(played, tally, styles, expected_action=None):
    """Repeat an engine's round in the reference, adding to each seat's counts."""
    model = tally.start(*cards_of(played.rewound()))
    for action in (pair_of(event.action) for event in played.history if event.action):
        assert action in model.legal_actions()
        assert expected_action is None or action == expected_action(model)
        style = styles[model.player]
        style.update(decisions=1, chances_to_call=model.step == "decide")
        if action[0] == "koikoi" and not model.calls[model.player]:
            style["called_forgone"] += model.stop_points(model.player)
        model.apply(action)
    assert_same_round(played, model)
    tally.finish(model)
    for seat, style in enumerate(styles):
        count_round(style, model, seat)


def count_round(style, model, seat):
    role, won = int(model.dealer == seat), model.winner == seat
    mine, theirs = model.points[seat], model.points[1 - seat]
    for name, value in {"rounds": 1, "rounds_won": won, "points_won": mine, "points_conceded": theirs}.items():
        style[name, role] += value
    style["rounds_exhausted"] += model.ending == "exhausted"
    if model.calls[seat]:
        style.update(calls=model.calls[seat], called_rounds=1, called_lead=mine - theirs)
        style.update(called_won=won, called_lost=model.winner == 1 - seat)
    places = list(model.rules["yaku"])
    if model.ending == "lucky" and mine and not model.lucky_field:
        style["yaku", places.index("teshi" if 4 in reference.shape(model.hands[seat]) else "kuttsuki")] += 1
    elif won:
        style.update(("yaku", places.index(name)) for name in model.yaku(seat))


def counts_of(style):
    counts = Counter()
    for name in set(style.dtype.names) - set(TIMING):
        for index, value in np.ndenumerate(style[name]):
            counts[(name, *index) if index else name] = value
    return counts


@examples(30)
@given(option_mixes, seeds)
def test_compiled_matches_and_their_styles(options, seed):
    rules, styles = Rules(**options), [Counter(), Counter()]
    table, replayer = compiled_table(rules, seed, "random", "greedy"), Replayer(rules, seed)
    results = table.play_pairs(5, 2)
    assert len(results) == 4
    for index, result in enumerate(results):
        rounds = replayer.rounds(5 + index // 2, result)
        tally = reference.Match(options, rounds[0].dealer)
        for played in rounds:
            assert not tally.over
            follow(played, tally, styles[:: -1 if index % 2 else 1])
        assert tally.over
        assert result["score"].tolist() == tally.scores
        assert result["points"][: result["rounds"]].tolist() == [list(each.outcome.points) for each in rounds]
    assert [counts_of(style) for style in table.take_styles()] == styles
    assert list(replayer.differences(5, results)) == []


@examples(40)
@given(option_mixes, seeds)
def test_greedy_makes_the_moves_of_a_plain_greedy(options, seed):
    rules = Rules(**options)
    rounds = Replayer(rules, seed).rounds(0, compiled_table(rules, seed, "greedy", "greedy").play_pairs(0, 1)[0])
    tally = reference.Match(options, rounds[0].dealer)
    for played in rounds:
        follow(played, tally, [Counter(), Counter()], reference.greedy)
    assert tally.over


@examples(25)
@given(option_mixes, seeds, rngs)
def test_stepping_deals_and_shows_what_a_match_does(options, seed, rng):
    rules = Rules(**options)
    table, match = Table(rules, seed, [None, None], pauses=True), Match(rules, seed=seed, pair=3)
    tally = reference.Match(options, match.rounds[0].dealer)
    table.start(3, rng.randrange(2))
    while not tally.over:
        assert table.advance() == ROUND_START
        model = tally.start(*cards_of(match.rounds[tally.month - 1].rewound()))
        signal = table.advance()
        while not model.ending:
            seen, action = table.decision(), choose(model, rng)
            assert (signal, seen.seat, names(seen.hand)) == (DECISION, model.player, model.hands[model.player])
            assert [pair_of(each) for each in seen.legal_actions] == model.legal_actions()
            assert seen._state == match.observe()._state
            model.apply(action)
            match.apply(action_of(action))
            signal = table.advance(action_of(action).code)
        assert (signal, list(table.observe(0).outcome.points)) == (ROUND_END, model.points)
        tally.finish(model)
    assert (table.advance(), table.result.score.tolist()) == (MATCH_END, tally.scores)


def test_an_illegal_code_changes_nothing():
    table = Table(Rules(), 1, [None, None])
    table.start(0, 0)
    assert table.advance() == DECISION
    before = table.decision()
    for code in {*range(-1, 70), 2**62} - {action.code for action in before.legal_actions}:
        assert (table.advance(code), table.games["illegal_action"][0]) == (ILLEGAL, code)
        assert (table.advance(), table.decision()._state) == (DECISION, before._state)


def test_a_replay_finds_each_kind_of_damage():
    results = compiled_table(Rules(), 9, "random", "random").play_pairs(0, 4)
    results["score"][1, 0] += 1
    results["points"][2, 11, 1] += 1
    results["moves"][4, :8] ^= 0xFF
    results["bits"][5] -= 1
    results["rounds"][6] = 100
    assert list(Replayer(Rules(), 9).differences(0, results)) == [1, 2, 4, 5, 6]


def test_noise_for_moves_replays_without_harm():
    rules = Rules(blind_match=True, koikoi_limit="unlimited")
    results = compiled_table(rules, 9, "random", "random").play_pairs(0, 50)
    results.view(np.uint8)[:] = np.random.default_rng(0).integers(256, size=results.nbytes)
    replayer = Replayer(rules, 9)
    assert list(replayer.differences(0, results)) == list(range(100))
    assert all(1 <= len(replayer.rounds(0, result)) <= 12 for result in results)
