import subprocess
import zipfile
from pathlib import Path

import pytest

from koikoi import InputError
from koikoi.tournament.season import entries
from tests.strategies.players.bots import kept, write


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(write(path), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path(path)


def unpacked(path):
    return entries.unpack([Path(path)], Path("place").absolute())


@pytest.mark.parametrize("inside", ["", "my bot/", "final\\v2\\"])
@pytest.mark.parametrize("path", ["ann.zip", "ann.ZIP", "ann/submission.zip"])
def test_a_zip_is_the_folder_within_it(path, inside):
    litter = {"__MACOSX/x/._bot.py": "", f"{inside}.DS_Store": "", f"{inside}._bot.py": "", f"{inside}Thumbs.db": ""}
    zipped(path, {f"{inside}bot.py": "", f"{inside}data/é.json": ""} | litter)
    assert {file.place for file in unpacked(path.split("/")[0]).files} == {"bot.py", "data/é.json"}


@pytest.mark.parametrize(
    ("names", "main", "requirements"),
    [
        (["main.py"], "main.py", ""),
        (["Bot.py", "helper.py", "Requirements.txt"], "Bot.py", "Requirements.txt"),
        (["bot.py", "run.sh", "requirements.txt"], "bot.py", "requirements.txt"),
    ],
)
def test_a_folder_needs_no_manifest(names, main, requirements):
    for name in names:
        write(f"ann/{name}")
    spec = unpacked("ann")
    assert (Path(spec.target).name, spec.requirements) == (main, requirements)
    assert kept("ann") == set(names)


@pytest.mark.parametrize("first_line", ["#!/bin/sh\r\n", "\N{BYTE ORDER MARK}#!/bin/sh\r\n", ""])
def test_a_script_from_windows_runs(first_line):
    spec = unpacked(zipped("ann.zip", {"run.sh": f"{first_line}echo hello\r\n"}))
    assert subprocess.run(spec.command, cwd=spec.directory, capture_output=True, check=True).stdout == b"hello\n"


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = 0o120777 << 16
    return member


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"bot.py": "", "../mark": ""}, "leads outside"),
        ({"..\\..\\mark": ""}, "leads outside"),
        ({"/mark": ""}, "leads outside"),
        ({"C:/mark": ""}, "leads outside"),
        ({link(): "../mark"}, "is a link"),
        ({"a/" * 40 + "bot.py": ""}, "deep"),
        ({"a": "", "a/b": ""}, "cannot unpack"),
        ({"inner.zip": ""}, "another zip"),
        ({}, "empty"),
        ({"a.py": "", "b.py": ""}, "needs bot.py"),
        ({"bot.py": "", "bot.toml": 'name = "René"'.encode("cp1252")}, "not in UTF-8"),
    ],
)
def test_a_bad_zip_is_explained(members, message):
    with pytest.raises(InputError, match=message):
        unpacked(zipped("ann.zip", members))
    assert not list(Path().rglob("mark"))


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_BYTES", 9999), ("MAX_FILES", 1)])
def test_too_large_a_zip_is_refused_before_anything_is_written(monkeypatch, limit, value):
    monkeypatch.setattr(entries, limit, value)
    with pytest.raises(InputError, match="too large"):
        unpacked(zipped("ann.zip", {"bot.py": "", "zeros": bytes(10_000)}))
    assert not Path("place").exists()


@pytest.mark.parametrize(
    ("name", "message"), [("ann.zip", "not a zip"), ("ann.rar", "not a folder, a zip"), ("ann@1.py", "its name")]
)
def test_other_files_are_explained(name, message):
    with pytest.raises(InputError, match=message):
        unpacked(write(name, "text"))


def test_entries_of_one_name_are_refused_together():
    write("entries/ann.py"), write("entries/Ann/bot.py"), write("entries/season/run.log"), write("entries/.DS_Store")
    (paths,) = entries.entries_in(Path("entries"), Path("entries/season")).values()
    with pytest.raises(InputError, match="same name"):
        entries.unpack(paths, Path("place"))
