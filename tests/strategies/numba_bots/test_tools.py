"""What `koikoi.compiled` says of a position is what the observation says."""

import random

import numpy as np
import pytest

from koikoi import Rules, load_strategy
from koikoi import compiled as k
from koikoi.engine.core.options import options_of
from koikoi.engine.machine.jit import entry
from koikoi.engine.observation import view_of
from tests.conftest import ROOT
from tests.engine.compare import mix_options
from tests.manual import blocks_of
from tests.strategies.players.bots import create, write
from tests.strategies.positions import RULE_SETS, positions

MIXES = [*RULE_SETS.values(), *(Rules(**mix_options(random.Random(seed))) for seed in range(12))]


@entry
def describe(view, rules):
    seat = view.player
    progress = [
        (k.missing(view, seat, yaku, rules), k.wanted(view, seat, yaku, rules), k.possible(view, seat, yaku, rules))
        for yaku in range(rules.yaku_count)
    ]
    captures = [k.captures(view, action) for action in k.members(k.legal_actions(view, rules))]
    return progress, captures, k.stop_points(view, seat, rules)


@pytest.mark.parametrize("rules", MIXES, ids=lambda _: "")
def test_they_agree_with_the_observation(rules):
    for obs in (position.observe() for position in positions(rules, 3)):
        progress, captures, stop_points = describe(view_of(obs), options_of(rules))
        known = {name: (each.missing, each.wanted.bits, each.possible) for name, each in obs.progress.items()}
        assert progress == [known.get(name, (0, 0, False)) for name in rules.yaku]
        assert captures == [obs.captures(action).bits for action in obs.legal_actions]
        assert stop_points == obs.stop_points


def test_the_port_of_the_guides_bot_makes_its_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("guide.py", blocks_of("bots.md", "python")[0])
    guide = create("guide.py:own=1.5,block=3,stop_at=6")
    port = load_strategy(f"{ROOT / 'examples/numba_heuristic.py'}:own=1.5,block=3,stop_at=6")
    seen = [position.observe() for rules in MIXES for position in positions(rules, 3)]
    assert len(np.unique([obs.phase for obs in seen])) == 5
    assert [port.act(obs) for obs in seen] == [guide.act(obs) for obs in seen]
