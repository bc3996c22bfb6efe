"""Seeded games, as hashes. Tuning must not change them, and neither may the processor.

CI runs this file again with NUMBA_CPU_NAME=generic. A strategy that is meant to play differently gets a new `version`.
"""

import hashlib
import os

import pytest

from koikoi import Rules, random_rounds
from koikoi.engine.machine import processor
from koikoi.engine.table import Table
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class

RULE_SETS = Rules(), Rules(blind_match=True, forced_match=True, koikoi_limit=2, months=3)
LIGHT = {"montecarlo": {"sims": 100}, "ismcts": {"sims": 300}, "champion": {"sims": 200}}
SIGNATURES = {
    ("random", 1): "143f77f8c7cbe47c",
    ("greedy", 1): "95dde752aad9be0e",
    ("heuristic", 2): "fbf6f21d5821a930",
    ("montecarlo", 2): "4c69ccdea146099f",
    ("ismcts", 2): "c52a2f90a4e728f4",
    ("learned", 2): "ad015042c5de286a",
    ("champion", 2): "07428bc5cd3daf2c",
}


def digest(*arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]


def signature(name):
    moves = []
    for rules in RULE_SETS:
        players = builtin_class(name)(**LIGHT.get(name, {})), builtin_class("random")()
        results = Table(rules, 1, [player.policy(rules) for player in players], [2, 3]).play_pairs(0, 10)
        moves += [results["points"], results["moves"]]
    return digest(*moves)


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_matches(name):
    assert signature(name) == SIGNATURES.get((name, builtin_class(name)().version))


def test_random_rounds_in_lanes():
    assert digest(*(random_rounds(10_000, rules, seed=1).lead for rules in RULE_SETS)) == "1d4cdfc94c152f14"


def test_the_generic_processor_gets_the_portable_path():
    if os.environ.get("NUMBA_CPU_NAME") != "generic":
        pytest.skip("this is the run for the machine's own processor")
    assert processor.instructions_in_use() == []
