"""What a bot does with files, and what it declares. Its process appends to `spec.journal`, which outlives a crash."""

import glob
import json
import os
import site
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum, auto
from functools import cache, partial, update_wrapper
from os.path import isfile
from pathlib import Path
from typing import Any

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.machine.cache import cache_root
from koikoi.engine.package import SOURCE_FOLDERS
from koikoi.engine.rules import PRESETS, Rules
from koikoi.engine.rules_file import load_rules
from koikoi.strategies.players.files import files_at, named_path, within_limits
from koikoi.strategies.players.modules import installed_package
from koikoi.strategies.players.spec import PlayerSpec


class Entry(StrEnum):
    READ = auto()
    WRITTEN = auto()
    RELATIVE = auto()  # read by a path from the working directory
    TESTED = auto()  # asked whether it exists
    GLOBBED = auto()  # a pattern
    LISTED = auto()  # a folder, as a pattern; Python lists those that it imports from
    DECLARED = auto()  # in `extra_files`
    RULES = auto()  # in `supported_rules`


Journal = defaultdict[Entry, list[Any]]

# For each audit event, the entry and the path that its arguments give.
_EVENTS: dict[str, Callable[..., tuple[Entry, Any]]] = {
    "open": lambda path, _mode, flags: (Entry.WRITTEN if flags & (os.O_WRONLY | os.O_CREAT) else Entry.READ, path),
    "os.rename": lambda _old, new, *_: (Entry.WRITTEN, new),
    "exec": lambda code: (Entry.READ, code.co_filename),  # a module that has bytecode never has its source opened
    "import": lambda _name, extension, *_: (Entry.READ, extension),
    "ctypes.dlopen": lambda path: (Entry.READ, path),
    "sqlite3.connect": lambda path: (Entry.READ, path),
    "koikoi.test": lambda path: (Entry.TESTED, path),
    "pathlib.Path.glob": lambda folder, pattern: (Entry.GLOBBED, _pattern_in(folder, pattern)),
    "pathlib.Path.rglob": lambda folder, pattern: (Entry.GLOBBED, _pattern_in(folder, f"**/{pattern}")),
    "glob.glob/2": lambda pattern, _recursive, folder, _: (Entry.GLOBBED, _pattern_in(folder, pattern)),
    "os.listdir": lambda folder: (Entry.LISTED, _pattern_in(folder, "*")),
    "os.scandir": lambda folder: (Entry.LISTED, _pattern_in(folder, "*")),
}
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/run", "/etc", "/usr", "/lib", "/lib64", "/System")

_listeners: list[Callable[[Entry, str], None]] = []

only_journal: ContextVar[str | None] = ContextVar("only_journal", default=None)
"""That of the bot that is running, where several share a process."""


def _write(spec: PlayerSpec, entry: Entry, value: object) -> None:
    if spec.journal:
        with suppress(OSError), Path(spec.journal).open("a", encoding="utf-8") as journal:
            journal.write(json.dumps([entry, value]) + "\n")


def read_journal(path: str) -> Journal:
    journal: Journal = defaultdict(list)
    text = Path(path).read_text(encoding="utf-8") if isfile(path) else ""
    for entry, value in map(json.loads, text.split("\n")[:-1]):  # the last line may be half written
        journal[entry].append(value)
    return journal


def declare_files(spec: PlayerSpec, patterns: object, folder: Path) -> None:
    for pattern in _listed("extra_files", patterns):
        if not isinstance(pattern, str | Path):
            raise InputError(f"extra_files must list paths, not {quoted(pattern)}")
        if not (found := sorted(glob.glob(str(pattern), root_dir=folder, recursive=True))):  # noqa: PTH207 - any path
            raise InputError(f"extra_files names {quoted(str(pattern))}, and {folder} has no such file")
        for file in within_limits(each for path in found for each in files_at(named_path(path, folder))):
            _write(spec, Entry.DECLARED, str(file))
        for listed in (pattern, Path(pattern, "**")):  # the second is for a folder
            _write(spec, Entry.LISTED, _pattern_in(folder, listed))


