import itertools
import pickle
import shlex
import shutil
import sys

import numpy as np
import pytest

from koikoi import BatchStrategy, IllegalActionError, InputError, Match, Rules, Strategy, VectorEnv, decode, encode
from koikoi.engine.rules import PRESETS
from koikoi.strategies.greedy import Greedy
from tests.conftest import ROOT

WILD = Rules(blind_match=True, forced_match=True, field_multiplier=True, koikoi_limit="unlimited", oya_ken=3)
RULE_SETS = [*PRESETS, WILD]
GREEDY = Greedy()


def any_legal(step, rng):
    return (rng.random(step.action_mask.shape) + step.action_mask).argmax(axis=1)


def alike(first, second):
    return all(np.array_equal(value, getattr(second, name)) for name, value in vars(first).items())


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_one_game_is_the_pettingzoo_environment(rules):
    pytest.importorskip("pettingzoo")
    from koikoi.pettingzoo import env

    ours, theirs, rng = VectorEnv(1, rules, months=2, seed=5), env(rules, months=2), np.random.default_rng(1)
    step, episodes = ours.reset(), 0
    theirs.reset(seed=5)
    while episodes < 20:
        observation = theirs.last()[0]
        assert theirs.agent_selection == f"player_{step.player[0]}"
        assert np.array_equal(step.observation[0], observation["observation"])
        assert np.array_equal(step.action_mask[0], observation["action_mask"])
        actions = any_legal(step, rng)
        step = ours.step(actions)
        theirs.step(actions[0])
        assert step.rewards[0].tolist() == list(theirs.rewards.values())
        assert step.terminated[0] == theirs.terminations["player_0"]
        if step.terminated[0]:
            episodes += 1
            theirs.reset()


def let_greedy_move(match):
    while not match.is_over and match.player == 1:
        match.apply(Greedy().act(match.observe()))


def paid(match):
    return np.sum([each.outcome.points if each.is_over else (0, 0) for each in match.rounds], axis=0)


@pytest.mark.parametrize(("months", "opponent"), [(1, None), (3, None), (1, "greedy"), (3, "greedy")])
@pytest.mark.parametrize("rules", ["classic", WILD], ids=["classic", "wild"])
def test_each_game_plays_the_matches_of_its_pairs(rules, months, opponent):
    count, rng = 5, np.random.default_rng(2)
    move_on = let_greedy_move if opponent else lambda match: None

    def matches_of(game):
        for pair in itertools.count(game, count):
            move_on(match := Match(rules, seed=3, months=months, pair=pair))
            if not match.is_over:
                yield match

    env, sources = VectorEnv(count, rules, months=months, opponent=opponent, seed=3), [*map(matches_of, range(count))]
    step, matches, ended = env.reset(), [next(source) for source in sources], 0
    for _ in range(100):
        for game, match in enumerate(matches):
            assert step.player[game] == match.player
            assert np.array_equal(step.observation[game], encode(match.observe())["observation"])
        actions = any_legal(step, rng)
        step = env.step(actions)
        for game, match in enumerate(matches):
            before = paid(match)
            match.apply(decode(match.observe(), actions[game]))
            move_on(match)
            assert step.points[game].tolist() == (paid(match) - before).tolist()
            assert step.rewards[game].tolist() == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[match.winner]
            assert step.terminated[game] == match.is_over
            if match.is_over:
                matches[game], ended = next(sources[game]), ended + 1
    assert ended >= count


class Single(Strategy):
    """Plays as `greedy` does, if its hooks have come in order."""

    def __init__(self):
        self.calls = []

    def start_match(self, obs):
        self.calls.append("start")

    def start_round(self, obs):
        self.calls.append(obs.month)

    def end_match(self, obs):
        self.calls.append("end")

    def act(self, obs):
        assert self.calls == ["start", *range(1, obs.month + 1)]
        return GREEDY.act(obs)


class Batched(BatchStrategy):
    most_rows = 0

    def act_many(self, batch):
        self.most_rows = max(self.most_rows, len(batch))
        return [GREEDY.act(obs) for obs in batch]


def steps_of(env, count=40, seed=None):
    steps, rng = [env.reset(seed)], np.random.default_rng(2)
    for _ in range(count):
        steps.append(env.step(any_legal(steps[-1], rng)))
    return steps


@pytest.mark.parametrize("opponent", [Single, Single(), Batched, Batched(), GREEDY, ["greedy", Single, Batched]])
def test_every_kind_of_opponent_plays_the_same_games(opponent):
    ours, theirs = (steps_of(VectorEnv(6, months=2, opponent=each, seed=1)) for each in (opponent, "greedy"))
    assert all(map(alike, ours, theirs))
    assert sum(step.terminated.sum() for step in ours) >= 6
    assert not isinstance(opponent, Batched) or opponent.most_rows >= 5


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not here")
def test_a_program_repeats_its_games_for_a_seed():
    env = VectorEnv(2, months=1, opponent=f"cmd:node {ROOT / 'examples' / 'collector.js'}", seed=1)
    first = steps_of(env, 20)
    assert all(map(alike, first, steps_of(env, 20, seed=1)))
    env.close()


