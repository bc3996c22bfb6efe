"""A user's compiled code is cached until anything in it changes, and a mistake in it is named."""

import uuid
from pathlib import Path

import numpy as np
import pytest
from numba.core import event

from koikoi import InputError, Round, Rules
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.parsing import parse_players

BOT = """
import numba, numpy as np
import helper
from koikoi import compiled as k

ORDER = np.load("order.npy")

def plain(legal):
    return legal

@numba.njit
def faulty(view):
    return view.feild

class Bot(k.NumbaStrategy):
    def __init__(self):
        self.name, self.table = "bot", np.zeros(3)

    @k.policy
    def choose(self, view, legal, rules, stream):
        {body}
"""
HELPER = """
import numba
from koikoi import compiled as k

@numba.njit
def nth(legal, rank):
    for _ in range(rank + {skip}):
        legal &= legal - 1
    return k.first_index(legal)

@numba.njit
def last(legal):
    return k.first_index(legal) if k.count(legal) == 1 else last(legal & legal - 1)
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(body, skip=0, order=0):
    Path("bot.py").write_text(BOT.format(body=body) + f"# {uuid.uuid4()}\n")  # so that it is imported again
    Path("helper.py").write_text(HELPER.format(skip=skip))
    np.save("order.npy", [order])
    loaded = load_player(*parse_players(["bot.py"]))
    loaded.policy(Rules())
    return loaded.create(np.random.default_rng(1))


def test_the_cache_holds_until_a_helper_or_a_global_changes():
    obs, body = Round.deal(seed=1).observe(), "return helper.nth(legal, ORDER[0])"
    assert load(body).act(obs) == obs.legal_actions[0]
    with event.install_recorder("numba:compile") as compilations:
        assert load(body).act(obs) == obs.legal_actions[0]
    assert not compilations.buffer
    assert load(body, skip=1).act(obs) == obs.legal_actions[1]
    assert load(body, skip=1, order=2).act(obs) == obs.legal_actions[3]


def test_recursion_works_and_is_compiled_each_time():
    obs = Round.deal(seed=1).observe()
    for _ in range(2):
        with event.install_recorder("numba:compile") as compilations:
            assert load("return helper.last(legal)").act(obs) == obs.legal_actions[-1]
        assert compilations.buffer


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("return faulty(view)", 13, "unknown field 'feild'; did you mean 'field'"),
        ("return self.tabel[0]", 21, "did you mean 'table'"),
        ("return len(self.name)", 21, "self.name has the type str"),
        ("return plain(legal)", 21, "'plain': decorate that function with @numba.njit"),
        ("return k.total_of(view)", 21, r"no compiled total_of\(State\)"),
        ("return k.count(0.5)", 21, r"count\(float64\)\. If a float stands for cards.*whole number"),
        ("return k.first_index(view)", 21, r"no compiled first_index\(State\)"),
        ("return k.random_index(0.5, stream)", 21, r"no compiled random_index\(float64, Stream\)"),
        ("return legl", 21, "'legl' is not defined"),
        ("self.table = np.ones(3); return 0", 21, r"write into it, as in self.table\[:\]"),
        ("k.first_index(legal)", 19, "must return one number"),
        ("import math", 21, "IMPORT_NAME"),
    ],
)
def test_a_mistake_is_told_in_two_lines_about_the_bots_own_code(body, line, message):
    with pytest.raises(InputError, match=rf"bot.py, line {line}, in \w+: .*{message}") as caught:
        load(body)
    assert len(str(caught.value).splitlines()) == 2
