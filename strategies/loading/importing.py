"""Runs a bot file with its neighbours in a namespace of their own.

Two bots in one process may each have a `helper.py`, as two versions of one bot always do. So a bot's folder becomes
a package with a private name, and its modules get an `__import__` that looks there first, whenever it is called.
"""

import builtins
import hashlib
import importlib
import importlib.util
import itertools
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba

from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.text import read_text
from koikoi.strategies.players.files import digest_of
from koikoi.strategies.players.modules import neighbour_folder, search_path
from koikoi.strategies.players.spec import Form, PlayerSpec

PRIVATE_PREFIX = "_koikoi_bot_"

_MAX_SOURCE_LENGTH = 16 * 2**20


class _Namespace:
    """The private package of one bot file, and the finder of its modules."""

    def __init__(self, name: str, folders: list[Path], originals: Mapping[str, str]) -> None:
        self.name, self._folders, self.originals = name, folders, originals
        self.digests: dict[Path, str] = {}
        """Of the sources that have been run."""
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._is_neighbour: dict[str, bool] = {}
        package = ModuleSpec(name, None, is_package=True)
        package.submodule_search_locations = [str(folder) for folder in self._folders]
        sys.modules[name] = importlib.util.module_from_spec(package)
        sys.meta_path.insert(0, self)
        # `importlib.import_module` goes round `__import__`. Last on the path, the folder hides nothing.
        if str(folders[0]) not in sys.path:
            sys.path.append(str(folders[0]))

    @property
    def is_stale(self) -> bool:
        return not all(path.is_file() and digest_of(path) == digest for path, digest in self.digests.items())

    @property
    def libraries(self) -> set[str]:
        return {name for name, is_neighbour in self._is_neighbour.items() if not is_neighbour}

    def run(self, file: Path) -> ModuleType:
        """A file as a module, whatever its name."""
        if (name := f"{self.name}.{file.stem.replace('.', '_')}") not in sys.modules:
            loader = _Loader(name, str(file), self)
            found = importlib.util.spec_from_file_location(name, file, loader=loader, submodule_search_locations=None)
            assert found is not None
            sys.modules[name] = importlib.util.module_from_spec(found)
            loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def discard(self) -> None:
        sys.meta_path.remove(self)
        for name in [name for name in sys.modules if name.partition(".")[0] == self.name]:
            del sys.modules[name]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        found = PathFinder.find_spec(name, path) if name.startswith(f"{self.name}.") else None
        if found and isinstance(found.loader, SourceFileLoader):
            found.loader = _Loader(name, found.loader.path, self)
        return found

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level == 0 and top not in self._is_neighbour:
            self._is_neighbour[top] = neighbour_folder(top, self._folders) is not None
        if level or not self._is_neighbour[top]:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(name, {"__package__": self.name}, None, fromlist, 1)
        if isinstance(fromlist, list):  # the mark of a call from C, as by `pickle`, which then reads `sys.modules`
            sys.modules[name] = sys.modules[f"{self.name}.{name}"]
        return module


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, namespace: _Namespace) -> None:
        super().__init__(name, path)
        self._namespace = namespace

    def get_code(self, fullname: str) -> CodeType:
        # Never cached bytecode: it can outlive a quick edit, and then what plays is not what was copied.
        path, errors = Path(self.path), "surrogateescape"  # Python knows coding declarations, but not UTF-16
        source = read_text(path, "source file", _MAX_SOURCE_LENGTH, errors).encode(errors=errors)
        self._namespace.digests[path] = digest_of(path)
        if b"\0" in source:  # Python's own error names no file
            line = source.count(b"\n", 0, source.index(b"\0")) + 1
            raise SyntaxError("a NUL character; save the file as UTF-8", (self.path, line, None, None))
        # An editor sets its breakpoints by the name of the user's own file.
        return compile(source, self._namespace.originals.get(self.path, self.path), "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._namespace.builtins
        # numba's cache names the modules in it, so code cached under this private name is of no use to any other.
        theirs, ours = numba.config.CACHE_DIR, cache_folder()
        numba.config.CACHE_DIR = str(ours / self._namespace.name) if ours else theirs
        try:
            super().exec_module(module)
        finally:
            numba.config.CACHE_DIR = theirs


_namespaces: dict[tuple[Path, Form, str], _Namespace] = {}


def libraries_imported() -> set[str]:
    """The top names in the import statements that this process's bots have run, but for their own modules."""
    return {name for namespace in _namespaces.values() for name in namespace.libraries}


def import_privately(spec: PlayerSpec) -> ModuleType:
    """A bot's file or module. It runs again only after an edit, or for a journal that has not seen it run."""
    is_file = spec.form == Form.FILE
    file = Path(spec.target if is_file else spec.files[0].path)
    if (key := (file, spec.form, spec.journal)) in _namespaces and _namespaces[key].is_stale:
        _namespaces.pop(key).discard()
    if key not in _namespaces:
        importlib.invalidate_caches()
        # The same name in every process and for every copy, because numba's cache refers to modules by name.
        stem = hashlib.sha256(os.fsencode(file.name)).hexdigest()[:12]
        names = (f"{PRIVATE_PREFIX}{stem}_{number}" for number in itertools.count())
        folders = search_path(file) if is_file else [Path(spec.import_root)]
        _namespaces[key] = _Namespace(next(name for name in names if name not in sys.modules), folders, spec.sources)
    namespace = _namespaces[key]
    try:
        return namespace.run(file) if is_file else importlib.import_module(f"{namespace.name}.{spec.target}")
    except BaseException:
        _namespaces.pop(key).discard()
        raise