def test_a_served_opponent_has_its_globals_to_itself_in_each_game(tmp_path):
    source = """
import koikoi
class Bot(koikoi.Strategy):
    def start_match(self, obs):
        {0}.moves = 0
    def act(self, obs):
        {0}.moves += 1
        return obs.legal_actions[{0}.moves % len(obs.legal_actions)]
"""
    (shared := tmp_path / "shared.py").write_text(source.format("Bot"))
    (own := tmp_path / "own.py").write_text(source.format("self"))
    served = "cmd:" + shlex.join([sys.executable, "-m", "koikoi", "serve", str(shared)])
    ours, theirs = (steps_of(VectorEnv(2, months=1, opponent=each, seed=1), 20) for each in (served, own))
    assert all(map(alike, ours, theirs))


def test_a_league_gives_each_match_the_opponent_that_it_names():
    env = VectorEnv(300, opponent=["random", "greedy"], seed=1)
    league, places = env.reset(), env.opponents
    assert 100 < places.sum() < 200
    for place, name in enumerate(["random", "greedy"]):
        alone = VectorEnv(300, opponent=name, seed=1).reset()
        assert np.array_equal(league.observation[places == place], alone.observation[places == place])
        assert not np.array_equal(league.observation, alone.observation)


@pytest.mark.parametrize(("answer", "message"), [([-1], "opponent Wrong chose action -1"), ([0.5], "type float64")])
def test_an_opponents_wrong_answer_is_named(answer, message):
    class Wrong(BatchStrategy):
        def act_many(self, batch):
            return answer * len(batch)

    with pytest.raises(IllegalActionError, match=message):
        VectorEnv(20, opponent=Wrong(), seed=1).reset()


def test_a_copy_whose_opponent_would_have_forgotten_its_matches_needs_a_reset():
    env = VectorEnv(3, opponent=Single(), seed=1)
    step, copy = env.reset(), pickle.loads(pickle.dumps(env))
    with pytest.raises(InputError, match="call reset"):
        copy.step(step.action_mask.argmax(1))
    assert alike(copy.reset(), env.reset())


def test_a_seed_repeats_and_a_plain_reset_goes_on():
    env = VectorEnv(4, opponent="random")
    first, second = env.reset(), env.reset()
    assert not alike(first, second)
    assert alike(env.reset(seed=env.seed), first)
    assert alike(VectorEnv(4, opponent="random", seed=env.seed).reset(), first)


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda good: [*good[:2], 48], IllegalActionError, r"game 2: action 48 is illegal; its action mask allows \["),
        (lambda good: [good[0], -1, good[2]], IllegalActionError, "game 1: action -1"),
        (lambda good: good + 64, IllegalActionError, "game 0"),
        (lambda good: np.full(3, 2**64 - 1, np.uint64), IllegalActionError, "game 0: action 18446744073709551615"),
        (lambda good: good[:2], InputError, r"shape \(3,\), not \(2,\): game 2 has none"),
        (lambda good: good[:, None], InputError, r"not \(3, 1\)"),
        (lambda good: good[0], InputError, r"not \(\)"),
        (lambda good: good + 0.5, InputError, "float64"),
        (lambda good: [*good[:2], None], InputError, "an integer for each game"),
        (lambda good: [*good[:2], [1, 2]], InputError, "an integer for each game"),
    ],
)
def test_bad_actions_change_nothing(spoil, error, message):
    env, twin = VectorEnv(3, seed=1), VectorEnv(3, seed=1)
    good = env.reset().action_mask.argmax(axis=1)
    twin.reset()
    with pytest.raises(error, match=message):
        env.step(spoil(good))
    assert alike(env.step(good.astype(np.uint8)), twin.step(good.tolist()))


def test_the_arrays_are_the_callers_own():
    env, twin = VectorEnv(3, seed=1), VectorEnv(3, seed=1)
    step, kept = env.reset(), twin.reset()
    actions = step.action_mask.argmax(axis=1)
    env.step(actions)
    assert alike(step, kept)
    step = env.reset()
    step.action_mask[:] = True
    with pytest.raises(IllegalActionError):
        env.step([48] * 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: VectorEnv(0), "from 1 to 1,000,000"),
        (lambda: VectorEnv(10**12), "from 1 to 1,000,000"),
        (lambda: VectorEnv(2).step([0, 0]), r"call reset\(\) first"),
        (lambda: VectorEnv(2, opponent="gredy"), "greedy"),
        (lambda: VectorEnv(2, opponent=[]), "list of opponents is empty"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()
