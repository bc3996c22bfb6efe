"""A player's files: those that its text names, and their places in a copy."""

import dataclasses
import hashlib
import os
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from os.path import isfile
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.players.modules import installed_package, module_files, search_path
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

MAX_FILES = 10_000
MAX_BYTES = 2**30
ELSEWHERE = "elsewhere"
"""In a copy, the folder for files that cannot keep their position."""

_LITTER = (".git", "__pycache__", ".DS_Store")
_MARKS_OF_OTHER_FOLDERS = ("pyvenv.cfg", "run.sqlite")  # a virtual environment, a run


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def named_path(text: str, directory: Path) -> Path:
    """The absolute path that a parameter or a word of a command would name. Links are not resolved."""
    return Path(os.path.normpath(directory / os.path.expanduser(text)))


def entries_under(folder: Path, *, hidden: bool = False) -> Iterator[Path]:
    """A folder's files and links at any depth, less version control, bytecode, virtual environments and runs."""
    for parent, folders, names in os.walk(folder):
        paths = [
            Path(parent, name)
            for name in sorted([*folders, *names])
            if name not in _LITTER
            and (hidden or not name.startswith("."))
            and not any(isfile(Path(parent, name, mark)) for mark in _MARKS_OF_OTHER_FOLDERS)
        ]
        folders[:] = [path.name for path in paths if os.path.isdir(path)]
        yield from (path for path in paths if isfile(path) or path.is_symlink())


def files_at(path: Path) -> Iterable[Path]:
    """The file itself, or a folder's files."""
    return [path] if isfile(path) else filter(isfile, entries_under(path))


def within_limits(files: Iterable[Path]) -> list[Path]:
    """The files, each once. Too many or too large ones raise an `InputError` as soon as they are met."""
    sizes, total = dict[Path, int](), 0
    for file in files:
        if file not in sizes:
            total += sizes.setdefault(file, file.stat().st_size)
        if len(sizes) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"with {file} it is too large: a player may have {MAX_FILES:,} files and {MAX_BYTES >> 30} GB in all"
            )
    return list(sizes)


def common_folder(folders: Sequence[Path]) -> Path:
    """The deepest folder that holds all those on the first one's drive."""
    return Path(os.path.commonpath([each for each in folders if each.drive == folders[0].drive]))


def with_files(
    spec: PlayerSpec, files: Iterable[Path], folders: Iterable[Path] = (), unchecked: Container[Path] = ()
) -> PlayerSpec:
    """The player as made of these files. Its copy mirrors the deepest folder that holds them and `folders`."""
    if not (files := within_limits(files)):
        return spec
    root = common_folder([*(file.parent for file in files), *folders])

    def place(file: Path) -> Path:
        is_on_other_drive = not file.is_relative_to(root)
        return Path(ELSEWHERE, *file.parts[1:]) if is_on_other_drive else file.relative_to(root)

    made_of = (PlayerFile(str(file), place(file).as_posix(), digest_of(file), file not in unchecked) for file in files)
    return dataclasses.replace(spec, files=tuple(made_of))


def with_named_files(spec: PlayerSpec, *, confined: bool) -> PlayerSpec:
    """The player with its source, and the files that its parameters or its command name."""
    directory = Path(spec.directory)
    sources, folders = _sources(spec, confined)
    # A plain word, as in style=bold, may name a folder by chance. If a bot that is tried reads it, that will be seen.
    takes_any = confined and spec.form != Form.BUILTIN
    values = [value for _, value in spec.parameters if not value.isdecimal()]
    texts = [each for each in values if takes_any or not each.isidentifier() or isfile(each)] + _operands(spec)
    paths = {text: named_path(text, directory) for text in texts}
    around = {each for folder in (directory, *folders) for each in (folder, *folder.parents)}
    named = {text: within_limits(files_at(path)) for text, path in paths.items() if path not in around}
    is_relative = any(files and not Path(os.path.expanduser(text)).anchor for text, files in named.items())
    spec = dataclasses.replace(spec, uses_directory=is_relative or spec.form == Form.COMMAND)
    return with_files(spec, chain(sources, *named.values()), folders + [directory] * spec.uses_directory)


def _sources(spec: PlayerSpec, confined: bool) -> tuple[list[Path], list[Path]]:
    """The Python files that must run before the bot's class exists, and the folders that they are imported from."""
    if spec.form == Form.FILE:
        file = Path(spec.target)
        folders = [file.parent] if confined else search_path(file)
        return [file, *module_files(folders[-1], file.parent.relative_to(folders[-1]).parts)], folders
    if not spec.import_root:
        return [], []
    root, package = Path(spec.import_root), installed_package(spec)
    return [*reversed(module_files(root, spec.target.split("."))), *(files_at(package) if package else ())], [root]


def _operands(spec: PlayerSpec) -> list[str]:
    """The words of a command that may name its files."""
    texts = []
    for previous, word in pairwise(["", *spec.command]):
        if previous == "-m":  # python -m bot
            texts += [top := word.partition(".")[0], f"{top}.py"]
        elif word.startswith("-"):
            texts.append(word.partition("=")[2])
        elif previous or not _is_interpreter(word, named_path(word, Path(spec.directory))):
            texts.append(word)
    return texts


def _is_interpreter(word: str, program: Path) -> bool:
    """Whether a command's program belongs to the machine or to a virtual environment, and so not to the bot."""
    shared = {*os.get_exec_path(), str(Path(sys.executable).parent)}
    return Path(word).name == word or str(program.parent) in shared or isfile(program.parent.parent / "pyvenv.cfg")
