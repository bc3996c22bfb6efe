import json

import numpy as np
import pytest

from koikoi import InputError, Match
from koikoi.strategies.loading.loader import command_of, load_player
from koikoi.strategies.loading.serving import answers
from koikoi.strategies.protocol.messages import observation_json
from tests.strategies.players.bots import opening, spec_of, write, write_bot


def moves(spec):
    player, match, made = load_player(spec), Match(seed=3, months=2), []
    strategy = player.create(np.random.default_rng([2**62 + 1, 4, 1]))
    strategy.start_match(match.observe(0))
    while not match.is_over:
        made.append(strategy.act(match.observe()))
        match.apply(made[-1])
    player.close()
    return made


def test_a_served_bot_makes_the_same_moves_whatever_it_prints():
    members = "def __init__(self, n=0): self.n = n\ndef start_match(self, obs): self.n += self.rng.integers(9)"
    act = "print('{}'); return obs.legal_actions[(self.rng.integers(9) + self.n) % len(obs.legal_actions)]"
    write_bot("my bot.py", "import os; os.write(1, b'hello')", members, act)
    write("random.py", "1 / 0")
    spec = spec_of("my bot.py:n=2")
    assert moves(command_of(spec)) == moves(spec)


def test_the_plain_protocol_is_enough():
    write_bot("bot.py", members="supported_rules = ['classic']")
    obs = opening()
    told = {"observation": json.loads(observation_json(obs)), "seed": 1, "rules": obs.rules.to_dict()}
    lines = [json.dumps({"type": kind, **told}).encode() for kind in ("hello", "start_match", "new kind", "act")]
    hello, *rest = map(json.loads, answers(load_player(spec_of("bot.py")), lines))
    assert (hello["protocol"], hello["supported_rules"]) == (1, [obs.rules.to_dict()])
    assert rest == [{}, {}, {"action": str(obs.legal_actions[0])}]
    with pytest.raises(InputError, match="not a message"):
        list(answers(load_player(spec_of("bot.py")), [b"help"]))
