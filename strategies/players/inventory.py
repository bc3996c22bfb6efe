"""The files that a player is made of. Only what is named is followed, so the size of its folder does not matter."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.players.mentions import Import, foreign_mentions, python_mentions
from koikoi.strategies.players.modules import is_file, is_folder, module_files, neighbour_folder, search_path
from koikoi.strategies.players.parameters import convert_parameters
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

MAX_FILES = 1000
MAX_BYTES = 2**30

_OUTPUT_SUFFIXES = (".log", ".out", ".err", ".tmp", ".lock", ".pyc")
_OUTPUT_KEY = re.compile(r"(?i)(^|[_-])(log|out|output|trace|debug|cache)(s|file|dir|path)?($|[_-])")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".rb", ".lua", ".pl", ".php", ".jl", ".r", ".sh")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def named_path(text: str, directory: Path) -> Path:
    """The absolute path that a parameter or a word of a command would name. Links are not resolved."""
    return Path(os.path.normpath(directory / os.path.expanduser(text)))  # noqa: PTH111 - Path's raises on "~nobody"


def files_of(spec: PlayerSpec, directory: Path) -> tuple[PlayerFile, ...]:
    """A player's files, the main one first. `directory` is the working directory."""
    inventory = _Inventory(directory)
    if spec.form == Form.FILE:
        inventory.add_python([Path(spec.target)], search_path(Path(spec.target)))
    elif spec.import_root:
        inventory.add_module(spec.target, Path(spec.import_root))
    elif spec.command:
        inventory.add_command(spec.command)
    parameters = spec.parameters
    if spec.form == Form.BUILTIN:  # the one form whose types are known without running a stranger's code
        arguments = convert_parameters(builtin_class(spec.target), parameters, directory)
        parameters = tuple((key, str(value)) for key, value in arguments.items() if isinstance(value, Path))
    for key, value in parameters:
        inventory.add_parameter(key, value)
    return inventory.files()


class _Inventory:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._files: dict[Path, bool] = {}  # whether a copy must keep its position relative to the source
        self._folders: list[Path] = []  # that relative paths and imports start from
        self._texts: set[str] = set()
        self._bytes = 0

    def add_python(self, files: Iterable[Path], folders: Sequence[Path], package: str | None = None) -> None:
        """Sources, and what they import from `folders`: everything, or only the modules of one `package`."""
        self._folders += folders
        waiting = list(files)
        for file in waiting:
            if self._add(file) and file.suffix.lower() in (".py", ""):
                imports, texts = python_mentions(file)
                waiting += [found for each in imports for found in _imported(each, file, folders, package)]
                self._texts.update(texts)
                self._add_data(file, texts)

    def add_module(self, name: str, root: Path) -> None:
        parts, among_libraries = name.split("."), root.name in ("site-packages", "dist-packages")
        self.add_python(reversed(module_files(root, parts)), [root], parts[0] if among_libraries else None)

    def add_command(self, command: Sequence[str]) -> None:
        for previous, word in pairwise(["", *command]):
            file = named_path(word, self._directory)
            if previous == "-m" and all(part.isidentifier() for part in word.split(".")):  # python -m bot
                self.add_module(f"{word}.__main__", self._directory)
            elif word.startswith("-"):
                self.add_parameter(*word.partition("=")[::2])
            elif previous.startswith("-") and "=" not in previous and _OUTPUT_KEY.search(previous):
                continue
            elif _is_input(file) and (previous or not _is_interpreter(word, file)):
                self._add_script(file)

    def _add_script(self, file: Path) -> None:
        """A file that a command names, and those that it names in turn."""
        if file.suffix.lower() == ".py":
            self.add_python([file], search_path(file))
        elif self._add(file) and file.suffix.lower() in ("", *_SCRIPT_SUFFIXES):
            texts = foreign_mentions(file).texts
            modules = [text + file.suffix for text in texts if text.startswith(".")]  # require("./helper")
            for found in self._mentioned_files(file, texts + modules):
                self._add_script(found)

    def add_parameter(self, key: str, text: str) -> None:
        """The file that a parameter names, or all the files of a folder."""
        is_choice = text.isdecimal() or (text.isidentifier() and text in self._texts)  # style=bold beside bold/
        if is_choice or _OUTPUT_KEY.search(key):
            return
        path = named_path(text, self._directory)
        holds_the_bot = any(each.is_relative_to(path) for each in (self._directory, *self._folders))
        for file in _walk(path) if is_folder(path) and not holds_the_bot else [path]:
            if _is_input(file):
                self._add(file, anchored=False)

    def files(self) -> tuple[PlayerFile, ...]:
        anchors = [*self._folders, *(file.parent for file, anchored in self._files.items() if anchored)]
        root = Path(
            os.path.commonpath([each for each in anchors if each.drive == anchors[0].drive] or [Path(os.devnull)])
        )
        outside = [file for file in self._files if not file.is_relative_to(root)]
        try:
            return tuple(PlayerFile(str(file), _place(file, root, outside), digest_of(file)) for file in self._files)
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None

    def _add_data(self, source: Path, texts: list[str]) -> None:
        siblings = [source.stem + text for text in texts if text.startswith(".")]  # with_suffix(".json")
        for file in self._mentioned_files(source, texts + siblings):
            if file.suffix != ".py":
                self._add(file)

    def _mentioned_files(self, source: Path, texts: list[str]) -> list[Path]:
        beside = list(_named_files(source.parent, texts))
        from_directory = list(_named_files(self._directory, texts))
        if from_directory:
            self._folders.append(self._directory)
        return beside + from_directory

    def _add(self, file: Path, *, anchored: bool = True) -> bool:
        if file in self._files:
            return False
        self._files[file] = anchored
        self._bytes += file.stat().st_size
        if len(self._files) > MAX_FILES or self._bytes > MAX_BYTES:
            raise InputError(
                f"with {file} it is too large: a player may have {MAX_FILES:,} files and {MAX_BYTES >> 30} GB in all"
            )
        return True


