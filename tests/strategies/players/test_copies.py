import dataclasses
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError
from koikoi.strategies.loading.copies import bundle, check_unchanged, snapshot, unbundle
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players import files
from koikoi.tournament.hosting.config import HostConfig
from tests.strategies.players.bots import create, places, spec_of, write, write_bot

PLAYER = "bots/mine.py:weights=models/w.txt"
SOURCES = ("bots/mine.py", "bots/helper.py", "bots/deep/late.py")


@pytest.fixture
def spec():
    write_bot(
        "bots/mine.py",
        "from pathlib import Path\nimport helper",
        "def __init__(self, weights: Path): self.weights = weights.read_text()",
        "return self.weights + helper.read()",
    )
    write("bots/helper.py", "def read():\n    from deep.late import BOOK\n    return BOOK.read_text()")
    write("bots/deep/late.py", "import pathlib\nBOOK = pathlib.Path(__file__).parent / '../data/book.json'")
    write("bots/data/book.json", "book")
    write("models/w.txt", "old ")
    return spec_of(PLAYER)


@pytest.mark.parametrize("file", SOURCES)
def test_a_change_is_refused_with_the_reason(spec, file):
    write(file, Path(file).read_text() + "\n")
    assert spec_of(PLAYER).fingerprint != spec.fingerprint
    with pytest.raises(InputError, match=f"{file} was edited"):
        check_unchanged(spec)
    Path(file).unlink()
    with pytest.raises(InputError, match=f"{file} cannot be read"):
        check_unchanged(spec)


def test_unrelated_files_do_not_count(spec):
    for file in ("bots/other.py", "bots/results/run/x.json", "bots/mine.log", "bots/data/notes.txt", "models/new.txt"):
        write(file, "x")
    check_unchanged(spec)
    assert spec_of(f"renamed={PLAYER}").fingerprint == spec.fingerprint


def test_a_builtins_version_counts():
    check_unchanged(spec_of("greedy"))
    with pytest.raises(InputError, match="version 0 of the built-in"):
        check_unchanged(dataclasses.replace(spec_of("greedy"), version="0"))


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("HERE / 'w.npy'", {"w.npy"}),
        ("HERE / 'data' / 'a.bin'", {"data/a.bin"}),
        ("(HERE / 'data').glob('*.bin')", {"data/a.bin", "data/b.bin"}),
        ("HERE / f'layer{n}.txt'", {"layer1.txt"}),
        ("Path(__file__).with_suffix('.json')", {"bot.json"}),
        ("importlib.import_module('other')", {"other.py"}),
        ("f'{name}.npy', '*', '.', '/', '..', 'data', 'other.py'", set()),
        ("if False: from . import other", {"other.py"}),
    ],
)
def test_what_a_source_spells_out_is_copied_though_it_never_runs(line, found):
    for name in ("w.npy", "data/a.bin", "data/b.bin", "layer1.txt", "bot.json", "other.py"):
        write(f"bots/{name}")
    write("bots/bot.py", line)
    assert places("bots/bot.py") == {"bot.py", *found}


def test_a_parameter_may_name_a_folder_but_not_the_bots_own():
    for name in ("bots/bot.py", "bots/other.py", "model/a", "model/inner/b", "model/.git/c"):
        write(name)
    assert places("bots/bot.py:m=model,here=.,own=bots") == {"bot.py", "elsewhere/0/a", "elsewhere/0/inner/b"}


def test_parameters_that_only_happen_to_name_files():
    write("bots/bot.py", "STYLES = 'bold', 'bots'")
    for name in ("bold/x", "3", "greedy/x"):
        write(name)
    player = "bots/bot.py:style=bold,other=bots,depth=3"
    assert places(player) == {"bot.py"}
    assert snapshot(spec_of(player), Path("copy")).parameters == spec_of(player).parameters
    assert places("ismcts:playout=greedy") == set()


def test_a_commands_files():
    write("js/bot.js", "const aid = require('./aid');")
    write("js/aid.js", 'read("book.json")')
    write("js/run.sh", '#!/bin/sh\nexec node "$(dirname "$0")/bot.js"').chmod(0o755)
    for name in ("js/book.json", "js/other.js", "w.bin", "pack/__main__.py"):
        write(name)
    assert places("cmd:js/run.sh --weights=w.bin") == {"run.sh", "bot.js", "aid.js", "book.json", "elsewhere/0/w.bin"}
    assert places(f"cmd:{sys.executable} -m pack") == {"pack/__main__.py"}


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_too_large_a_player_is_refused(spec, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 3)
    with pytest.raises(InputError, match="too large"):
        spec_of(PLAYER)


def test_a_quoted_file_that_is_too_large_is_only_left_out(monkeypatch):
    write("bot.py", "'huge.log', 'book.json'"), write("huge.log", "x" * 1000), write("book.json", "{}")
    monkeypatch.setattr(files, "MAX_BYTES", 999)
    assert places("bot.py") == {"bot.py", "book.json"}


def test_todays_version_plays_beside_yesterdays(spec):
    snapshot(spec, Path("run/mine"))
    write("bots/helper.py", "def read(): return 'new'")
    write("models/w.txt", "new ")
    today, yesterday = create(PLAYER), create("run/mine/mine.py:weights=run/mine/elsewhere/0/w.txt")
    assert (today.act(None), yesterday.act(None)) == ("new new", "old book")


def test_a_snapshot_is_of_the_fingerprinted_version_or_fails(spec):
    write("bots/helper.py")
    with pytest.raises(InputError, match=r"helper\.py was edited"):
        snapshot(spec, Path("run/mine"))


def arrived(packed):
    """The player that a cluster's worker loads."""
    return HostConfig(copies={packed.spec.name: unbundle(packed, Path("worker"))}, is_remote=True).locate(packed.spec)


def test_a_bundle_needs_none_of_the_originals(spec):
    shipped = pickle.dumps(bundle(spec))
    shutil.rmtree("bots")
    shutil.rmtree("models")
    moved = arrived(pickle.loads(shipped))
    assert arrived(pickle.loads(shipped)) == moved
    assert load_player(moved).create(np.random.default_rng(0)).act(None) == "old book"


def test_a_bundled_module_and_command(monkeypatch):
    write_bot("home/pack/bot.py", "from pack.aid import X", act="return X")
    write("home/pack/aid.py", "X = 5")
    write("home/bin/bot", "#!/bin/sh\nread line; cat bin/hello.json").chmod(0o755)
    write("home/bin/hello.json", '{"protocol": 1}\n')
    with monkeypatch.context() as patch:
        patch.chdir("home")
        module, command = bundle(spec_of("pack.bot:Bot")), bundle(spec_of("cmd:bin/bot"))
    shutil.rmtree("home")
    assert load_player(arrived(module)).create(np.random.default_rng(0)).act(None) == 5
    load_player(arrived(command)).close()
