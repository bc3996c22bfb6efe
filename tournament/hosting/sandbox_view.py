"""What a sandbox holds, as bubblewrap's arguments. Whatever is not named here does not exist in it."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Set
from functools import cache
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.package import PACKAGE_FOLDER, SOURCE_FOLDERS
from koikoi.strategies.players.spec import PlayerSpec

HOME = Path("/bot")
SHOWN_VARIABLE = "KOIKOI_SANDBOX_PATHS"

_TEMPORARY_BYTES = {"/tmp": 64 << 20, "/dev/shm": 16 << 20}
_CACHE = Path("/tmp/.koikoi")
_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share")
_SETTINGS = ("alternatives", "ld.so.cache", "java*")  # of /etc, what interpreters cannot start without
_SITE_FOLDERS = ("site-packages", "dist-packages")


def system() -> list[str]:
    """Programs, libraries, Python with its packages, and small temporary folders."""
    words = ["--proc", "/proc", "--dev", "/dev"]
    for folder, size in _TEMPORARY_BYTES.items():
        words += ["--size", str(size), "--tmpfs", folder]
    return [*words, "--remount-ro", "/dev", *bind(*_shown())]


def bind(*paths: Path, writable: bool = False) -> list[str]:
    """Show these paths under their own names."""
    return [word for path in paths for word in ("--bind" if writable else "--ro-bind", str(path), str(path))]


def without_dots(path: Path) -> Path:
    """The same place, with no ".." through a folder that the sandbox lacks. Links after the last one are kept."""
    if ".." not in path.parts:
        return path
    return path.resolve() if path.name == ".." else without_dots(path.parent) / path.name


def own_files(spec: PlayerSpec) -> list[str]:
    """A bot's files under `HOME`, at their places in a copy."""
    places = {Path(file.path): HOME / file.place for file in spec.files}
    if spec.is_folder:  # which may have more files than bubblewrap takes arguments
        folder, inner = Path(spec.directory), {parent for path in places for parent in path.parents}
        places = {path: HOME / path.relative_to(folder) for path in _covering(folder, places.keys(), inner)}
    return [word for path, place in places.items() for word in ("--ro-bind-try", str(path), str(place))]


def _covering(folder: Path, files: Set[Path], folders: Set[Path]) -> list[Path]:
    """The fewest paths that show these files of a folder, and no others."""
    entries = sorted(folder.iterdir())
    parts = [
        part
        for entry in entries
        for part in (_covering(entry, files, folders) if entry in folders else [entry] * (entry in files))
    ]
    return [folder] if parts == entries and not any(map(Path.is_symlink, entries)) else parts


def kernel_cache() -> list[str]:
    """koikoi's compiled code. numba must be able to write beside it, so it is given links in a folder of its own."""
    words = []
    if layer := cache_folder():
        # Not the compiled code of trusted bots, which lies in numba_bots_* or a level deeper.
        files = [file for file in layer.glob("*/*.nb[ic]") if not file.parent.name.startswith("numba_bots_")]
        for folder in {file.parent for file in files}:
            words += ["--ro-bind", str(folder), f"/kernels/{folder.relative_to(layer.parent)}"]
        for place in (file.relative_to(layer.parent) for file in files):
            words += ["--symlink", f"/kernels/{place}", str(_CACHE / place)]
    return words


def environment() -> dict[str, str]:
    folders = [str(without_dots(Path(sys.executable).parent)), *os.get_exec_path(), "/usr/bin", "/bin"]
    variables = {
        "PATH": os.pathsep.join(dict.fromkeys(each for each in folders if _is_within(Path(each), _shown()))),
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "KOIKOI_CACHE_DIR": str(_CACHE),
        "OMP_NUM_THREADS": "1",  # or numerical libraries would start a thread for each core
    }
    if site.ENABLE_USER_SITE:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    if PACKAGE_FOLDER.parent.name not in _SITE_FOLDERS:
        variables["PYTHONPATH"] = str(without_dots(PACKAGE_FOLDER.parent))
    return variables


def require_hidden(path: Path) -> None:
    """Refuse a run's folder that isolated bots could read, since it holds the secret and every bot's code."""
    if _is_within(path.resolve(), [each.resolve() for each in _shown()]):
        raise InputError(f"{path} lies among the programs and libraries that isolated bots can read: choose another")


@cache
def _shown() -> list[Path]:
    paths = [Path(root, name) for root in ("/", "/usr", "/usr/local") for name in _PROGRAMS]
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    # Not Python's whole prefix: a virtual environment may be a project's own folder.
    paths += [Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("bin", "pyvenv.cfg")]
    paths += [*_links_to(Path(sys.executable)), Path(sysconfig.get_path("stdlib"))]
    paths += [Path(sys.base_prefix, "lib")] if Path(sys.base_prefix, "conda-meta").exists() else []
    paths += Path(sys.base_prefix, "lib").glob("*.so*")
    paths += [Path(each) for each in sys.path if Path(each).name in _SITE_FOLDERS]
    paths += SOURCE_FOLDERS
    paths += [Path(each).absolute() for each in os.environ.get(SHOWN_VARIABLE, "").split(os.pathsep) if each]
    shown: list[Path] = []
    for path in sorted(map(without_dots, filter(Path.exists, paths))):
        shown += [] if _is_within(path, shown) else [path]
    return shown


def _links_to(program: Path) -> list[Path]:
    """It, and each step from it to the file that it stands for."""
    return [program, *(_links_to(program.parent / program.readlink()) if program.is_symlink() else ())]


def _is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, folders))
