"""Where compiled code is kept between runs."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from koikoi.engine.package import SOURCE_FOLDERS

_FOLDERS_KEPT = 4  # for those who go back and forth between releases
_SECONDS_KEPT = 24 * 3600  # a run may still be using it


def cache_root() -> Path:
    chosen = os.environ.get("KOIKOI_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("koikoi")


@cache
def cache_folder() -> Path | None:
    """The folder for the kernels of this very source, if one can be written."""
    folder = cache_root() / f"kernels-{sources_digest(SOURCE_FOLDERS)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    with suppress(OSError):  # they may be another user's, or another process may be at it
        os.utime(folder)
        remove_unused(folder.parent)
    return folder


def sources_digest(folders: Iterable[Path]) -> str:
    """A hash of all the source. numba watches one file for each function, and misses a callee or a table in another."""
    found = ((parent, name) for folder in folders for parent, _, names in os.walk(folder) for name in names)
    digest = hashlib.sha256()
    for path in sorted({f"{parent}/{name}" for parent, name in found if name.endswith(".py") and name[0] != "."}):
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - every process pays, and pathlib takes twice as long
            digest.update(file.read())
    return digest.hexdigest()[:16]


def remove_unused(root: Path) -> None:
    """Delete the kernels of other versions, but for those that were used last."""
    by_use = sorted((folder.stat().st_mtime, folder) for folder in root.glob("kernels-" + "[0-9a-f]" * 16))
    for used, folder in by_use[:-_FOLDERS_KEPT]:
        if time.time() - used > _SECONDS_KEPT:
            shutil.rmtree(folder)
