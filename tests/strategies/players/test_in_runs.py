"""Players across the life of a stored run, on real processes."""

import json
import runpy
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest

from koikoi import load_match
from koikoi.cli import main
from tests.strategies.players.bots import install, kept, write, write_bot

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


def test_every_form_is_extended_from_another_directory_by_forked_and_by_spawned_workers(capsys, monkeypatch, tmp_path):
    write_bot("mes bots/rusé.py", act="import engine; return obs.legal_actions[engine.CHOICE]")
    write("mes bots/engine.py", "CHOICE = int(open('choice.txt').read())")
    write("choice.txt", "-1")
    write_bot("pack/bot.py")
    write_bot("site-packages/shop.py")
    monkeypatch.syspath_prepend(install("shop", sly="shop:Bot"))
    write("talker.py", COMMAND_BOT)
    players = ["Greedy", "mes bots/rusé.py", "pack.bot:Bot", "sly", f"c=cmd:{shlex.quote(sys.executable)} talker.py"]
    options = [*players, "--gauntlet", "--months", "2", "--seed", "1"]
    whole = run(capsys, *options, "--matches", "6", "--out", "whole")
    run(capsys, *options, "--matches", "2", "--out", "short")

    write_bot("mes bots/another.py")
    monkeypatch.chdir(write("other/choice.txt", "0").parent)
    run(capsys, "--extend", str(tmp_path / "short"), "--matches", "4")
    monkeypatch.setenv("KOIKOI_START_METHOD", "spawn")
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


@pytest.fixture
def hidden_files(monkeypatch):
    """A bot none of whose further files can be told from its text."""
    top = """
        import sys
        from pathlib import Path
        sys.path.append("..")
        import far_helper
        HERE = Path(__file__).parent
        TABLES = [path.read_text() for path in HERE.glob("*.tab")]
        """
    members = """
        extra_files = ["spare-*"]
        def __init__(self, output_layer: str, log: str):
            self.layer, self.log = int(Path(output_layer).read_text()), log
        """
    act = """open(self.log, "a").write("."); n = int((HERE / "etal"[::-1]).read_text()) + self.layer + far_helper.N
        return obs.legal_actions[(n + int(TABLES[0])) % len(obs.legal_actions)]"""
    write_bot("home/bots/bot.py", top, members, act.replace("\n    ", "\n"))
    write("home/far_helper.py", "N = 1")
    for name in ("a.tab", "late", "layer", "spare-1/x", "moves", "unrelated"):
        write(f"home/bots/{name}", "1")
    monkeypatch.chdir("home/bots")
    return "b=bot.py:output_layer=layer,log=moves", "greedy", "--months", "1", "--seed", "1"


def test_what_a_bot_uses_is_kept_and_checked_and_its_output_is_not_checked(capsys, hidden_files):
    run(capsys, *hidden_files, "--matches", "2", "--out", "../../run")
    used = ["bots/bot.py", "far_helper.py", "bots/a.tab", "bots/late", "bots/layer", "bots/spare-1/x"]
    assert kept("../../run/players/b") == {*used, "bots/moves"}
    for path in (Path("..", name) for name in used):
        text = path.read_text()
        path.write_text(text + " ")
        assert main(["tournament", "--extend", "../../run", "--matches", "4"]) == 2
        assert f"{path.name} was edited" in capsys.readouterr().err
        path.write_text(text)
    write("unrelated", "2")
    (pairing,) = run(capsys, hidden_files[0], "--extend", "../../run", "--matches", "4")
    assert pairing["matches"] == 4


def test_a_new_file_that_a_bot_would_find_does_not_change_it(capsys, hidden_files):
    run(capsys, *hidden_files, "--matches", "2", "--out", "../../run")
    for matches, name in (("4", "b.tab"), ("6", "spare-1/y"), ("8", "notes")):
        write(name, "2")
        assert main(["tournament", "--extend", "../../run", "--matches", matches, "--workers", "1"]) == 0
        assert (f"{Path(name).absolute()} is new" in capsys.readouterr().err) == (name != "notes")
        assert f"bots/{name}" not in kept("../../run/players/b")
        Path(name).unlink()


def test_a_moved_run_goes_on_from_its_copies(capsys, hidden_files, monkeypatch, tmp_path):
    write("talker.py", COMMAND_BOT)
    write("choice.txt", "-1")
    options = f"c=cmd:{shlex.quote(sys.executable)} talker.py", *hidden_files
    run(capsys, *options, "--matches", "2", "--out", "short")
    whole = run(capsys, *options, "--matches", "10", "--out", "whole")
    shutil.move("short", tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("home")
    assert run(capsys, "--extend", "moved", "--matches", "10") == whole


def test_a_command_whose_unchecked_file_has_changed_plays_from_the_copy(capsys):
    write("talker.py", COMMAND_BOT)
    write("choice.txt", "-1")
    options = f"c=cmd:{shlex.quote(sys.executable)} talker.py", "greedy", "--months", "1", "--seed", "1"
    run(capsys, *options, "--matches", "2", "--out", "short")
    whole = run(capsys, *options, "--matches", "20", "--out", "whole")
    write("choice.txt", "0")
    assert run(capsys, "--extend", "short", "--matches", "20") == whole


def test_a_command_declares_files_and_rules(capsys):
    hello = '{"protocol": 1, "extra_files": ["tables", "choice.txt"], "supported_rules": ["classic"]}'
    write("talker.py", COMMAND_BOT.replace('{"protocol": 1}', hello))
    write("choice.txt", "0")
    write("tables/1"), write("unrelated")
    options = f"c=cmd:{shlex.quote(sys.executable)} talker.py", "greedy", "--matches", "2", "--months", "1"
    run(capsys, *options, "--out", "run")
    assert kept("run/players/c") == {"talker.py", "choice.txt", "tables/1"}
    write("house.toml", "blind_match = true")
    assert main(["tournament", *options, "--rules", "house.toml", "--out", "other"]) == 2
    assert "c is not written for" in capsys.readouterr().err
    assert not Path("other").exists()


def test_every_player_that_cannot_load_is_named(capsys):
    write_bot("a.py", "import absent")
    write_bot("b.py", members="extra_files = ['absent.npy']")
    write_bot("c.py", members="supported_rules = ['clasic']")
    assert main(["tournament", "a.py", "greedy", "b.py", "c.py", "--debug"]) == 2
    errors = capsys.readouterr().err
    assert all(part in errors for part in ("cannot load a:", "b: extra_files names 'absent.npy'", "mean 'classic'"))


def test_what_the_run_opens_is_not_the_bots_though_the_bots_file_started_it():
    source = write_bot("script.py", "import koikoi").read_text()
    write("script.py", source + "run = lambda: koikoi.run_tournament(['script.py', 'greedy'], matches=2, debug=True)")
    standings = runpy.run_path(str(Path("script.py").absolute()))["run"]()
    assert kept(standings.run / "players") == {"script/script.py"}


@pytest.mark.parametrize("command", ["tournament", "duel"])
def test_a_served_compiled_player_plays_the_matches_of_a_worker(capsys, command):
    exported = []
    for player in ("random", f"cmd:{shlex.quote(sys.executable)} -m koikoi serve random"):
        flags = "--matches", "4", "--months", "2", "--seed", "1", "--debug", "--out", str(len(exported))
        assert main([command, f"a={player}", "greedy", *flags]) == 0
        exported.append([list(record.decisions()) for record in map(partial(load_match, flags[-1]), range(1, 5))])
    worker, served = ([[each.action for each in match] for match in matches] for matches in exported)
    assert served == worker
