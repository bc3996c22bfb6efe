import json
from pathlib import Path

import pytest

from koikoi import InputError, Observation, hint
from koikoi.cli import main

# Only the moon wins the match.
LAST_CARD = "month 6 of 6, opponent-score 3, field 8a 8b, pile 9a 9c, pick-for-drawn 8c"
BOT = """
from koikoi import Strategy

class Last(Strategy):
    def start_match(self, obs):
        self.reason = "the [bold]geese\\x1b[2J"

    def act(self, obs):
        print("thinking")
        self.note(self.reason, values={obs.legal_actions[-1]: 0.25})
        return %s
"""


@pytest.fixture(autouse=True)
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("last.py").write_text(BOT % "obs.legal_actions[-1]")
    Path("broken.py").write_text(BOT % "1 / 0")
    Path("cheat.py").write_text(BOT % "'stop'")


def test_it_gives_a_bots_move_and_notes_beside_the_chances(capsys):
    assert main(["hint", LAST_CARD, "--player", "last.py", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["action"] == "pick 8b"
    assert document["notes"] == [{"text": "the [bold]geese\x1b[2J", "values": {"pick 8b": 0.25}}]
    assert document["chances"]["pick 8a"] == 1 > 0.5 > document["chances"]["pick 8b"]


def test_it_draws_the_position_and_keeps_notes_as_text(capsys):
    assert main(["hint", *LAST_CARD.split(), "--player", "last.py"]) == 0
    shown = capsys.readouterr().out
    for part in ("MOON", "last: pick 8b", r"the [bold]geese\x1b[2J", "pick 8b: 0.25", "100.0%", "moon viewing"):
        assert part in shown


def test_with_no_player_it_gives_the_best_chance():
    found = hint(Observation.from_text(LAST_CARD))
    assert (str(found.action), found.chances) == ("pick 8a", hint(LAST_CARD).chances)


@pytest.mark.parametrize(
    ("position", "player", "message"),
    [
        (LAST_CARD, "broken.py", "broken failed: .*line 11.*ZeroDivisionError"),
        (LAST_CARD, "cheat.py", "'stop' is illegal"),
        ("hand 2c, waiting", None, "has no decision"),
    ],
)
def test_a_fault_is_named(position, player, message):
    with pytest.raises(InputError, match=message):
        hint(position, player)
