import shlex
from pathlib import Path

import pytest

from koikoi import BatchStrategy, run_tournament
from koikoi.cli import main
from tests.strategies.players.bots import create, opening


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("path", "class_name"),
    [("bots/sly_fox.py", "SlyFox"), ("mes bots/rusé", "Ruse"), ("a=b/2.py", "MyBot"), ("strategy.py", "MyBot")],
)
def test_the_printed_player_plays(capsys, path, class_name):
    assert main(["new", path]) == 0
    _, command, player = shlex.split(capsys.readouterr().out.splitlines()[1])
    bot = create(player)
    assert (command, type(bot).__name__) == ("check", class_name)
    assert bot.act(opening()) in opening().legal_actions


@pytest.mark.parametrize(
    ("path", "message"),
    [("mine.py", "exists already"), ("mine", "exists already"), (".", "is a folder"), ("a.js", "must end in .py")],
)
def test_nothing_is_overwritten(capsys, path, message):
    Path("mine.py").write_text("precious")
    assert main(["new", path]) == 2
    assert message in capsys.readouterr().err
    assert [file.read_text() for file in Path().iterdir()] == ["precious"]


def test_the_batched_start_plays_well():
    assert main(["new", "--batch", "batch.py"]) == 0
    assert isinstance(create("batch.py"), BatchStrategy)
    standings = run_tournament(["batch.py", "random"], matches=20, seed=1, debug=True, out="run")
    assert (standings["batch"].wins > 15, standings["batch"].forfeits) == (True, 0)
