"""Players across the life of a stored run, on real processes."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from koikoi.cli import main
from tests.strategies.players.bots import install, write, write_bot

COMMAND_BOT = """
import json, sys
for line in sys.stdin:
    legal = json.loads(line).get("observation", {}).get("legal_actions")
    print(json.dumps({"action": legal[int(open("choice.txt").read())]} if legal else {"protocol": 1}), flush=True)
"""


def run(capsys, *words):
    assert main(["tournament", *words, "--workers", "1", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert [player["name"] for player in document["players"] if player["forfeits"]] == []
    return document["pairings"]


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_every_form_is_extended_from_another_directory(capsys, monkeypatch, tmp_path, start_method):
    monkeypatch.setenv("KOIKOI_START_METHOD", start_method)
    write_bot("mes bots/rusé.py", act="import engine; return obs.legal_actions[engine.CHOICE]")
    write("mes bots/engine.py", "CHOICE = int(open('choice.txt').read())")
    write("choice.txt", "-1")
    write_bot("pack/bot.py")
    write_bot("site-packages/shop.py")
    monkeypatch.syspath_prepend(install("shop", sly="shop:Bot"))
    write("talker.py", COMMAND_BOT)
    players = ["Greedy", "mes bots/rusé.py", "pack.bot:Bot", "sly", f"c=cmd:{shlex.quote(sys.executable)} talker.py"]
    terms = [*players, "--gauntlet", "--months", "2", "--seed", "1"]
    run(capsys, *terms, "--matches", "2", "--out", "short")
    whole = run(capsys, *terms, "--matches", "6", "--out", "whole")

    write_bot("mes bots/another.py")
    monkeypatch.chdir(write("other/choice.txt", "0").parent)
    assert run(capsys, "--extend", str(tmp_path / "short"), "--matches", "6") == whole


def test_an_edited_neighbour_blocks_an_extension_until_it_is_restored(capsys):
    write_bot("bot.py", "import helper")
    write("helper.py", "X = 1")
    run(capsys, "bot.py", "greedy", "--matches", "2", "--out", "run")
    write("helper.py", "X = 2")
    assert main(["tournament", "--extend", "run", "--matches", "4"]) == 2
    assert "helper.py was edited" in capsys.readouterr().err
    write("helper.py", Path("run/players/bot/helper.py").read_text())
    assert run(capsys, "--extend", "run", "--matches", "4")[0]["matches"] == 4
