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
    checked: bool = True
    """False for a spare, which may be the bot's output or nothing to it: a change to one refuses nothing."""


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
    patterns: tuple[str, ...] = ()
    """Globs that it lists and takes every file of, so that a further match would make it another player."""
    is_folder: bool = False
    """Whether it is all of `directory`."""
    requirements: str = ""
    """The place of a folder's requirements file, if it has an environment of its own."""
    handle: str = dataclasses.field(default="", compare=False)
    """Finds a class that was passed as an object, in the process that passed it and in its forks. Never stored."""
    journal: str = dataclasses.field(default="", compare=False)
    """The file in which its process notes what it declares and uses. Never stored."""

    @property
    def fingerprint(self) -> str:
        """Equal for players that are made of the same things, whatever their names."""
        files = [(file.place, file.digest) for file in self.files]
        return hashlib.sha256(json.dumps([*self._recipe, files]).encode()).hexdigest()[:16]

    def is_entry_of(self, stored: "PlayerSpec") -> bool:
        """Whether this, which has yet to run, enters the same player as one whose further files a run has seen."""
        digests = {file.digest for file in stored.files}
        is_in_place = [file.path for file in self.files[:1]] == [file.path for file in stored.files[:1]]
        return self._recipe == stored._recipe and all(
            file.digest in digests for file in self.files if file.checked or not is_in_place
        )

    @property
    def _recipe(self) -> list[object]:
        source = self.target if self.form != Form.FILE else ""
        return [source, self.class_name, sorted(self.parameters), self.command, self.version]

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
            "patterns": list(self.patterns),
            "files": [_without_defaults(file) for file in self.files],
        }

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "PlayerSpec":
        restored = {
            "form": Form(stored["form"]),
            "parameters": tuple(stored["parameters"].items()),
            "command": tuple(stored["command"]),
            "patterns": tuple(stored.get("patterns", ())),
            "files": tuple(PlayerFile(**file) for file in stored["files"]),
        }
        return PlayerSpec(**{**stored, **restored})


def _without_defaults(file: PlayerFile) -> dict[str, Any]:
    return {key: value for key, value in file._asdict().items() if value is not True}
