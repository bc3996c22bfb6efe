"""What a release wrote, and what it made of those files. If a test here fails, mend the code: never these files."""

import shutil
from pathlib import Path

import pytest

from koikoi.cli import main

RELEASE = Path(__file__).with_name("94dc598")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A copy of the release's files, as the working folder. The bots that its runs name are at their paths no more."""
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "files"))


@pytest.fixture
def expected():
    return lambda name: (RELEASE / "expected" / name).read_text(encoding="utf-8")


@pytest.fixture
def koikoi(capsys):
    """Run a command that must succeed, and return its output."""

    def run(*words):
        assert main(words) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run
