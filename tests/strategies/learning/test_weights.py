import json

import numpy as np
import pytest

from koikoi import InputError, Rules
from koikoi.strategies.learned import Learned
from koikoi.strategies.learning.features import ROWS
from koikoi.strategies.learning.network import FIRST
from koikoi.strategies.learning.weights import read_archive, shipped_weights

CLASSIC = shipped_weights(Rules())


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in CLASSIC.parent.iterdir()) < 2_000_000


@pytest.mark.parametrize(
    ("rules", "name"),
    [(Rules(months=6), "classic"), (Rules(oya_ken=6), "general"), (Rules.preset("nintendo"), "general")],
)
def test_which_weights_a_rule_set_gets(rules, name):
    assert shipped_weights(rules).stem == name


def rewritten(path, header=(), **layers):
    stored, arrays = read_archive(CLASSIC, "koikoi weights")
    np.savez(path, header=np.frombuffer(json.dumps(stored | dict(header)).encode(), np.uint8), **arrays | layers)


def flipped(path):
    data = bytearray(CLASSIC.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: None, "cannot read"),
        (lambda path: path.write_text("hello"), "not a koikoi weights file"),
        (lambda path: path.write_bytes(CLASSIC.read_bytes()[:100_000]), "damaged"),
        (flipped, "damaged"),
        (lambda path: np.savez(path, x=np.zeros(3)), "not a koikoi weights file"),
        (lambda path: np.savez_compressed(path, x=np.zeros(5_000_000)), "too large"),
        (lambda path: rewritten(path, {"version": 2}), "version 2"),
        (lambda path: rewritten(path, {"format": "koikoi checkpoint"}), "is a koikoi checkpoint file"),
        (lambda path: rewritten(path, last=np.zeros(3)), "array 'last'"),
        (lambda path: rewritten(path, last_bias=np.full((4, 32), np.nan, "f2")), "array 'last_bias'"),
        (lambda path: rewritten(path, first=np.full((ROWS, FIRST), 2**20, "i4")), "array 'first'"),
        (lambda path: rewritten(path, last_bias=np.array([print], object)), "damaged"),
    ],
)
def test_a_wrong_file_gets_a_clear_error(tmp_path, spoil, cause):
    spoil(tmp_path / "w.npz")
    with pytest.raises(InputError, match=cause):
        Learned(tmp_path / "w.npz").policy(Rules())
