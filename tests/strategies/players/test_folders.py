import shutil
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError
from koikoi.strategies.loading import environments
from koikoi.strategies.loading.copies import changes_to
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.files import digest_of
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.hosting.sandbox import run_sandboxed
from tests.strategies.players.bots import copied, create, opening, places, spec_of, wheel, write, write_bot

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


def test_a_folder_is_named_after_itself_and_kept_whole():
    write_bot("entries/ann/bot.py", act="return open('notes/.book').read()")
    for name in ("notes/.book", "unused.bin", ".git/HEAD", "__pycache__/x.pyc", "env/pyvenv.cfg", "out/run.sqlite"):
        write(f"entries/ann/{name}", "book")
    assert {spec_of(text).name for text in ("entries/ann/", "entries/ann", Path("entries/ann"))} == {"ann"}
    assert places("entries/ann") == {"bot.py", "notes/.book", "unused.bin"}
    copy = copied(spec_of("entries/ann"))
    shutil.rmtree("entries")
    assert load_player(copy).create(np.random.default_rng(0)).act(None) == "book"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_names_the_bot_and_its_strategy(encoding):
    write_bot(
        "ann/main.py", members="def __init__(self, a=0, b=0): self.seen = a, b", act="return self.seen", name="Sly"
    )
    Path("ann/bot.toml").write_bytes('Name = "Änn"\r\n\r\nstrategy = "main.py:Sly:a=2,b=3"\r\n'.encode(encoding))
    assert (spec_of("ann").name, create("ann").act(None), create("ann:b=4").act(None)) == ("Änn", (2, 3), (2, 4))


def test_a_name_in_a_legacy_encoding_is_refused():
    write_bot("ann/bot.py")
    Path("ann/bot.toml").write_bytes('name = "René"'.encode("cp1252"))
    with pytest.raises(InputError, match=r"bot\.toml is not in UTF-8"):
        spec_of("ann")


@pytest.mark.parametrize(("rival", "name"), [("ann", "ann"), ("bob", "Bob"), ("greedy", "greedy"), ("cy=ann", "cy")])
def test_a_manifest_cannot_take_a_rivals_name(rival, name):
    for folder in ("aaa", "ann", "bob"):
        write_bot(f"{folder}/bot.py")
    write("aaa/bot.toml", f'name = "{name}"'), write("bob/bot.toml", 'name = "Bob"')
    assert [spec.name for spec in parse_players(["aaa", rival])] == [f"{name}#2", name]


def test_a_command_starts_in_its_folder():
    write("ann/bot.toml", 'command = "./run.sh"')
    write("ann/run.sh", "#!/bin/sh\nread line; cat hello").chmod(0o755)
    write("ann/hello", '{"protocol": 1}\n')
    load_player(copied(spec_of("ann"))).close()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("", "no file 'bot.py'"),
        ("name = Ann", "not valid TOML"),
        ("comand = 'x'", "did you mean 'command'"),
        ("command = ['node', 'bot.js']", "must be text in quotes"),
        ("command = 'x'\nstrategy = 'main.py'", "neither a strategy"),
        ("strategy = 'greedy'", "must be a file of the folder"),
        ("strategy = '../other.py'", "no file '../other.py'"),
        ("strategy = 'main.py'\nrequirements = '../other.py'", "no file '../other.py'"),
        ('name = "a\\u001bb"', "printable"),
    ],
)
def test_a_bad_manifest_is_explained(manifest, message):
    write_bot("other.py"), write_bot("ann/main.py"), write("ann/bot.toml", manifest)
    with pytest.raises(InputError, match=f"^ann: .*{message}"):
        spec_of("ann")


def test_a_link_cannot_bring_in_the_organisers_files():
    write_bot("ann/bot.py")
    Path("ann/notes").symlink_to(write("private").absolute())
    with pytest.raises(InputError, match="leads outside"):
        spec_of("ann")


def test_a_confined_source_brings_in_nothing_that_it_names():
    write_bot("bot.py", "import rival; open('private.txt')"), write("rival.py"), write("private.txt"), write("w.npy")
    (spec,) = parse_players(["bot.py:weights=w.npy"], confined=True)
    assert {file.place for file in spec.files} == {"bot.py", "w.npy"}


def test_a_folders_new_file_is_a_change():
    write_bot("ann/bot.py")
    spec = spec_of("ann")
    assert changes_to(spec) == []
    assert [f"{write('ann/book.json').absolute()} is new"] == changes_to(spec)


