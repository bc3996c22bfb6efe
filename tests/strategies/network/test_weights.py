import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError, Rules
from koikoi.engine.machine.calls import location
from koikoi.strategies.learned import Learned
from koikoi.strategies.network.archive import fill_arrays, read_archive, write_archive
from koikoi.strategies.network.inputs import TACTICS_ROWS
from koikoi.strategies.network.model import _load_model, load_model
from koikoi.strategies.network.nnue import FIRST
from koikoi.strategies.network.weights import shipped_weights

STORED = Path(__file__).parents[2] / "released/94dc598/weights.npz"  # of version 1, and so small


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in shipped_weights(Rules()).parent.iterdir()]
    assert 0 < sum(sizes) < 8_000_000  # the wheel must stay under 10 MB


@pytest.mark.parametrize(
    ("rules", "name"),
    [(Rules(months=6), "classic"), (Rules(oya_ken=6), "general"), (Rules.preset("nintendo"), "general")],
)
def test_which_weights_a_rule_set_gets(rules, name):
    assert shipped_weights(rules).stem == name


def rewritten(path, header=(), **layers):
    stored, arrays = read_archive(STORED, "koikoi weights")
    np.savez(path, header=np.frombuffer(json.dumps(stored | dict(header)).encode(), np.uint8), **arrays | layers)


def with_an_unclosed_header(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.npy", b"\x93NUMPY\x01\x00\x08\x00{'a': (\n")


def flipped(path):
    data = bytearray(STORED.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: None, "cannot read"),
        (lambda path: path.write_text("hello"), "not a koikoi weights file"),
        (lambda path: path.write_bytes(STORED.read_bytes()[:-100]), "damaged"),
        (flipped, "damaged"),
        (with_an_unclosed_header, "damaged"),
        (lambda path: np.savez(path, x=np.zeros(3)), "not a koikoi weights file"),
        (lambda path: np.savez_compressed(path, x=np.zeros(9_000_000)), "too large"),
        (lambda path: rewritten(path, {"version": 3}), "version 3"),
        (lambda path: rewritten(path, {"version": 2}), "array 'first'"),
        (lambda path: rewritten(path, {"format": "koikoi checkpoint"}), "is a koikoi checkpoint file"),
        (lambda path: rewritten(path, last=np.zeros(3)), "array 'last'"),
        (lambda path: rewritten(path, last_bias=np.full((4, 32), np.nan, "f2")), "array 'last_bias'"),
        (lambda path: rewritten(path, first=np.full((TACTICS_ROWS, FIRST // 2), 2**20, "i4")), "array 'first'"),
        (lambda path: rewritten(path, last_bias=np.array([print], object)), "damaged"),
    ],
)
def test_a_wrong_file_gets_a_clear_error(tmp_path, spoil, cause):
    spoil(tmp_path / "w.npz")
    with pytest.raises(InputError, match=cause):
        Learned(tmp_path / "w.npz").policy(Rules())


def test_a_flipped_bit_anywhere_in_an_archive_is_refused_or_changes_nothing(tmp_path):
    write_archive(path := tmp_path / "c.npz", "koikoi checkpoint", {"counters": [1, 2]}, {"mean": np.arange(3.0)})
    whole, (right_header, _), refused = path.read_bytes(), read_archive(path, "koikoi checkpoint"), 0
    for place, byte in enumerate(whole):
        path.write_bytes(whole[:place] + bytes([byte ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            header, arrays = read_archive(path, "koikoi checkpoint")
            fill_arrays({"mean": (mean := np.zeros(3))}, arrays, path)
        except InputError:
            refused += 1
        else:
            assert (header, mean.tolist()) == (right_header, [0, 1, 2])
    assert refused > len(whole) / 2


def test_a_model_in_use_is_never_loaded_twice():
    held = load_model(None, Rules())
    _load_model.cache_clear()
    assert location(load_model(None, Rules())) == location(held)
