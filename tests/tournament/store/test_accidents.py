"""Kills, full disks, rival writers and bad files, on real processes and real files."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from koikoi import InputError, Standings
from koikoi.cli import main
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.store import STORE_FILE, Forfeit, Store
from tests.conftest import ROOT
from tests.tournament.runs import describe, finish, impatient, stored_run, untimed

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
PRELUDE = "import os, sys\nfrom koikoi import InputError\nfrom tests.tournament.runs import *\nfolder = sys.argv[1]\n"
WRITER = """
store = Store.create(folder, describe(pairs=3000))
for span in cut(store.missing()[:1], 1)[:2500]:
    store.add(batch_of(store.config, span))
    if span.first_pair == 50:
        print(flush=True)
sys.stdin.read()
"""


@contextmanager
def script(code, folder):
    command = [sys.executable, "-c", PRELUDE + code, str(folder)]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def assert_resumes_to_an_unbroken_run(tmp_path):
    with Store.open(tmp_path / "broken", write=True) as store:
        assert store.missing()
        finish(store)
    unbroken = stored_run(tmp_path / "unbroken", describe(pairs=3000))
    assert untimed(Standings.load(tmp_path / "broken")) == untimed(Standings.load(unbroken))


def test_a_writer_excludes_writers_admits_readers_and_may_be_killed(tmp_path):
    with script(WRITER, tmp_path / "broken") as writer:
        writer.stdout.readline()
        seen = Standings.load(tmp_path / "broken").matches
        with impatient(), pytest.raises(InputError, match="another process holds the run"):
            Store.open(tmp_path / "broken", write=True)
    assert Standings.load(tmp_path / "broken").matches >= seen > 100
    assert_resumes_to_an_unbroken_run(tmp_path)
    with Store.open(tmp_path / "broken", write=True), impatient(), pytest.raises(InputError, match="holds the run"):
        Store.open(tmp_path / "broken", write=True)


@posix_only
def test_a_full_disk_is_explained_and_loses_nothing(tmp_path):
    code = """
import resource
config, stored = describe(pairs=3000), 0
batches = [batch_of(config, span) for span in cut(config.spans, 50)]
resource.setrlimit(resource.RLIMIT_FSIZE, (150_001, 150_001))
try:
    with Store.create(folder, config) as store:
        for batch in batches:
            store.add(batch)
            stored += 2 * batch.pairs
except InputError as error:
    print(stored, error)
"""
    with script(code, tmp_path / "broken") as writer:
        stored, message = writer.stdout.read().split(" ", 1)
    assert "disk is not full" in message
    assert "koikoi resume" in message
    assert Standings.load(tmp_path / "broken").matches == int(stored) > 0
    assert_resumes_to_an_unbroken_run(tmp_path)


@posix_only
def test_reading_from_a_read_only_folder():
    code = """
if os.getuid() == 0:
    os.setuid(65534)  # permissions do not bind root
for name in ("closed", "logged", "shared"):
    with Store.open(f"{folder}/{name}") as store:
        print(sum(len(pairs) for pairs, _ in store.leads(0)))
try:
    Store.open(f"{folder}/closed", write=True)
except InputError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        with Store.create(root / "closed", describe()) as store:
            finish(store)
            shutil.copytree(root / "closed", root / "shared")  # as a killed run leaves it
            shutil.copytree(root / "closed", root / "logged", ignore=shutil.ignore_patterns("*-shm"))
        for path in [*root.rglob("*"), root]:
            path.chmod(0o555)
        with script(f"import filelock\n{code}", root) as reader:
            *counts, refusal = reader.stdout.read().splitlines()
    assert counts == ["10"] * 3
    assert "cannot write" in refusal


@posix_only
def test_a_store_that_was_write_protected_for_a_while_can_be_added_to():
    code = """
import filelock, sqlite3
from pathlib import Path
if os.getuid() == 0:
    os.setuid(65534)
Store.create(folder, describe()).close()
(path := Path(folder, "run.sqlite")).chmod(0o444)
Store.open(folder).close()
try:
    Store.open(folder, write=True)
except InputError as error:
    print(error)
print([each.name for each in path.parent.glob("run.sqlite-*")])
other = sqlite3.connect(path)
other.execute("SELECT * FROM run").fetchall()
other.close()
path.chmod(0o644)
with Store.open(folder, write=True) as store:
    store.extend(store.config.extended(pairs=11))
print("extended")
"""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        with script(code, Path(name, "run")) as user:
            refusal, *rest = user.stdout.read().splitlines()
    assert "write-protected" in refusal
    assert rest == ["[]", "extended"]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


SET_SEED = "UPDATE run SET description = json_set(description, '$.seed', 8)"


def as_version_1(folder):
    execute(folder / STORE_FILE, "DROP TABLE checksums")
    execute(folder / STORE_FILE, "PRAGMA user_version = 1")
    return folder


