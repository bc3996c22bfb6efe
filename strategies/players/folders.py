"""A folder as a player: `bot.py`, or whatever its `bot.toml` says. Nothing in it may lead outside it."""

import os
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.engine.text import read_toml
from koikoi.strategies.players import syntax
from koikoi.strategies.players.files import digest_of, named_path, within_limits
from koikoi.strategies.players.spares import SCRIPTS
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

MANIFEST = "bot.toml"

_KEYS = ("name", "strategy", "command", "requirements")
_LEFT_OUT = (".git", "__pycache__", ".DS_Store")
_MARKS_OF_OTHER_FOLDERS = ("pyvenv.cfg", "run.sqlite")  # a virtual environment, a run


def folder_player(text: str, folder: Path, parameters: str) -> PlayerSpec:
    """`parameters`, as typed after the folder, are added to its own."""
    manifest = _manifest(folder / MANIFEST) if isfile(folder / MANIFEST) else {}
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
    # Only a Python bot in a worker can be seen to write to one of its files, as to a log.
    sees_writes = form == Form.FILE and not requirements
    files = [
        PlayerFile(
            str(file),
            file.relative_to(folder).as_posix(),
            digest_of(file),
            sees_writes or file in (folder / MANIFEST, requirements) or file.suffix.lower() in SCRIPTS,
        )
        for file in dict.fromkeys([main, *contents_of(folder)])
    ]
    return PlayerSpec(
        name=f"{name}:{parameters}" if parameters else name,
        text=text,
        form=form,
        target=str(main) if form == Form.FILE else "",
        class_name=class_name,
        parameters=tuple(dict(syntax.split_parameters(own) + syntax.split_parameters(parameters)).items()),
        command=syntax.split_command(manifest["command"]) if form == Form.COMMAND else (),
        directory=str(folder),
        files=tuple(files),
        is_folder=True,
        requirements=requirements.relative_to(folder).as_posix() if requirements else "",
    )


def contents_of(folder: Path) -> list[Path]:
    return list(within_limits(_walk(folder)))


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        for link in filter(Path.is_symlink, (Path(parent, name) for name in (*folders, *names))):
            if not (isfile(link) and link.resolve().is_relative_to(folder.resolve())):
                raise InputError(f"{link} is a link to a folder, or leads outside this one: put a copy in its place")
        folders[:] = sorted(
            name
            for name in folders
            if name not in _LEFT_OUT and not any(isfile(Path(parent, name, mark)) for mark in _MARKS_OF_OTHER_FOLDERS)
        )
        yield from filter(isfile, (Path(parent, name) for name in sorted(names) if name not in _LEFT_OUT))


def _manifest(path: Path) -> dict[str, str]:
    _inside(path.parent, path.name)
    stated = read_toml(path, MANIFEST, 'command = "node bot.js"')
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
