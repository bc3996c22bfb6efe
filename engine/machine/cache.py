"""Where compiled code is kept between runs."""

import hashlib
import os
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[2]


def cache_root() -> Path:
    chosen = os.environ.get("KOIKOI_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("koikoi")


def sources_digest(package: Path, layer: str) -> str:
    """A hash of every file whose code or constants can end up in the kernels of `layer`.

    numba itself watches one file per function, and so misses a change to a callee in another.
    """
    digest = hashlib.sha256()
    for folder in sorted({"engine", layer}):
        for path in sorted((package / folder).rglob("*.py")):
            source = path.read_bytes()
            if b"engine.machine" in source or path.parent.name in ("machine", "core"):
                digest.update(source)
    return digest.hexdigest()[:16]


@cache
def cache_folder(layer: str) -> Path | None:
    """The folder for the present kernels of `layer` ("engine", "strategies"), if one can be written."""
    folder = cache_root() / f"{layer}-{sources_digest(_PACKAGE, layer)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
