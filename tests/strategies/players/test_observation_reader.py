import json
import random

import pytest

from koikoi import Match, Rules
from koikoi.engine.observation import packed_view
from koikoi.engine.rules import PRESETS
from koikoi.strategies.protocol.messages import observation_json
from koikoi.strategies.protocol.observation_reader import observation_from

HOUSE = Rules(blind_match=True, forced_match=True, field_multiplier=True, sake_cup="either")


@pytest.mark.parametrize("rules", [*PRESETS.values(), HOUSE], ids=str)
def test_an_observation_comes_back_whole_from_its_json(rules):
    rng, endings = random.Random(1), set()
    for seed in range(3):
        match = Match(rules, seed=seed)
        seen = []
        while not match.is_over:
            seen += [match.observe(0), match.observe(1)]
            match.apply(rng.choice(match.legal_actions))
        for obs in seen + [each.observe(seat) for each in match.rounds for seat in (0, 1)]:
            rebuilt = observation_from(json.loads(observation_json(obs)), rules)
            assert (packed_view(rebuilt), rebuilt.legal_actions) == (packed_view(obs), obs.legal_actions)
            endings.add(obs.outcome and obs.outcome.ending)
    assert {None, "stopped"} <= endings


def test_a_lucky_hand_comes_back_for_both_seats():
    lucky = next(each for seed in range(9999) if (each := Match(seed=seed).rounds[0]).is_over)
    for obs in map(lucky.observe, (0, 1)):
        assert packed_view(observation_from(json.loads(observation_json(obs)), Rules())) == packed_view(obs)
