"""What a host is told once, when it starts."""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from koikoi.engine.rules import Rules
from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.copies import check_version, moved_to, unedited_sources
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
    """By a player's name, the folder of the copy that it plays from. Any other plays where it lies."""
    journals: Path | None = None
    """The folder in which bots note the files that they use."""
    classes: Mapping[str, bytes] = field(default_factory=dict)
    """The players' classes that a new interpreter could not import, from `pickle_held`."""
    wrap: Callable[[Strategy], Strategy] | None = None
    """What stands round every player in each match, even a compiled or a batched one. It must pickle."""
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
        """What to load for a player."""
        # A job's players come from the store, which keeps no handle.
        handle = next((each.handle for each in self.players if each.name == spec.name), "")
        spec = dataclasses.replace(spec, handle=spec.handle or handle, journal=self.journal_of(spec))
        spec = moved_to(spec, self.copies[spec.name]) if spec.name in self.copies else spec
        check_version(spec, self.rules)
        return spec

    def sources_of(self, spec: PlayerSpec) -> dict[str, str]:
        """The files that a player's author edits, by the paths that its code has in the copy."""
        home = self.copies.get(spec.name)
        # A season's entry is unpacked inside the run's folder, and is there only for a while.
        return unedited_sources(spec, home) if home and home.parent.parent not in Path(spec.directory).parents else {}

    def journal_of(self, spec: PlayerSpec) -> str:
        if not self.journals or spec.form == Form.BUILTIN:
            return spec.journal
        return str(self.journals / hashlib.sha256(ascii(spec.name).encode()).hexdigest()[:16])
