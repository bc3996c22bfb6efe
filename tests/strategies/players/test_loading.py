import dataclasses
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError, Rules, Strategy
from koikoi.strategies.loading.loader import load_player
from tests.strategies.players.bots import create, install, opening, places, spec_of, write, write_bot

SOURCE = "# é\nfrom koikoi import Strategy\nclass Bot(Strategy):\n    def act(self, obs):\n        return 'é'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", ["mes bots/rusé v1.2.py", "BOT.PY"])
def test_sources_as_people_save_them(path, encoding):
    write(path).write_bytes(SOURCE.replace("\n", "\r\n").encode(encoding))
    assert create(path).act(None) == "é"


def test_a_source_in_a_legacy_encoding_must_declare_it():
    write("declared.py").write_bytes(f"# coding: cp1252\n{SOURCE}".encode("cp1252"))
    assert create("declared.py").act(None) == "é"
    write("silent.py").write_bytes(SOURCE.encode("cp1252"))
    with pytest.raises(InputError, match=r"(?is)silent\.py.*utf-8"):
        create("silent.py")


def test_each_bot_has_its_own_neighbours_even_when_it_imports_them_late():
    for folder in "ab":
        write_bot(f"{folder}/bot.py", "import engine", act="import tools.late; return engine.WHO, tools.late.WHO")
        write(f"{folder}/engine.py", f"WHO = {folder!r}")
        write(f"{folder}/tools/late.py", "from engine import WHO")
    first, second = create("a/bot.py"), create("b/bot.py")
    assert (first.act(None), second.act(None)) == (("a", "a"), ("b", "b"))
    assert not list(Path().rglob("__pycache__"))


def test_a_file_does_not_hide_the_standard_library():
    write_bot("random.py", "import random, json\nfrom . import json as mine", act="return random, json.dumps(mine.X)")
    write("json.py", "X = 1")
    assert create("random.py").act(None) == (random, "1")


def test_a_bot_can_unpickle_its_neighbours_classes_and_pickle_its_own():
    write("model.py", "class Model:\n    size = 3")
    write_bot("bot.py", "import pickle", act=r"return pickle.loads(b'cmodel\nModel\n.').size")
    assert pickle.loads(pickle.dumps(create("bot.py"))).act(None) == 3


def test_a_file_inside_a_package_imports_that_package():
    write("pack/__init__.py")
    write("pack/util.py", "X = 4")
    write_bot("pack/bot.py", "from pack.util import X", act="return X")
    assert create("pack/bot.py").act(None) == 4


def test_cached_numba_code_does_not_spoil_a_plain_import():
    write("aid.py", "import numba\nnext_of = numba.njit(cache=True)(lambda n: n + 1)")
    write_bot("bot.py", "import aid", act="return aid.next_of(1)")
    assert create("bot.py").act(None) == 2
    subprocess.run([sys.executable, "-c", "import aid; assert aid.next_of(2) == 3"], check=True)


def test_an_edit_takes_effect_in_the_same_process():
    write_bot("bot.py", "from helper import X", act="return X")
    for value in (1, 2):
        write("helper.py", f"X = {value}")
        assert create("bot.py").act(None) == value


def test_load_runs_once_and_each_match_gets_a_new_seeded_instance():
    write_bot("bot.py", members="loads = 0\n@classmethod\ndef load(cls): cls.loads += 1")
    loaded, rng = load_player(spec_of("bot.py")), np.random.default_rng(3)
    assert loaded.create(rng).strategy.rng is rng
    assert loaded.create(rng) is not loaded.create(rng)
    assert create("bot.py").loads == 1


def test_a_frozen_dataclass_with_string_annotations():
    write(
        "bot.py",
        """
        from __future__ import annotations
        from dataclasses import dataclass
        from typing import Literal
        from koikoi import Strategy
        @dataclass(frozen=True)
        class Bot(Strategy):
            style: Literal["a", "b"] = "a"
            depth: float | None = None
            def act(self, obs): ...
        """,
    )
    assert dataclasses.astuple(create("bot.py:style=B,depth=2")) == ("b", 2.0)


def test_the_class_is_chosen_among_those_that_the_file_defines():
    write_bot("base.py", name="Base")
    write("bot.py", "from base import *\nclass Abstract(Strategy): pass\nclass _Aid(Base): pass\nclass A(Base): pass")
    assert type(create("bot.py")).__name__ == "A"
    assert type(create("bot.py:_Aid")).__name__ == "_Aid"


