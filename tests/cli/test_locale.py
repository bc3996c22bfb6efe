"""Accents under a locale that has none."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def python(tmp_path):
    for folder in ("ann", "zoë"):
        (tmp_path / folder).mkdir()
        shutil.copy(ROOT / "examples" / "ten_lines.py", tmp_path / folder / "bot.py")
    (tmp_path / "ann" / "bot.toml").write_text('name = "René"', encoding="utf-8")

    def run(*words):
        done = subprocess.run([sys.executable, *words], cwd=tmp_path, env=os.environ | ASCII, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode("ascii")

    return run


def test_commands_take_accents_in_names_and_paths(python):
    flags = "--matches", "2", "--months", "1", "--workers", "1", "--out", "été"
    assert r"Ren\xe9" in python("-m", "koikoi", "tournament", "ann", "zoë", "Ève=greedy", *flags)
    report = json.loads(python("-m", "koikoi", "report", "été", "--json"))
    assert {player["name"] for player in report["players"]} == {"René", "zoë", "Ève"}


def test_a_script_keeps_a_bots_copy_under_the_same_name_as_anywhere(python, tmp_path):
    python("-c", "import koikoi; koikoi.run_tournament(['ann', 'random'], matches=2, months=1, workers=1, out='run')")
    assert (tmp_path / "run" / "players" / "René" / "bot.py").is_file()
