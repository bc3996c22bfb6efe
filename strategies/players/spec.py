"""A player as a run records it."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from koikoi.engine.errors import InputError, quoted
from koikoi.strategies.base import Strategy

held_classes: dict[str, type[Strategy] | bytes] = {}
"""Classes that were passed as objects, which a spec cannot carry to another process. There they arrive pickled."""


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
    """False if it may be the bot's output, or nothing to it: then a change to it refuses nothing."""


@dataclass(frozen=True, kw_only=True)
class PlayerSpec:
    """All that it takes to load a player in another process, whatever its working directory."""

    name: str
    name_is_typed: bool = True
    """Whether the name is the text as typed, which may hold a private path."""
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
    uses_directory: bool = True
    """Whether it may open files by relative paths. Its copy then stands in for `directory` too."""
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
    """The key in `held_classes` of a class that was passed as an object. Never stored."""
    journal: str = dataclasses.field(default="", compare=False)
    """The file in which its process notes what it declares and uses. Never stored."""
    sources: dict[str, str] = dataclasses.field(default_factory=dict, compare=False)
    """For a debugger, the original of each source file of a copy. Never stored."""

    @property
    def recipe(self) -> list[object]:
        """All that makes it this player, but for its files."""
        source = self.target if self.form != Form.FILE else ""
        return [source, self.class_name, sorted(self.parameters), self.command, self.version]

    @property
    def root(self) -> Path:
        """The folder that a copy mirrors."""
        path, place, *_ = self.files[0]
        return Path(os.path.normpath(Path(path, *[os.pardir for _ in place.split("/")])))

    @property
    def argument(self) -> str:
        """The text that enters this player from its `directory`, under this name if `NAME=` can spell it."""
        return self.text if self.name == self.text or {":", "="} & set(self.name) else f"{self.name}={self.text}"

    def to_dict(self) -> dict[str, Any]:
        stored = {each.name: getattr(self, each.name) for each in dataclasses.fields(self) if each.compare}
        return stored | {"parameters": dict(self.parameters), "files": [file._asdict() for file in self.files]}

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "PlayerSpec":
        """A stored run may be a stranger's, so it names no journal to write to, and no place outside a copy."""
        files, parameters = [PlayerFile(**file) for file in stored["files"]], [*stored["parameters"].items()]
        files = [file._replace(path=os.path.normpath(file.path)) for file in files]  # 0.1.0 stored `..` as typed
        if outside := [file.place for file in files if Path(file.place).anchor or ".." in Path(file.place).parts]:
            raise InputError(f"a player's file lies outside its copy: {quoted(outside[0])}")
        fields = {**stored, "files": files, "parameters": parameters, "handle": "", "journal": "", "sources": {}}
        return msgspec.convert(fields, PlayerSpec)