def test_only_a_purely_compiled_strategy_has_a_policy():
    top = "from koikoi.strategies.greedy import Greedy\nclass Bot(Greedy):\n"
    write("hooked.py", top + "    def end_round(self, obs): pass")
    write("acting.py", top + "    def act(self, obs): pass")
    loaded = [load_player(spec_of(player)) for player in ("greedy", "hooked.py", "acting.py")]
    assert [(bool(each.policy(Rules())), each.has_hooks) for each in loaded] == [(1, 0), (0, 1), (0, 0)]


@pytest.mark.parametrize(
    ("parts", "suffix", "message"),
    [
        ({"top": "def ("}, "", r"bot\.py, line 2: SyntaxError"),
        ({"top": "\0"}, "", r"bot\.py, line 2: SyntaxError: a NUL"),
        ({"top": "import absent"}, "", r"bot\.py, line 2: ModuleNotFoundError: No module named 'absent'"),
        ({"top": "import broken"}, "", r"broken\.py, line 3: ZeroDivisionError"),
        ({"top": "import json; json.loads('')"}, "", r"bot\.py, line 2: JSONDecodeError"),
        ({"top": "raise SystemExit(3)"}, "", r"bot\.py, line 2: SystemExit: 3"),
        ({"members": "def __init__(self): [][0]"}, "", r"bot\.py, line 4: IndexError"),
        ({"members": "@classmethod\ndef load(cls): open('absent')"}, "", r"bot\.py, line 5: FileNotFoundError"),
        ({"members": "def load(self): pass"}, "", "load must be a @classmethod"),
        ({"members": "def __init__(self, depth=1): pass"}, ":dept=2", "did you mean 'depth'"),
        ({"top": "class Strategy: pass"}, "", "no subclass of koikoi.Strategy"),
        ({"top": "class B(Strategy): act = print"}, "", r"several strategies \(B, Bot\).*bot\.py:B"),
        ({"top": "class B(Strategy): pass"}, ":B", "B must define the method act"),
        ({"top": "B = 3"}, ":B", "B is not a subclass"),
        ({}, ":Boot", "no class 'Boot'; the strategies in .* are: Bot"),
    ],
)
def test_load_errors(parts, suffix, message):
    write("broken.py", "\n\n1 / 0")
    write_bot("bot.py", **parts)
    with pytest.raises(InputError, match=f"^(cannot load|bad parameter for) mine: .*{message}"):
        create(f"mine=bot.py{suffix}")


def test_players_load_from_another_working_directory(monkeypatch):
    members = "def __init__(self, a: Path, b: str): self.read = a.read_text() + Path(b).read_text()"
    write_bot("pack/bot.py", "from pathlib import Path", members, "return self.read + Path('late.txt').read_text()")
    write("late.txt", "!")
    write("w.txt", "w")
    specs = [spec_of(f"{player}:a=w.txt,b=w.txt") for player in ("pack/bot.py", "pack.bot:Bot")]
    monkeypatch.chdir(write("other/file").parent)
    assert [load_player(spec).create(np.random.default_rng(0)).act(None) for spec in specs] == ["ww!", "ww!"]
    assert Path.cwd().name == "other"


def test_an_entry_point(monkeypatch):
    write("site-packages/library.py")
    write("site-packages/shop/__init__.py")
    write_bot("site-packages/shop/bots.py", "import library", "def __init__(self, n=1): self.n = n")
    monkeypatch.syspath_prepend(install("shop", sly="shop.bots:Bot"))
    assert create("Sly:n=4").n == 4
    assert places("sly") == {"shop/__init__.py", "shop/bots.py"}
    with pytest.raises(InputError, match="did you mean 'sly'"):
        spec_of("slyy")


def test_a_class_object():
    class Local(Strategy):
        def act(self, obs):
            return obs.legal_actions[-1]

    assert create(Local).act(opening()) == opening().legal_actions[-1]
    with pytest.raises(InputError, match="top level"):
        load_player(dataclasses.replace(spec_of(Local), handle="of another process"))


def test_a_constructor_draws_on_the_generator_of_its_match():
    write_bot("mine.py", members="def __init__(self): self.mood = self.rng.random()")
    strategy = load_player(spec_of("mine.py")).create(np.random.default_rng(5)).strategy
    assert strategy.mood == np.random.default_rng(5).random()
