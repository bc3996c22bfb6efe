"""Where Python modules lie, found without running any of them."""

import ast
import importlib.util
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import EntryPoint, entry_points
from os.path import isdir, isfile
from pathlib import Path

from koikoi.engine.text import read_text

ENTRY_POINT_GROUP = "koikoi.strategies"
MAX_SOURCE_BYTES = 16 * 2**20

_NEVER_NEIGHBOURS = sys.stdlib_module_names | {"koikoi", "numba", "numpy"}


def installed_strategies() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def read_source(path: Path) -> bytes:
    """A source file for Python to compile, which knows coding declarations but not UTF-16."""
    return read_text(path, "source file", MAX_SOURCE_BYTES, "surrogateescape").encode(errors="surrogateescape")


def module_file(folder: Path, name: str) -> Path | None:
    """The file of the module or regular package `name` in a folder."""
    candidates = [folder / name / "__init__.py", *(folder / (name + end) for end in (*EXTENSION_SUFFIXES, ".py"))]
    return next(filter(isfile, candidates), None)


def module_files(folder: Path, parts: Iterable[str]) -> list[Path]:
    """The files that importing a dotted name from a folder runs, outermost first."""
    found = []
    for part in parts:
        if file := module_file(folder, part):
            found.append(file)
        folder /= part
    return found


def search_path(file: Path) -> list[Path]:
    """Where a bot file's neighbours lie: in its folder, and beside the package that it is part of."""
    outside = next((folder for folder in file.parents if not isfile(folder / "__init__.py")), file.parent)
    return list(dict.fromkeys([file.parent, outside]))


def neighbour_folder(name: str, folders: Sequence[Path]) -> Path | None:
    """The one of `folders` that supplies the top-level module `name` to a bot, if any does."""
    if name in _NEVER_NEIGHBOURS:
        return None
    for folder in folders:
        if module_file(folder, name):
            return folder
    # As in Python itself, a folder with no __init__.py does not hide an installed package.
    holder = next((folder for folder in folders if isdir(folder / name)), None)
    return holder if holder and not _installed_file(name) else None


def imported_files(source: Path, folders: Sequence[Path], package: str | None) -> Iterator[Path]:
    """The neighbours that a source imports, even in a branch that has never run; only those of `package` if given."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(read_source(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # loading it will say what is wrong
        return
    for level, name in (each for node in ast.walk(tree) for each in _imports(node)):
        parts = name.strip(".").split(".")
        if level:
            yield from module_files(source.parents[min(level, len(source.parents)) - 1], parts)
        elif package in (None, parts[0]) and (folder := neighbour_folder(parts[0], folders)):
            yield from module_files(folder, parts)


def _imports(node: ast.AST) -> list[tuple[int, str]]:
    """Each with its number of leading dots."""
    match node:
        case ast.Import(names):
            return [(0, alias.name) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [(level, f"{module or ''}.{alias.name}") for alias in names]
        case ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(name)), *_],
        ) if name.replace(".", "_").isidentifier():
            return [(len(name) - len(name.lstrip(".")), name)]
    return []


def import_root(module: str, directory: Path) -> Path | None:
    """The folder from which a dotted name is imported: the working directory, or one on Python's path."""
    *packages, last = parts = module.split(".")
    roots = [directory] if parts[0] not in _NEVER_NEIGHBOURS else []
    if origin := _installed_file(parts[0]):
        roots.append(origin.parents[origin.name == "__init__.py"])
    roots += [Path(entry).absolute() for entry in sys.path]
    return next((root for root in roots if module_file(root.joinpath(*packages), last)), None)


def _installed_file(name: str) -> Path | None:
    try:
        found = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return Path(found.origin) if found and found.origin and found.has_location else None