def declare_rules(spec: PlayerSpec, sources: object) -> list[Rules]:
    """Presets' names, `Rules`, or their options as `Rules.to_dict` gives them. None at all means any."""
    declared = []
    for source in _listed("supported_rules", sources):
        if not isinstance(source, str | dict | Rules):
            raise InputError(f"supported_rules must list presets, as in {list(PRESETS)[:1]}, not {quoted(source)}")
        rules = Rules.preset(source) if isinstance(source, str) else source
        declared.append(Rules.from_dict(rules) if isinstance(rules, dict) else load_rules(rules))
        _write(spec, Entry.RULES, declared[-1].to_dict())
    return declared


def declared_rules(spec: PlayerSpec) -> list[Rules]:
    """Those of a player that has been loaded, in any process."""
    return list(dict.fromkeys(map(Rules.from_dict, read_journal(spec.journal)[Entry.RULES])))


def plays(declared: Sequence[Rules], rules: Rules) -> bool:
    """The length of a match does not count."""
    return not declared or any(each.replace(months=rules.months) == rules for each in declared)


def _listed(name: str, value: object) -> Sequence[object]:
    if isinstance(value, str | Path | Rules):
        return [value]
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {quoted(value)}")
    return value


@contextmanager
def recording(spec: PlayerSpec) -> Iterator[None]:
    """Note every file that this process uses, but for those of libraries and the system."""
    if not spec.journal:
        yield
        return
    install_hook()
    home = installed_package(spec) or (Path(spec.files[0].path).parent if spec.files else Path(spec.directory))
    seen = {(Entry.READ, path) for path in (*(file.path for file in spec.files), *spec.sources.values())}
    _listeners.append(listener := partial(_note, spec, f"{home}{os.sep}", seen))
    try:
        yield
    finally:
        _listeners.remove(listener)


def looked_for(journal: Journal) -> set[str]:
    """Patterns of the files whose mere existence a bot has asked about, less those that it has written."""
    return {*journal[Entry.GLOBBED], *map(glob.escape, {*journal[Entry.TESTED]} - {*journal[Entry.WRITTEN]})}


def _pattern_in(folder: str | Path | None, pattern: str | Path) -> str:
    """The absolute glob that `pattern` is from `folder`."""
    return os.path.normpath(Path(glob.escape(os.path.abspath(folder or ".")), pattern))


@cache
def install_hook() -> None:
    """Pass on this process's use of files to whoever is `recording`. It cannot be undone."""
    _library_folders()
    sys.addaudithook(_audit)
    for test in (os.stat, os.access):  # `Path.exists` and its kin end in these, which raise no audit event
        setattr(os, test.__name__, audited := update_wrapper(partial(_audited, test), test))
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if test in abilities:
                abilities.add(audited)


def _audited(test: Callable[..., object], path: object, *arguments: object, **keywords: object) -> object:
    _audit("koikoi.test", (path,))
    return test(path, *arguments, **keywords)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and _listeners:
        with suppress(AttributeError, OSError, TypeError, ValueError):  # a descriptor, or no path at all
            entry, path = _EVENTS[event](*arguments)
            for listener in _listeners:
                listener(entry, os.fsdecode(path))


def _note(spec: PlayerSpec, home: str, seen: set[tuple[Entry, str]], entry: Entry, path: str) -> None:
    if only_journal.get() not in (None, spec.journal):
        return
    absolute = os.path.abspath(path)
    for each in (entry, Entry.RELATIVE) if entry == Entry.READ and not Path(path).is_absolute() else (entry,):
        if (each, absolute) not in seen:
            seen.add((each, absolute))
            if _is_own(absolute, home) and Path(absolute).parent != Path(spec.journal).parent:
                _write(spec, each, absolute)


def _is_own(path: str, home: str) -> bool:
    """Not a library's file, the system's, a cache's, or a hidden one away from the bot, as credentials are."""
    if any(mark in path for mark in ("__pycache__", ".egg-info", ".dist-info")):  # numba reads packages' entry points
        return False
    if holders := [folder for folder in (home, *_library_folders()) if f"{path}{os.sep}".startswith(folder)]:
        return max(holders, key=len) == home
    away = (each.name for each in (Path(path), *Path(path).parents) if not Path(home).is_relative_to(each))
    return not any(name.startswith(".") or name == "site-packages" for name in away)


@cache
def _library_folders() -> list[str]:
    theirs = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages(), *_SYSTEM_FOLDERS]
    return [f"{folder}{os.sep}" for folder in (*SOURCE_FOLDERS, cache_root(), *theirs)]
