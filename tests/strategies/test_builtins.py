import dataclasses

import pytest

from koikoi import Action, InputError, Round, Rules
from koikoi.engine.rules import PRESETS
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.loading.copies import check_version
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.training.quick_rating import rate_policies
from tests.strategies.positions import RULE_SETS

LIGHT = {"heuristic": {}, "learned": {}} | {name: {"sims": 200} for name in ("montecarlo", "ismcts", "champion")}


def policy(name, rules):
    return builtin_class(name)(**LIGHT.get(name, {})).policy(rules)


@pytest.mark.parametrize("name", LIGHT)
@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_each_beats_random_under_every_rule_set(name, rules):
    assert rate_policies(policy(name, rules), policy("random", rules), rules, seed=1, pairs=12).elo_low > 0


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_the_shipped_weights_beat_the_heuristic_under_every_rule_set(rules):
    assert rate_policies(policy("learned", rules), policy("heuristic", rules), rules, seed=1, pairs=500).elo_low > 20


@pytest.mark.parametrize(("name", "least"), [("heuristic", 60), ("learned", 170)])
def test_strength_over_greedy(name, least):
    assert rate_policies(policy(name, Rules()), policy("greedy", Rules()), Rules(), seed=1, pairs=4000).elo_low > least


@pytest.mark.parametrize("name", ["learned", "champion"])
@pytest.mark.parametrize(("score", "choice"), [((20, 20), "stop"), ((20, 27), "koikoi")])
def test_the_networks_play_for_the_match(name, score, choice):
    """In the last month, five points win a level match, and lose one that is seven behind."""
    position = Round.from_cards(
        ["3c 4c 7c", "5c 6c 10c"], "3a 1c", piles=["9a 9c", ""], stock="12c", month=12, score=score
    )
    position.apply("play 3c")
    assert builtin_class(name)().act(position.observe()) == Action(choice)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("ismcts", {"sims": 0}),
        ("ismcts", {"exploration": -1}),
        ("montecarlo", {"playout": "x"}),
        ("champion", {"sims": -1}),
        ("heuristic", {"caution": -1}),
    ],
)
def test_parameters_out_of_range(name, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        builtin_class(name)(**parameters)


def test_heuristic_does_not_call_into_a_yaku_that_is_there_for_the_taking():
    rules = Rules(koikoi_limit="unlimited", call_multiplier="own", yaku={"kasu": {"needs": 2}})
    heuristic, greedy = (builtin_class(name)().policy(rules) for name in ("heuristic", "greedy"))
    assert rate_policies(heuristic, greedy, rules, 1, 300).elo_low > 0


def test_a_run_with_the_older_heuristic_goes_on_only_where_it_plays_the_same():
    older = dataclasses.replace(parse_players(["heuristic"])[0], version="1")
    for rules in PRESETS.values():
        check_version(older, rules)
    with pytest.raises(InputError, match="--replace"):
        check_version(older, Rules(yaku={"kasu": {"needs": 2}}))
