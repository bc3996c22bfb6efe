import subprocess
import sys

import numpy as np
import pytest

from koikoi import InputError, VectorEnv, run_tournament
from tests.conftest import ROOT

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics  # noqa: E402

from koikoi.gymnasium import GymnasiumEnv  # noqa: E402

ID, OVER, STOP = "koikoi.gymnasium:KoiKoi-v0", 389, 48


def test_it_is_seat_0_of_a_vector_env():
    ours, theirs = VectorEnv(4, months=2, opponent="greedy"), GymnasiumEnv(4, months=2)
    step, (observation, info), ended = ours.reset(seed=1), theirs.reset(seed=1), 0
    theirs.action_space.seed(1)
    for _ in range(40):
        assert observation in theirs.observation_space
        assert np.array_equal(observation, step.observation)
        assert np.array_equal(info["action_mask"], step.action_mask)
        actions = theirs.action_space.sample(tuple(info["action_mask"]))
        step, (observation, reward, terminated, truncated, info) = ours.step(actions), theirs.step(actions)
        assert (reward.tolist(), terminated.tolist()) == (step.rewards[:, 0].tolist(), step.terminated.tolist())
        assert not truncated.any()
        for game in np.flatnonzero(terminated):
            assert (info["final_obs"][game][OVER], observation[game][OVER]) == (1, 0)
            ended += 1
    assert ended >= 4


@pytest.mark.parametrize("next_step", [False, True])
def test_gymnasiums_wrappers_count_its_episodes(next_step):
    envs = NormalizeObservation(gymnasium.make_vec(ID, 3, months=2)) if next_step else GymnasiumEnv(3, months=2)
    envs, lengths, ended = RecordEpisodeStatistics(envs), np.zeros(3), 0
    _, info = envs.reset(seed=1)
    for _ in range(60):
        _, reward, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
        lengths += 1
        for game in np.flatnonzero(terminated):
            assert (info["episode"]["r"][game], info["episode"]["l"][game]) == (reward[game], lengths[game])
            lengths[game], ended = -1 if next_step else 0, ended + 1
    assert ended >= 6


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_registered_environment_passes_gymnasiums_check():
    check_env(gymnasium.make(ID, rules="nintendo", months=3, opponent="random").unwrapped)


def test_the_registered_environment_plays_the_matches_of_a_vector_env():
    ours, theirs, rewards = VectorEnv(1, months=1, opponent="greedy"), gymnasium.make(ID, months=1), set()
    step, (observation, _) = ours.reset(seed=1), theirs.reset(seed=1)
    for _ in range(200):
        assert np.array_equal(observation, step.observation[0])
        mask = theirs.unwrapped.action_masks()
        assert np.array_equal(mask, step.action_mask[0])
        step, (observation, reward, terminated, _, _) = ours.step([mask.argmax()]), theirs.step(mask.argmax())
        assert (reward, terminated, observation[OVER]) == (step.rewards[0, 0], step.terminated[0], terminated)
        rewards.add(reward)
        observation = theirs.reset()[0] if terminated else observation
    assert rewards == {-1, 0, 1}


def test_make_vec_steps_as_gymnasiums_own_loop_does_even_after_illegal_actions():
    ours, theirs = (gymnasium.make_vec(ID, 1, mode, months=1) for mode in (None, "sync"))
    (_, info), rng, forfeits = ours.reset(seed=1), np.random.default_rng(1), 0
    theirs.reset(seed=1)
    for _ in range(200):
        actions = [STOP] if rng.random() < 0.05 else info["action_mask"].argmax(axis=1)
        *outcome, info = ours.step(actions)
        assert all(map(np.array_equal, outcome, theirs.step(actions)[:4]))
        if info["illegal_action"][0]:
            forfeits += 1
            assert (outcome[1], outcome[2]) == (-1, True)
    assert (forfeits > 3, ours.metadata["autoreset_mode"]) == (True, theirs.metadata["autoreset_mode"])


def test_an_illegal_action_loses_its_own_match_alone():
    envs = gymnasium.make_vec(ID, 2)
    before, info = envs.reset(seed=1)
    after, rewards, terminated, _, _ = envs.step([STOP, info["action_mask"][1].argmax()])
    assert (rewards.tolist(), terminated.tolist()) == ([-1, 0], [True, False])
    assert (before == after).all(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("action", [52, -1, 1.5, None, "stop", [1, 2]])
def test_what_is_no_action_is_refused(action):
    env = gymnasium.make(ID).unwrapped
    env.reset(seed=1)
    with pytest.raises(InputError):
        env.step(action)
    assert not env.step(env.action_masks().argmax())[2]


def test_maskable_ppo_trains_on_it_as_it_is():
    sb3 = pytest.importorskip("sb3_contrib")
    env = gymnasium.make(ID, months=1)
    model = sb3.MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=1).learn(64)
    assert np.mean([episode["l"] for episode in model.ep_info_buffer]) > 4  # it would forfeit at once with no masks


def test_the_example_trains_and_enters_the_result(tmp_path):
    pytest.importorskip("sb3_contrib")
    example, model = ROOT / "examples" / "rl" / "maskable_ppo.py", tmp_path / "model.zip"
    subprocess.run([sys.executable, example, model, "--steps", "1"], check=True)
    standings = run_tournament([f"bot={example}:model={model}", "random"], matches=4, workers=1, out=tmp_path / "run")
    assert (standings["bot"].matches, standings.forfeits) == (4, ())


def test_self_play_is_refused():
    with pytest.raises(InputError, match=r"koikoi\.VectorEnv does self-play"):
        GymnasiumEnv(2, opponent=None)
