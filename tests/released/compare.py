"""Comparing today's output with a release's."""

import csv
import json
from pathlib import Path

import pytest


def assert_holds(found, released, where=""):
    """`found` has all that `released` has, with the same values. It may have further keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in found, f"{where}.{key} is gone"
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(released, list):
        assert len(found) == len(released), where
        for index, pair in enumerate(zip(found, released, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, abs=1e-6), where
    else:
        assert (type(found), found) == (type(released), released), where


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def read(name):
    return Path(name).read_text(encoding="utf-8")
