"""A folder as a player: `bot.py`, or whatever its `bot.toml` says. Nothing in it may lead outside it."""

from collections.abc import Iterator
from itertools import chain
from os.path import isfile
from pathlib import Path

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.engine.text import read_toml
from koikoi.strategies.players import syntax
from koikoi.strategies.players.files import entries_under, named_path, with_files
from koikoi.strategies.players.spec import Form, PlayerSpec

MANIFEST = "bot.toml"

_KEYS = ("name", "strategy", "command", "requirements")


def folder_player(text: str, folder: Path, parameters: str) -> PlayerSpec:
    """`parameters`, as typed after the folder, are added to its own."""
    manifest = read_manifest(folder)
    name = manifest.get("name", folder.name).strip()
    if not syntax.is_name(name):
        raise InputError(f"its name must have 1 to {syntax.MAX_NAME_LENGTH} printable characters, not {quoted(name)}")
    requirements = _inside(folder, manifest["requirements"]) if "requirements" in manifest else None
    if "command" in manifest:
        if "strategy" in manifest or parameters:
            raise InputError(f"{MANIFEST} has a command, so it takes neither a strategy nor parameters")
        form, main, class_name, own = Form.COMMAND, folder / MANIFEST, "", ""
    elif file := syntax.split_path(manifest.get("strategy", "bot.py")):
        form, main, (class_name, own) = Form.FILE, _inside(folder, file[0]), syntax.split_class(file[1])
    else:
        raise InputError(f'the strategy in {MANIFEST} must be a file of the folder, as in "main.py:Sly:depth=2"')
    spec = PlayerSpec(
        name=f"{name}:{parameters}" if parameters else name,
        name_is_typed=bool(parameters),
        text=text,
        form=form,
        target=str(main) if form == Form.FILE else "",
        class_name=class_name,
        parameters=tuple(dict(syntax.split_parameters(own) + syntax.split_parameters(parameters)).items()),
        command=syntax.split_command(manifest["command"]) if form == Form.COMMAND else (),
        directory=str(folder),
        is_folder=True,
        requirements=requirements.relative_to(folder).as_posix() if requirements else "",
    )
    return with_files(spec, chain([main], contents_of(folder)), [folder])


def contents_of(folder: Path) -> Iterator[Path]:
    """The files that a copy of the folder has."""
    for path in entries_under(folder, hidden=True):
        if path.is_symlink() and not (isfile(path) and path.resolve().is_relative_to(folder.resolve())):
            raise InputError(f"{path} is a link to a folder, or leads outside this one: put a copy in its place")
        yield path


def read_manifest(folder: Path) -> dict[str, str]:
    """What the folder's bot.toml states, if it has one."""
    if not isfile(folder / MANIFEST):
        return {}
    stated = read_toml(_inside(folder, MANIFEST), MANIFEST, 'command = "node bot.js"')
    for key, value in stated.items():
        if key.lower() not in _KEYS:
            raise unknown(f"key in {MANIFEST}", key, _KEYS)
        if not isinstance(value, str) or "\0" in value:
            raise InputError(f"{key} in {MANIFEST} must be text in quotes, not {quoted(value)}")
    return {key.lower(): value for key, value in stated.items()}


def _inside(folder: Path, text: str) -> Path:
    file = named_path(text.strip().replace("\\", "/"), folder)
    if not (isfile(file) and file.is_relative_to(folder) and file.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"the folder has no file {quoted(text)}; it needs bot.py, or a {MANIFEST} that names its own")
    return file
