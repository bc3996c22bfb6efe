"""What a player turns out to be made of once it runs: what it declares, imports, lists, reads and writes.

The player's process appends to `spec.journal`, and the runner reads that. A file outlives a crash of the bot.
"""

import dataclasses
import glob
import json
import os
import site
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from os.path import isfile
from pathlib import Path
from types import FrameType
from typing import Any

from koikoi.engine.errors import InputError
from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.package import SOURCE_FOLDERS
from koikoi.strategies.players.files import ELSEWHERE, digest_of, places_of, within_limits
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

READ, WRITTEN, LISTED, DECLARED, RULES = "read", "written", "listed", "declared", "rules"

_EVENTS = frozenset({"open", "exec", "import", "ctypes.dlopen", "os.rename"})
_LISTINGS: dict[str, Callable[..., tuple[Any, Any]]] = {  # an event's folder and pattern, from its arguments
    "pathlib.Path.glob": lambda folder, pattern: (folder, pattern),
    "pathlib.Path.rglob": lambda folder, pattern: (folder, f"**/{pattern}"),
    "glob.glob/2": lambda pattern, _recursive, folder, _descriptor: (folder, pattern),
    "os.listdir": lambda folder: (folder, "*"),
    "os.scandir": lambda folder: (folder, "*"),
}
_WRITING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/run", "/etc", "/usr", "/lib", "/lib64", "/System")
_LEVELS_UP = 2  # a file further from the bot than this is taken to be opened by its absolute path


def write_entry(spec: PlayerSpec, kind: str, value: object) -> None:
    if spec.journal:
        with suppress(OSError), Path(spec.journal).open("a", encoding="utf-8") as journal:
            journal.write(json.dumps([kind, value]) + "\n")


def entries(spec: PlayerSpec, kind: str) -> list[Any]:
    text = Path(spec.journal).read_text(encoding="utf-8") if isfile(spec.journal) else ""
    return [value for found, value in map(json.loads, text.split("\n")[:-1]) if found == kind]


class Recorder:
    """Notes the files that are used while a player loads or has code on the stack, until it is closed."""

    def __init__(self, spec: PlayerSpec) -> None:
        self._spec, self._is_loading = spec, False
        self._sources = {file.path for file in spec.files}
        self._seen = {(READ, spec.journal), (WRITTEN, spec.journal)}
        if spec.journal and spec.files and spec.form != Form.BUILTIN:
            self._home, self._libraries = Path(spec.files[0].path).parent, _library_folders()
            # The script that started the run may be the bot's own file, and what the run opens is not the bot's.
            self._callers = {frame for frame, _ in traceback.walk_stack(None)}
            _install_hook()
            _recorders.append(self)

    @contextmanager
    def loading(self) -> Iterator[None]:
        self._is_loading = True
        try:
            yield
        finally:
            self._is_loading = False

    def close(self) -> None:
        with suppress(ValueError):
            _recorders.remove(self)

    def note(self, kind: str, path: str, frame: FrameType | None) -> None:
        if (kind, path) in self._seen:
            return
        while frame and frame.f_code.co_filename not in self._sources:
            frame = frame.f_back
        if (frame and frame not in self._callers) or self._is_loading:
            self._seen.add((kind, path))
            if self._is_own(Path(path)):
                self._sources.add(path)
                write_entry(self._spec, kind, path)

    def _is_own(self, file: Path) -> bool:
        """Not a library's, the system's, a cache's, or a hidden one away from the bot, as credentials are."""
        if "__pycache__" in file.parts or any(
            file.is_relative_to(each) and not self._home.is_relative_to(each) for each in self._libraries
        ):
            return False
        if file.is_relative_to(self._home):
            return True
        away = [folder for folder in (file, *file.parents) if not self._home.is_relative_to(folder)]
        return not any(each.name.startswith(".") or each.name == "site-packages" for each in away) and not any(
            file.is_relative_to(each) for each in self._libraries
        )


