"""Every example plays a real tournament, and the code in docs/bots.md runs."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.[pj][ys]")), ids=lambda file: file.name)
def test_an_example_beats_random(capsys, file):
    if file.suffix == ".js" and not shutil.which("node") and not os.environ.get("CI"):
        pytest.skip("node is not installed")
    player = f"cmd:node {shlex.quote(str(file))}" if file.suffix == ".js" else str(file)
    best, _ = tournament(capsys, f"example={player}", "random", "--matches", "30")["players"]
    assert (best["name"], best["forfeits"], best["matches"]) == ("example", 0, 30)


def test_the_manuals_python():
    namespace = {}
    for block in blocks_of("bots.md", "python"):
        exec(block, namespace)
    namespace["test_it_takes_three_cards_rather_than_one"]()
    write("manual.py", "\n".join(blocks_of("bots.md", "python")))
    assert create("manual.py:Tuned:stop_at=5,style=bold").stop_at == 5


def test_from_a_new_bot_to_a_duel_with_its_older_self(capsys):
    assert main(["new", "bots/mine.py"]) == 0
    capsys.readouterr()
    run = tournament(capsys, "bots/mine.py", "random", "--matches", "20")["run"]
    write("bots/mine.py", Path("bots/mine.py").read_text().replace("return max(", "return min("))
    old, new = tournament(capsys, "bots/mine.py", f"old={run}/players/mine/mine.py", "--matches", "20")["players"]
    assert (old["name"], old["forfeits"], new["forfeits"]) == ("old", 0, 0)
    assert old["wins"] >= 15
