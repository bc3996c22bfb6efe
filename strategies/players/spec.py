"""A player as a run records it."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Form(StrEnum):
    BUILTIN = "builtin"
    FILE = "file"
    MODULE = "module"
    ENTRY_POINT = "entry point"
    COMMAND = "command"


class PlayerFile(NamedTuple):
    """A file that a player is made of."""

    path: str
    place: str
    """Its relative path in a copy of the player, with forward slashes."""
    digest: str


@dataclass(frozen=True, kw_only=True)
class PlayerSpec:
    """All that it takes to load a player in another process, whatever its working directory."""

    name: str
    text: str
    """As typed, without `NAME=`."""
    form: Form
    target: str = ""
    """A built-in's name, a file's absolute path or a module's name."""
    class_name: str = ""
    """Empty for the only strategy of a file."""
    parameters: tuple[tuple[str, str], ...] = ()
    """Names and values as typed. Their types are known only once the class is loaded."""
    command: tuple[str, ...] = ()
    directory: str = ""
    """The working directory in which it was typed."""
    import_root: str = ""
    """The folder from which a module is imported."""
    version: str = ""
    """A built-in's."""
    files: tuple[PlayerFile, ...] = ()
    """The main one first."""
    handle: str = dataclasses.field(default="", compare=False)
    """Finds a class that was passed as an object, in the process that passed it and in its forks. Never stored."""

    @property
    def fingerprint(self) -> str:
        """Equal for players that are made of the same things, whatever their names."""
        source = self.target if self.form != Form.FILE else ""
        files = [(file.place, file.digest) for file in self.files]
        parts = [source, self.class_name, sorted(self.parameters), self.command, self.version, files]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    @property
    def argument(self) -> str:
        """The text that enters this player from its `directory`, under this name if `NAME=` can spell it."""
        return self.text if self.name == self.text or {":", "="} & set(self.name) else f"{self.name}={self.text}"

    def to_dict(self) -> dict[str, Any]:
        stored = {each.name: getattr(self, each.name) for each in dataclasses.fields(self) if each.compare}
        return stored | {
            "form": self.form.value,
            "parameters": dict(self.parameters),
            "command": list(self.command),
            "files": [file._asdict() for file in self.files],
        }

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "PlayerSpec":
        restored = {
            "form": Form(stored["form"]),
            "parameters": tuple(stored["parameters"].items()),
            "command": tuple(stored["command"]),
            "files": tuple(PlayerFile(**file) for file in stored["files"]),
        }
        return PlayerSpec(**{**stored, **restored})
