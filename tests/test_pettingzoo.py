import runpy
import sys

import numpy as np
import pytest

from koikoi import Card, IllegalActionError, InputError, Match, Round, Rules
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.parsing import parse_players
from tests.conftest import ROOT

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, render_test, seed_test

from koikoi import decode, encode
from koikoi.pettingzoo import env

EXAMPLE = ROOT / "examples" / "pettingzoo_policy.py"
WILD = Rules(blind_match=True, forced_match=True, field_multiplier=True, koikoi_limit="unlimited", months=3)

# PettingZoo excuses only its own games, by name, for the dict that carries an action mask.
pytestmark = pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent probably)")


@pytest.mark.parametrize("rules", ["classic", "nintendo", "koikoi-japan", WILD], ids=str)
def test_pettingzoo_own_tests(rules):
    api_test(env(rules, months=3), num_cycles=200)
    seed_test(lambda: env(rules, months=3), num_cycles=200)


def test_rendering():
    render_test(lambda render_mode: env(months=1, render_mode=render_mode))
    with pytest.raises(InputError, match="did you mean 'human'"):
        env(render_mode="humane")


def test_an_episode_is_the_match_of_its_seed():
    game, rewards = env(months=2), {}
    game.reset(seed=7)
    game.reset()
    match = Match(seed=7, months=2, pair=1)
    for agent in game.agent_iter():
        observation, rewards[agent], terminated, _, _ = game.last()
        if terminated:
            game.step(None)
            continue
        assert (agent, rewards[agent]) == (f"player_{match.player}", 0)
        assert np.array_equal(observation["observation"], encode(match.observe())["observation"])
        assert observation["action_mask"].nonzero()[0].tolist() == [action.code for action in match.legal_actions]
        game.step(match.legal_actions[0].code)
        match.apply(match.legal_actions[0])
    assert rewards == {f"player_{match.winner}": 1, f"player_{1 - match.winner}": -1}


def test_an_episode_always_has_a_move():
    seed = next(seed for seed in range(2000) if Match(seed=seed, months=1).is_over)
    game = env(months=1)
    game.reset(seed=seed)
    assert game.last()[0]["action_mask"].sum() == 8


def test_the_documented_layout():
    position = Round.from_cards(
        ["3c 1c", "2c 4c"], "3a 3b", piles=["5c 5d", "6c 6d"], stock="12d", dealer=1, month=2, score=(20, 60)
    )
    position.apply("play 2c")
    position.apply("play 3c")
    encoded = encode(position.observe())
    planes, numbers = encoded["observation"][:384].reshape(8, 48), encoded["observation"][384:]
    places = ["1c", "2c 3a 3b 12d", "5c 5d", "6c 6d", "3c", str(position.observe().unseen), "", "2c"]
    assert [plane.nonzero()[0].tolist() for plane in planes] == [
        [Card(name).index for name in place.split()] for place in places
    ]
    assert numbers[:18].nonzero()[0].tolist() == [1, 7]
    assert numbers[18:].tolist() == pytest.approx([0, 10 / 12, 1 / 8, 1, 0, 0, 1 / 6, 0, 1 / 2, -2 / 3])
    assert [str(decode(position.observe(), code)) for code in encoded["action_mask"].nonzero()[0]] == [
        "pick 3a",
        "pick 3b",
    ]


@pytest.mark.parametrize(("action", "error"), [(48, IllegalActionError), (52, InputError), (None, InputError)])
def test_a_bad_action_changes_nothing(action, error):
    game = env(render_mode="ansi")
    game.reset(seed=1)
    before = game.render()
    with pytest.raises(error):
        game.step(action)
    assert game.render() == before


def test_the_example_plays_in_the_environment_and_as_a_player(capsys):
    runpy.run_path(str(EXAMPLE))["main"](10)
    assert int(capsys.readouterr().out.split()[3]) > 5
    strategy = load_player(parse_players([str(EXAMPLE)])[0]).create(np.random.default_rng(0))
    position = Round.from_cards(["3c 1c", "2c 4c"], "3a", piles=["9a", ""], stock="12d")
    while not position.is_over:
        position.apply(strategy.act(position.observe()))
    assert position.outcome.points == (5, 0)


def test_the_state_has_what_both_agents_see():
    game = env(months=1)
    game.reset(seed=1)
    state, hands = game.state(), game.unwrapped.match.round.hands
    assert state in game.state_space
    assert [half[:48].nonzero()[0].tolist() for half in state.reshape(2, 412)] == [
        [card.index for card in hand] for hand in hands
    ]


@pytest.mark.parametrize(
    ("extra", "library"), [("pettingzoo", "pettingzoo"), ("gymnasium", "gymnasium"), ("openspiel", "pyspiel")]
)
def test_a_missing_extra_is_named(extra, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ModuleNotFoundError, match=rf"pip install '\.\[{extra}\]'"):
        runpy.run_path(str(ROOT / "koikoi" / f"{extra}.py"))


def test_nothing_works_before_a_reset():
    with pytest.raises(AttributeError, match="agents cannot be accessed before reset"):
        _ = env().agents
    with pytest.raises(AttributeError, match="before reset"):
        env().last()
