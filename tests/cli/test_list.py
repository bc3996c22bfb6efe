import json

from koikoi.cli import main
from koikoi.engine.rules import PRESETS
from koikoi.strategies.builtin import BUILTIN_NAMES
from tests.strategies.players.bots import install, write, write_bot


def test_builtins_installed_strategies_and_presets(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_bot("site-packages/listed.py", "print('noise')", "'Sly \\x1b[2J.'\ndef __init__(self, depth: int = 3): pass")
    write("site-packages/unlisted.py", "1 / 0")
    monkeypatch.syspath_prepend(install("listed", sly="listed:Bot", broken="unlisted:Bot"))

    assert main(["list", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    strategies = {each["name"]: each for each in document["strategies"]}
    assert list(strategies) == [*BUILTIN_NAMES, "broken", "sly"]
    assert strategies["sly"]["parameters"] == [{"name": "depth", "expects": "a whole number", "default": "3"}]
    assert "unlisted.py, line 1: ZeroDivisionError" in strategies["broken"]["error"]

    assert main(["list"]) == 0
    text = capsys.readouterr().out
    assert all(word in text for word in (*BUILTIN_NAMES, *PRESETS, "depth=3", "(from listed)"))
    assert "\x1b" not in text