def replace_by_another_database(path):
    path.unlink()
    execute(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: shutil.rmtree(path.parent), "does not exist"),
        (lambda path: path.unlink(), "run.sqlite, is missing"),
        (lambda path: os.truncate(path, 0), "has lost its beginning"),
        (lambda path: os.truncate(path, 50), "is damaged"),
        (lambda path: os.truncate(path, 8192), "is damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), "cut short"),
        (lambda path: path.write_text("name,elo\n" * 100), "not a koikoi store"),
        (replace_by_another_database, "not a koikoi store"),
        (lambda path: execute(path, "PRAGMA user_version = 3"), "newer koikoi"),
        (lambda path: execute(path, "UPDATE batches SET leads = zeroblob(length(leads))"), "damaged"),
        (lambda path: execute(path, "DELETE FROM batches"), "'batches' fails its checksum"),
        (lambda path: execute(path, "UPDATE forfeits SET command = 'x'"), "'forfeits' fails its checksum"),
        (lambda path: execute(path, SET_SEED), "'run' fails its checksum"),
    ],
)
def test_a_bad_store_says_what_is_wrong(tmp_path, spoil, message):
    folder = stored_run(tmp_path / "run", describe(pairs=200), forfeits=[Forfeit(1, 0, 1, "exit")])
    spoil(folder / STORE_FILE)
    with pytest.raises(InputError, match=message):
        Standings.load(folder)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE styles SET totals = x'00'", "damaged"),
        ("UPDATE run SET description = '{}'", "damaged"),
        ("UPDATE run SET description = json_set(description, '$.pairs', 3)", "does not fit the run"),
        ("DELETE FROM run", "description is missing"),
        ("""UPDATE run SET withdrawals = '[[7, "", []]]'""", "withdrawal is of no player"),
        ("""UPDATE run SET withdrawals = '[[1, "", [[0, ""]]]]'""", "damaged .*Expected `int`"),
        ("UPDATE forfeits SET player = 7", "damaged"),
        ("UPDATE batches SET pairs = 'x'", "damaged"),
        ("DROP TABLE batches", "damaged"),
    ],
)
def test_a_bad_store_of_version_1_is_found_without_checksums(tmp_path, statement, message):
    folder = as_version_1(stored_run(tmp_path, describe(), forfeits=[Forfeit(1, 0, 1, "exit")]))
    execute(folder / STORE_FILE, statement)
    with pytest.raises(InputError, match=message):
        Standings.load(folder)


@pytest.mark.parametrize(
    "command", [["replay"], ["replay", "--match", "2"], ["export", "--format", "jsonl"], ["resume"]]
)
def test_a_changed_seed_in_version_1_is_neither_shown_nor_played_on(tmp_path, capsys, command):
    execute(as_version_1(stored_run(tmp_path, describe())) / STORE_FILE, SET_SEED)
    assert main([*command, str(tmp_path)]) == 2
    output = capsys.readouterr()
    assert "is damaged (" in output.err
    assert not output.out


def contents(folder):
    """All that can be read of a run of one pairing, or None if it is refused."""
    try:
        with Store.open(folder) as store:
            matches = [(each.results.tobytes(), each.leads.tolist()) for each in store.matches(Span(0, 0, 99))]
            return matches, store.missing(), store.config, store.styles(0).tolist(), list(store.forfeits(0))
    except InputError:
        return None


@pytest.mark.parametrize("version", [1, 2])
def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path, version):
    folder = stored_run(tmp_path, describe(pairs=6, months=1), 2, [Forfeit(1, 0, 1, "exit")])
    whole = ((as_version_1(folder) if version == 1 else folder) / STORE_FILE).read_bytes()
    right, rng, refused = contents(folder), random.Random(3), 0
    compared = slice(1) if version == 1 else slice(None)  # only its matches have checksums
    past_the_schema = [index for index, byte in enumerate(whole) if byte and index >= 4096]
    index_page = range(3 * 4096, 4 * 4096)
    for place in {*rng.sample(past_the_schema, 150), *range(0, 120, 3), *set(past_the_schema) & set(index_page)}:
        spoiled = bytearray(whole)
        spoiled[place] ^= 1 << rng.randrange(8)
        (folder / STORE_FILE).write_bytes(spoiled)
        found = contents(folder)
        assert found is None or found[compared] == right[compared], place
        refused += found is None
    assert refused > 100


@pytest.mark.parametrize("command", ["report", "verify", "replay"])
def test_a_folder_of_runs_points_to_one_of_them(tmp_path, capsys, command):
    run = stored_run(tmp_path / "monday", describe(pairs=1))
    assert main([command, str(tmp_path)]) == 2
    assert f"name one of them, such as {run}" in capsys.readouterr().err
