import pickle
import random
from collections import Counter

import numpy as np
import pytest

from koikoi import IllegalActionError, InputError, Match, Round, Rules, encode, load_strategy, run_tournament
from koikoi.engine.rules import PRESETS
from tests.conftest import ROOT

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr  # noqa: E402

from koikoi.openspiel import sample_state  # noqa: E402


def game_of(rules="classic", months=1):
    return pyspiel.load_game("koikoi", {"rules": rules, "months": months})


def random_states(game, seed):
    """Every state of a random match. The same object, moving on."""
    rng, state = random.Random(seed), game.new_initial_state()
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


def first_decision(game):
    return next(state for state in random_states(game, 1) if state.is_player_node())


@pytest.mark.parametrize("preset", PRESETS)
def test_it_passes_openspiels_own_test(preset):
    pyspiel.random_sim_test(game_of(preset, months=2), num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_plays_as_a_match_does_with_the_same_cards(preset):
    for seed in range(10):
        rng, match = random.Random(seed), Match(preset, seed=seed, months=3)
        observations = []
        while not match.is_over:
            observations.append(match.observe())
            match.apply(rng.choice(match.legal_actions))
        state, seen = game_of(preset, months=3).new_initial_state(), []
        state.apply_action(match.rounds[0].dealer)
        for played in match.rounds:
            dealt = played.rewound()
            for card in (*dealt.hands[0], *dealt.hands[1], *dealt.field):
                state.apply_action(card.index)
            for event in played.history:
                if event.action:
                    seen.append((state.observe().legal_actions, state.observation_tensor()))
                state.apply_action(event.action.code if event.action else event.card.index)
        assert seen == [(obs.legal_actions, encode(obs)["observation"].tolist()) for obs in observations]
        assert (state.is_terminal(), state.returns()) == (True, {0: [1, -1], 1: [-1, 1], None: [0, 0]}[match.winner])


def test_a_void_deal_is_dealt_again():
    state = game_of().new_initial_state()
    for action in (0, *range(8, 40, 2), *range(8)):  # the field has two whole months
        state.apply_action(action)
    assert state.chance_outcomes() == [(card, 1 / 48) for card in range(48)]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_resampled_state_looks_the_same_to_its_player_alone(preset):
    game, sampler, differences = game_of(preset, months=2), random.Random(1).random, 0
    for state in random_states(game, 2):
        for player in (0, 1):
            world = state.resample_from_infostate(player, sampler)
            assert world.information_state_string(player) == state.information_state_string(player)
            assert world.observation_tensor(player) == state.observation_tensor(player)
            differences += world.information_state_string(1 - player) != state.information_state_string(1 - player)
            assert len(world.history()) == len(state.history()) or state.is_chance_node()
    assert differences > 10


def test_resampling_gives_every_unseen_card_its_chance():
    state, sampler = first_decision(game_of()), random.Random(1).random
    player = state.current_player()
    hands = [state.resample_from_infostate(player, sampler).observe(1 - player).hand for _ in range(400)]
    counts = Counter(card for hand in hands for card in hand)
    assert set(counts) == set(state.observe().unseen)
    assert 65 < min(counts.values()) <= max(counts.values()) < 135


def test_an_information_state_remembers_and_an_observation_does_not():
    texts = [each.information_state_string(0) for each in random_states(game_of(months=2), 3) if each.is_player_node()]
    assert (len(set(texts)), texts[-1].count("month")) == (len(texts), 2)
    *_, last = random_states(game_of(months=2), 3)
    assert (last.observation_string(0).count("month"), "moves" in last.observation_string(0)) == (1, False)


def test_openspiels_algorithms_run_on_it():
    game = game_of()
    state, rng = first_decision(game), np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 30, random_state=rng)
    assert bot.step(state) in state.legal_actions()
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(5):
        solver.iteration()
    assert sum(solver.average_policy().action_probabilities(state).values()) == pytest.approx(1)


def test_a_strategy_plays_a_seat():
    state, greedy = first_decision(game_of()), load_strategy("greedy")
    action = greedy.act(state.observe())
    assert state.action_to_string(action.code) == str(action)


def test_a_state_is_sampled_from_an_observation_in_any_month():
    obs = Round.deal("nintendo", seed=1, month=5).observe()
    state = sample_state(obs, np.random.default_rng(1)).resample_from_infostate(obs.seat, random.Random(1).random)
    assert state.observation_tensor() == encode(obs)["observation"].tolist()
    while not state.is_terminal():
        state.apply_action(random.Random(len(state.history())).choice(state.legal_actions()))
    assert state.observe(0).outcome.ends_match


def test_the_example_plays_a_tournament(tmp_path):
    players = [f"bot={ROOT}/examples/rl/openspiel_ismcts.py:sims=10", "random"]
    standings = run_tournament(players, matches=4, months=2, workers=1, out=tmp_path / "run")
    assert (standings["bot"].matches, standings.forfeits) == (4, ())


def test_bad_input_is_refused_and_changes_nothing():
    state = first_decision(game_of())
    before = str(state), state.history()
    for action in (-2, 48, 10**6):
        with pytest.raises(IllegalActionError, match="the legal ones are"):
            state.apply_action(action)
    assert (str(state), state.history()) == before
    with pytest.raises(InputError, match="did you mean 'classic'"):
        game_of("clasic")
    with pytest.raises(InputError, match="months must be"):
        game_of(months=13)


def test_a_game_and_its_states_pickle_with_their_rules():
    game = pickle.loads(pickle.dumps(game_of("nintendo")))
    obs = Round.deal(Rules(yaku={"kasu": {"needs": 2}}), seed=1).observe()
    assert first_decision(game).observe() == first_decision(game_of("nintendo")).observe()
    for state in (first_decision(game), sample_state(obs, np.random.default_rng(1))):
        copy = pickle.loads(pickle.dumps(state))
        assert (copy.observe(), copy.history(), str(copy)) == (state.observe(), state.history(), str(state))