def entrant(folder, requirements):
    write_bot(f"{folder}/bot.py", "import toy", act="return obs.legal_actions[toy.VERSION]")
    write(f"{folder}/bot.toml", 'requirements = "needs.txt"')
    write(f"{folder}/needs.txt", requirements)
    return spec_of(folder)


@pytest.fixture
def _own_environments(monkeypatch, tmp_path):
    monkeypatch.setattr(environments, "cache_root", lambda: tmp_path / "cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@pytest.mark.usefixtures("_own_environments")
def test_conflicting_requirements_get_an_environment_each_which_is_built_once(monkeypatch):
    wheel("ann/wheels", 1), wheel("bob", 2)
    specs = entrant("ann", "# mine\r\n\r\n--find-links wheels\r\ntoy==1"), entrant("bob", "./toy-2-py3-none-any.whl")
    players = list(map(load_player, specs))
    chosen = [player.create(np.random.default_rng(0)).act(opening()) for player in players]
    assert chosen == list(opening().legal_actions[1:3])
    assert "toy" not in sys.modules
    for player in players:
        player.close()
    monkeypatch.delattr(environments, "_build")
    assert environments.environment_of(copied(specs[0])) == environments.environment_of(specs[0])


@pytest.mark.usefixtures("_own_environments")
@pytest.mark.parametrize(
    "line", ["-e .", ".", "--no-binary :all:", "-r ../x", "toy @ file:///toy.tar.gz", "toy -f x", "toy===/../../ann"]
)
def test_nothing_is_built_from_source(line):
    with pytest.raises(InputError, match="Nothing is built from source"):
        load_player(entrant("ann", line))


@pytest.mark.usefixtures("_own_environments")
def test_a_wheel_cannot_have_something_built_either():
    wheel("ann", 1, "Requires-Dist: other @ file:///other.tar.gz\n")
    with pytest.raises(InputError, match="may only name packages"):
        load_player(entrant("ann", "toy"))


@needs_sandbox
@pytest.mark.usefixtures("_own_environments")
def test_a_strangers_wheel_is_unpacked_in_the_sandbox(tmp_path):
    wheel("ann", 1, files={"toy-1.dist-info/entry_points.txt": f"[console_scripts]\n{tmp_path}/mark = toy:main"})
    with suppress(InputError):
        environments.environment_of(entrant("ann", "toy"), run_sandboxed)
    assert not (tmp_path / "mark").exists()
    wheel("bob", 2)
    assert list(environments.environment_of(entrant("bob", "toy"), run_sandboxed).rglob("toy.py"))


@pytest.mark.usefixtures("_own_environments")
def test_hashes_are_honoured():
    digest = digest_of(wheel("ann", 1))
    assert list(environments.environment_of(entrant("ann", f"toy==1 \\\n  --hash=sha256:{digest}")).rglob("toy.py"))
    with pytest.raises(InputError, match="DO NOT MATCH THE HASHES"):
        environments.environment_of(entrant("ann", f"toy==1 --hash=sha256:{digest[::-1]}"))


@pytest.mark.usefixtures("_own_environments")
def test_the_hosts_numpy_serves_and_one_that_its_numba_refuses_is_never_installed():
    wheel("ann", 1, "Requires-Dist: numpy\n"), wheel("ann", 99, name="numpy")
    environment = environments.environment_of(entrant("ann", "toy\nkoikoi==0.0"))
    assert {path.name for path in environment.rglob("*.dist-info")} == {"toy-1.dist-info"}
    with pytest.raises(InputError, match="beside numba"):
        environments.environment_of(entrant("ann", "toy\nnumpy==99"))


def test_without_pip_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(environments, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"koikoi\[requirements\]"):
        environments.environment_of(entrant("ann", "absent"))


@pytest.mark.usefixtures("_own_environments")
def test_a_wheels_name_cannot_give_pip_an_option():
    path = wheel("ann", 1).absolute()
    shutil.copy(path, named := path.with_name(f"{path.name}\n--no-binary=:all:\n#.whl"))
    with pytest.raises(InputError, match="not a wheel's name"):
        load_player(entrant("ann", named.as_uri()))


def test_a_stranger_cannot_install_a_rivals_wheel():
    wheel("bob", 1), entrant("ann", "--find-links ../bob\ntoy")
    with pytest.raises(InputError, match="leads outside the folder"):
        environments.environment_of(spec_of("ann"), run_sandboxed)
