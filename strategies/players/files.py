"""The files of a player that are known before it runs, and their places in a copy. journal.py learns the rest."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from os.path import isdir, isfile
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.players.modules import imported_files, module_files, search_path
from koikoi.strategies.players.parameters import convert_parameters
from koikoi.strategies.players.spares import SCRIPTS, quoted_files, quoted_texts
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

MAX_FILES = 10_000
MAX_BYTES = 2**30
ELSEWHERE = "elsewhere"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def named_path(text: str, directory: Path) -> Path:
    """The absolute path that a parameter or a word of a command would name. Links are not resolved."""
    return Path(os.path.normpath(directory / os.path.expanduser(text)))


def files_under(path: Path) -> Iterator[Path]:
    """The file itself, or all that a folder holds but hidden files and bytecode."""
    if isfile(path):
        yield path
    for parent, folders, names in os.walk(path) if isdir(path) else ():
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from filter(isfile, (Path(parent, name) for name in sorted(names) if not name.startswith(".")))


def within_limits(files: Iterable[Path]) -> Iterator[Path]:
    """The files, up to the one that makes a player too large. That one raises."""
    size = 0
    for number, file in enumerate(files, 1):
        size += file.stat().st_size if isfile(file) else 0
        if number > MAX_FILES or size > MAX_BYTES:
            raise InputError(
                f"with {file} it is too large: a player may have {MAX_FILES:,} files and {MAX_BYTES >> 30} GB in all"
            )
        yield file


def places_of(files: Sequence[Path], anchors: Sequence[Path]) -> list[str]:
    """Where files lie in a copy: as they are within the folder that holds all `anchors`, or else under elsewhere/."""
    root = Path(os.path.commonpath([each for each in anchors if each.drive == anchors[0].drive] or [Path(os.devnull)]))
    outside = [file for file in files if not file.is_relative_to(root)]
    holders = {file.parent for file in outside}
    numbers: dict[Path, int] = {}
    places = {}
    for index, file in enumerate(outside):
        # Files under one folder stay together, since a parameter may name that folder.
        top = next(folder for folder in reversed(file.parents) if folder in holders)
        places[file] = f"{ELSEWHERE}/{numbers.setdefault(top, index)}/{file.relative_to(top).as_posix()}"
    return [places.get(file) or file.relative_to(root).as_posix() for file in files]


def files_of(spec: PlayerSpec, *, confined: bool = False) -> tuple[PlayerFile, ...]:
    """The main one first. A `confined` player has only those that were typed: its source cannot reach for others."""
    directory = Path(spec.directory)
    found = _Collector(directory, confined)
    if spec.form == Form.FILE:
        found.add_python([Path(spec.target)], search_path(Path(spec.target)))
    elif spec.import_root:
        found.add_module(spec.target, Path(spec.import_root))
    elif spec.command:
        found.add_command(spec.command)
    if spec.form == Form.BUILTIN:  # the one form whose types are known without running a stranger's code
        arguments = convert_parameters(builtin_class(spec.target), spec.parameters, directory)
        found.add((each for each in arguments.values() if isinstance(each, Path) and isfile(each)), checked=True)
    else:
        for _, value in spec.parameters:
            found.add_argument(value)
    try:
        return found.files()
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


class _Collector:
    def __init__(self, directory: Path, confined: bool) -> None:
        self._directory, self._confined = directory, confined
        self._checked: dict[Path, bool] = {}
        self._anchors: list[Path] = []  # folders whose relative positions a copy must keep
        self._texts: set[str] = set()
        self._typed: set[Path] = set()

    def add(self, files: Iterable[Path], *, checked: bool) -> None:
        for file in files:
            self._checked[file] = checked or self._checked.get(file, False)

    def add_python(
        self, files: Iterable[Path], folders: Sequence[Path], package: str | None = None, *, checked: bool = True
    ) -> None:
        """Sources, and what they import from `folders`: everything, or only the modules of one `package`."""
        self._anchors += folders
        waiting = list(files)
        for file in waiting:
            if file not in self._checked or checked > self._checked[file]:
                self.add([file], checked=checked)
                self._anchors.append(file.parent)
                if file.suffix.lower() == ".py":
                    waiting += () if self._confined and not package else imported_files(file, folders, package)
                    self.add((each for each in self._quoted_in(file) if each.suffix != ".py"), checked=False)

    def add_module(self, name: str, root: Path) -> None:
        parts, among_libraries = name.split("."), root.name in ("site-packages", "dist-packages")
        self.add_python(reversed(module_files(root, parts)), [root], parts[0] if among_libraries else None)

    def add_command(self, command: Sequence[str]) -> None:
        for previous, word in pairwise(["", *command]):
            file = named_path(word, self._directory)
            if previous == "-m" and all(part.isidentifier() for part in word.split(".")):  # python -m bot
                self.add_module(f"{word}.__main__", self._directory)
            elif word.startswith("-"):
                self.add_argument(word.partition("=")[2])
            elif isfile(file) and (previous or not _is_interpreter(word, file)):
                self._typed.add(file)
                is_program = file.suffix.lower() in SCRIPTS or not (self._checked or previous.startswith("-"))
                self._add_script(file, checked=is_program)

    def add_argument(self, text: str) -> None:
        """The file that it names, or all the files of a folder."""
        if text.isdecimal() or (text.isidentifier() and text in self._texts):  # style=bold beside bold/
            return
        path = named_path(text, self._directory)
        if not any(each.is_relative_to(path) for each in (self._directory, *self._anchors)):
            files = list(islice(files_under(path), MAX_FILES + 1))
            self._typed.update(files)
            self.add(files, checked=False)

    def files(self) -> tuple[PlayerFile, ...]:
        """A file that is only quoted refuses nothing: it is left out if it is too much, or cannot be read."""
        files = list(within_limits(file for file, checked in self._checked.items() if checked or file in self._typed))
        quoted = {file for file in self._checked.keys() - {*files} if os.access(file, os.R_OK)}
        with suppress(InputError):
            files += islice(
                within_limits([*files, *sorted(quoted, key=lambda file: (file.stat().st_size, file))]), len(files), None
            )
        places = places_of(files, self._anchors)
        return tuple(
            PlayerFile(str(file), place, digest_of(file), self._checked[file])
            for file, place in zip(files, places, strict=True)
        )

    def _add_script(self, file: Path, *, checked: bool) -> None:
        if file.suffix.lower() == ".py":
            self.add_python([file], search_path(file), checked=checked)
        elif file not in self._checked:
            self.add([file], checked=checked)
            self._anchors.append(file.parent)
            for found in self._quoted_in(file):
                self._add_script(found, checked=False)

    def _quoted_in(self, source: Path) -> list[Path]:
        texts = quoted_texts(source)
        self._texts.update(texts)
        if self._confined:
            return []
        beside, from_directory = quoted_files(source.parent, texts), quoted_files(self._directory, texts)
        self._anchors += [file.parent for file in beside + from_directory] + [self._directory] * bool(from_directory)
        return beside + from_directory


def _is_interpreter(word: str, program: Path) -> bool:
    """Whether a command's program belongs to the machine or to a virtual environment, and so not to the bot."""
    shared = {*os.get_exec_path(), str(Path(sys.executable).parent)}
    return Path(word).name == word or str(program.parent) in shared or isfile(program.parent.parent / "pyvenv.cfg")