_recorders: list[Recorder] = []


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _LISTINGS and _recorders and not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        with suppress(OSError, TypeError, ValueError):
            pattern = pattern_in(*_LISTINGS[event](*arguments))
            for recorder in _recorders:
                recorder.note(LISTED, pattern, sys._getframe(1))
    if event not in _EVENTS or not _recorders:
        return
    kind, path = READ, arguments[event in ("import", "os.rename")]
    if event == "exec":  # a module that is run from its bytecode never has its source opened
        path = getattr(path, "co_filename", None)
    elif event == "os.rename" or (event == "open" and arguments[2] & _WRITING):
        kind = WRITTEN
    elif event == "open" and arguments[2] & os.O_RDWR:
        return
    if isinstance(path, str | bytes | os.PathLike):
        with suppress(OSError, ValueError):
            for recorder in _recorders:
                recorder.note(kind, os.path.abspath(os.fsdecode(path)), sys._getframe(1))


def pattern_in(folder: str | Path | None, pattern: str | Path) -> str:
    """The absolute glob that `pattern` is from `folder`."""
    return os.path.normpath(Path(glob.escape(str(Path(folder or ".").absolute())), pattern))


def files_matching(pattern: str) -> Iterator[str]:
    found = map(Path, glob.iglob(pattern, recursive=True))  # noqa: PTH207 - an absolute pattern
    return (str(path) for path in found if isfile(path) and "__pycache__" not in path.parts)


def _library_folders() -> list[Path]:
    theirs = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages(), *_SYSTEM_FOLDERS]
    return [*SOURCE_FOLDERS, *map(Path, theirs), *filter(None, [cache_folder()])]


def as_observed(spec: PlayerSpec, notify: Callable[[str], object] = lambda _: None) -> PlayerSpec:
    """The spec with the files that its journal shows to be input, and without those that it shows to be output."""
    declared = set(entries(spec, DECLARED))
    written = {path for path in entries(spec, WRITTEN) if not path.lower().endswith(".py")} - declared
    used = {*declared, *entries(spec, READ)} - written
    files = [
        file._replace(checked=file.path in used or (file.checked and file.path not in written)) for file in spec.files
    ]
    if spec.is_folder:  # it is its folder, no more and no less
        return dataclasses.replace(spec, files=tuple(files))
    files = [file for file in files if file.path not in written]
    known = len(files)
    found = list(filter(isfile, map(Path, sorted(used - {file.path for file in files}))))
    try:
        for path in islice(within_limits([*(Path(file.path) for file in files), *found]), known, None):
            files.append(PlayerFile(str(path), "", digest_of(path)))
    except (InputError, OSError) as error:
        notify(f"The run cannot keep all the files of {spec.name}, or tell if they change: {error}.")
    if len(files) > known:
        places = places_of([Path(file.path) for file in files], _anchors(spec, files[known:]))
        files = [file._replace(place=place) for file, place in zip(files, places, strict=True)]
    further = {file.path for file in files[1:] if file.checked}
    patterns = {each for each in {*entries(spec, LISTED)} if _matches_only(each, further)}
    return dataclasses.replace(spec, files=tuple(files), patterns=tuple(sorted({*spec.patterns, *patterns})))


def _matches_only(pattern: str, paths: set[str]) -> bool:
    found = files_matching(pattern)
    return next(found, None) in paths and all(path in paths for path in found)


def _anchors(spec: PlayerSpec, found: list[PlayerFile]) -> list[Path]:
    """The folders whose relative positions the copy must keep, now that it has these further files."""
    kept = [file for file in spec.files if not file.place.startswith(f"{ELSEWHERE}/")]
    anchors = [Path(file.path).parents[file.place.count("/")] for file in kept[:1]]
    directory, nearby = Path(spec.directory), Path((*spec.files, *found)[0].path).parents[: _LEVELS_UP + 1]
    for folder in (Path(file.path).parent for file in found):
        if anchors and folder.is_relative_to(anchors[0]):
            continue
        if folder.is_relative_to(directory):
            anchors.append(directory)
        elif any(folder.is_relative_to(each) for each in (*nearby, directory.parent) if each.name):
            anchors.append(folder)
    return anchors
