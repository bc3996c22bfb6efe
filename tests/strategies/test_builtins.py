import dataclasses

import numpy as np
import pytest

from koikoi import Action, InputError, Network, Observation, Round, Rules, playout_values, sample_worlds, tree_search
from koikoi.engine.rules import PRESETS
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from koikoi.strategies.champion import Champion
from koikoi.strategies.loading.copies import check_version
from koikoi.strategies.notes import listening
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.training.curve import rate_policies
from tests.conftest import ROOT
from tests.strategies.positions import RULE_SETS, positions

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


def test_a_run_whose_champion_had_weights_of_version_1_must_replace_it(monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "released")
    older, newer, learned = parse_players(
        ["champion:weights=94dc598/weights.npz", "champion:weights=66836b6/weights.npz", "learned"]
    )
    check_version(older, Rules())
    check_version(dataclasses.replace(newer, version="2"), Rules())
    for stored in (
        dataclasses.replace(older, version="2"),
        dataclasses.replace(learned, parameters=[("version", "2")]),
    ):
        with pytest.raises(InputError, match="--replace"):
            check_version(stored, Rules())


@pytest.mark.parametrize("name", ["learned", "montecarlo", "ismcts", "champion"])
def test_a_search_notes_the_values_that_chose_its_move(name):
    quiet, heard = (builtin_class(name)(**LIGHT[name]) for _ in range(2))
    agreeing = []
    for obs in (position.observe() for position in positions(Rules(), 3)):
        with listening((notes := []).append):
            action = heard.act(obs)
        assert action == quiet.act(obs)
        assert len(notes) <= (len(obs.legal_actions) > 1)
        for note in notes:
            assert list(note.values) == list(map(str, obs.legal_actions))
            agreeing.append(note.values[str(action)] == max(note.values.values()))
    assert len(agreeing) > 20
    assert np.mean(agreeing) >= {"ismcts": 0.7, "champion": 0.95}.get(name, 1)  # these go by more than the mean


@pytest.mark.parametrize("history", [True, False])
@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_each_and_every_search_works_from_a_typed_position(rules, history):
    players = [builtin_class(name)(**LIGHT.get(name, {})) for name in BUILTIN_NAMES]
    rng, network = np.random.default_rng(1), Network()
    for position in positions(rules, 3):
        obs = Observation.from_text(position.observe().to_text(history=history), rules)
        assert all(player.act(obs) in obs.legal_actions for player in players)
        for values in (
            playout_values(obs, rng, playouts=16),
            tree_search(obs, rng, sims=32, evaluator=network).values,
            Champion(sims=32).winning_chances(obs),
        ):
            assert (tuple(values), np.isfinite(list(values.values())).all()) == (obs.legal_actions, True)
        assert sum(network.hand_odds(obs).values()) == pytest.approx(obs.opponent_hand_size - len(obs.opponent_shown))
        for world in (*sample_worlds(obs, 1, rng), *sample_worlds(obs, 1, rng, network=network)):
            assert world.observe() == obs
