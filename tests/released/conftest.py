"""What a release wrote, and what it made of those files. If a test here fails, mend the code: never these files."""

import shutil
from pathlib import Path

import pytest

from koikoi.cli import main


@pytest.fixture
def release(request):
    """The folder of the release that the test's module names."""
    return Path(__file__).with_name(request.module.RELEASE)


@pytest.fixture
def files(release, tmp_path, monkeypatch):
    """A copy of the release's files, as the working folder. The bots that its runs name are at their paths no more."""
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "files"))


@pytest.fixture
def expected(release):
    return lambda name: (release / "expected" / name).read_text(encoding="utf-8")


@pytest.fixture
def koikoi(capsys):
    """Run a command that must succeed, and return its output."""

    def run(*words):
        assert main(words) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run
