"""Bot tournaments and AI search for Hanafuda Koi-Koi. The names here are the public interface."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout, engine/, strategies/ and tournament/ lie beside this folder and not inside it.
if not (Path(__file__).parent / "engine").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from koikoi.api import *  # noqa: F403
else:
    # The names are imported on first use, so that `koikoi --help` does not wait for numba.
    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("koikoi.engine.version").VERSION
        if name == "__all__" or not (name.startswith("_") or find_spec(f"koikoi.{name}")):
            api = import_module("koikoi.api")
            if name == "__all__" or name in api.__all__:
                return globals().setdefault(name, getattr(api, name))  # a bot may ask at every move
        raise AttributeError(f"module 'koikoi' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
