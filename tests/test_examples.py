"""Every example plays a real tournament, and the guide's bot does what the guide says."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from koikoi import Round
from koikoi.cli import main
from tests.manual import blocks_of
from tests.strategies.players.bots import create, write

EXAMPLES = Path(__file__).parent.parent / "examples"


def tournament(capsys, *words):
    assert main(["tournament", *words, "--seed", "1", "--workers", "1", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_examples_play_one_another_and_beat_random(capsys):
    players = [str(file) for file in sorted(EXAMPLES.glob("*.py"))]
    if shutil.which("node") or os.environ.get("CI"):
        players += [f"cmd:node {shlex.quote(str(file))}" for file in EXAMPLES.glob("*.js")]
    ranking = tournament(capsys, *players, "random", "--matches", "4")["players"]
    assert [player["forfeits"] for player in ranking] == [0] * (len(players) + 1)
    assert ranking[-1]["name"] == "random"


def test_the_guides_bot_uses_its_parameters():
    write("guide.py", blocks_of("bots.md", "python")[0])
    obs = Round.from_cards(["6c 4c", "11c 11d"], "6b 4a", piles=["9b 10b", ""]).observe()
    assert [str(create(f"guide.py:own={own}").act(obs)) for own in (0, 5)] == ["play 4c", "play 6c"]


def test_from_a_new_bot_to_a_duel_with_its_older_self(capsys):
    assert main(["new", "bots/mine.py"]) == 0
    capsys.readouterr()
    run = tournament(capsys, "bots/mine.py", "random", "--matches", "20")["run"]
    write("bots/mine.py", Path("bots/mine.py").read_text().replace("return max(", "return min("))
    old, new = tournament(capsys, "bots/mine.py", f"old={run}/players/mine/mine.py", "--matches", "20")["players"]
    assert (old["name"], old["forfeits"], new["forfeits"]) == ("old", 0, 0)
    assert old["wins"] >= 15
