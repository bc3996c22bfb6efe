import numpy as np
import pytest

from koikoi import InputError, VectorEnv

pytest.importorskip("gymnasium")

from gymnasium.wrappers.vector import RecordEpisodeStatistics

from koikoi.gymnasium import GymnasiumEnv

OVER = 389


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


def test_gymnasiums_wrappers_count_its_episodes():
    env = RecordEpisodeStatistics(GymnasiumEnv(3, months=2, seed=1))
    (_, info), ended = env.reset(), 0
    for _ in range(50):
        _, reward, terminated, _, info = env.step(info["action_mask"].argmax(axis=1))
        for game in np.flatnonzero(terminated):
            assert info["episode"]["r"][game] == reward[game]
            ended += 1
    assert ended >= 3


def test_self_play_is_refused():
    with pytest.raises(InputError, match=r"koikoi\.VectorEnv does self-play"):
        GymnasiumEnv(2, opponent=None)
