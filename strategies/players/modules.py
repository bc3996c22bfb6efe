"""Where Python modules lie, found without running any of them."""

import importlib.util
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import EntryPoint, entry_points
from os.path import isdir, isfile
from pathlib import Path

from koikoi.strategies.players.spec import PlayerSpec

ENTRY_POINT_GROUP = "koikoi.strategies"

_NEVER_NEIGHBOURS = sys.stdlib_module_names | {"koikoi", "numba", "numpy"}


def installed_strategies() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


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


def installed_package(spec: PlayerSpec) -> Path | None:
    """The top package's folder, if the player is a module among Python's libraries."""
    root = Path(spec.import_root)
    return root / spec.target.partition(".")[0] if root.name in ("site-packages", "dist-packages") else None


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
