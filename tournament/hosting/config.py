"""What a host is told once, when it starts."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from koikoi.engine.rules import Rules
from koikoi.strategies.loading.copies import moved_to, original_or_copy
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.options import Limits
from koikoi.tournament.hosting.processes import choose_start_method

START_SECONDS = 120.0


@dataclass(frozen=True, kw_only=True)
class HostConfig(Limits):
    """The defaults suit tasks that play no matches."""

    rules: Rules = field(default_factory=Rules)
    players: tuple[PlayerSpec, ...] = ()
    """Those to compile ahead, and to send to a cluster. Tasks may play them with other parameters."""
    isolate: bool = False
    """Whether each bot plays in a sandbox."""
    copies: Mapping[str, Path] = field(default_factory=dict)
    """By a player's name, the folder of a copy to load if its own files change."""
    classes: Mapping[str, bytes] = field(default_factory=dict)
    """The players' classes that a new interpreter could not import, from `pickle_held`."""
    start_method: str = field(default_factory=choose_start_method)
    start_seconds: float = field(default_factory=lambda: START_SECONDS)
    hosts: int = 1
    """How many share this machine's memory."""
    is_remote: bool = False
    """On another machine, only the copies exist."""

    def is_program(self, spec: PlayerSpec) -> bool:
        """Whether a player is spoken to by the bot protocol."""
        return spec.form == Form.COMMAND or bool(spec.requirements) or (self.isolate and spec.form != Form.BUILTIN)

    def locate(self, spec: PlayerSpec) -> PlayerSpec:
        """What to load for a player. If its files have changed and there is no true copy, an `InputError`."""
        if (home := self.copies.get(spec.name)) is None:
            return original_or_copy(spec, None)
        copy = moved_to(spec, home)
        if not self.is_remote:
            return original_or_copy(spec, copy)
        return copy if Path(copy.directory).is_dir() else dataclasses.replace(copy, directory=str(home))