def _is_input(file: Path) -> bool:
    return is_file(file) and file.suffix.lower() not in _OUTPUT_SUFFIXES


def _is_interpreter(word: str, program: Path) -> bool:
    """Whether a command's program belongs to the machine or to a virtual environment, and so not to the bot."""
    shared = {*os.get_exec_path(), str(Path(sys.executable).parent)}
    return Path(word).name == word or str(program.parent) in shared or is_file(program.parent.parent / "pyvenv.cfg")


def _place(file: Path, root: Path, outside: list[Path]) -> str:
    if file not in outside:
        return file.relative_to(root).as_posix()
    # Files under one folder stay together, since a parameter may name that folder.
    top = next(folder for folder in reversed(file.parents) if any(each.parent == folder for each in outside))
    number = next(index for index, each in enumerate(outside) if each.is_relative_to(top))
    return f"elsewhere/{number}/{file.relative_to(top).as_posix()}"


def _imported(found: Import, source: Path, folders: Sequence[Path], package: str | None) -> list[Path]:
    if found.level:
        inside = source.parents[min(found.level, len(source.parents)) - 1]
        return module_files(inside, found.parts)
    folder = neighbour_folder(found.parts[0], folders) if package in (None, found.parts[0]) else None
    return module_files(folder, found.parts) if folder else []


def _named_files(folder: Path, texts: Sequence[str]) -> Iterator[Path]:
    """The files that relative paths among `texts` name: from `folder`, or from a folder that another one names."""
    paths = [text for text in dict.fromkeys(texts) if text.strip("./\\*") and not Path(text).anchor]
    for base in [folder, *(folder / text for text in paths if is_folder(folder / text))]:
        for text in paths:
            for file in _matches(base, text, in_subfolder=base != folder):
                if _is_input(file):
                    yield Path(os.path.normpath(file))


def _matches(folder: Path, text: str, *, in_subfolder: bool) -> list[Path]:
    if "*" not in text:
        return [folder / text]
    pattern = Path(text)
    # "*.json" beside the bot would take in files that have nothing to do with it.
    specific = in_subfolder or len(pattern.parts) > 1 or not text.startswith("*")
    if not specific or not pattern.suffix[1:].isalnum() or "**" in text or "*" in str(pattern.parent):
        return []
    return sorted(islice(folder.glob(text), MAX_FILES + 1))


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
