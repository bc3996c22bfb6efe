import runpy

import pytest

from koikoi import run_tournament
from tests.conftest import ROOT

torch = pytest.importorskip("torch")  # no dependency of this project's, nor of its CI

EXAMPLE = ROOT / "examples" / "rl" / "ppo.py"


def test_it_trains_and_its_weights_enter_a_tournament(tmp_path):
    example, weights = runpy.run_path(str(EXAMPLE)), tmp_path / "ppo.pt"
    example["train"](weights, minutes=0.01, games=32, seed=1)
    torch.manual_seed(1)
    assert not torch.equal(example["PPO"](weights).model.actor.weight, example["ActorCritic"]().actor.weight)
    players = [f"ppo={EXAMPLE}:weights={weights}", "greedy"]
    standings = run_tournament(players, matches=4, months=2, seed=1, workers=1, out=tmp_path / "run")
    assert (standings.matches, len(standings.forfeits)) == (4, 0)
