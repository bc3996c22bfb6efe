"""Everything that decides a run's results."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from koikoi.engine.errors import InputError, check_range
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import MAX_SEED, SecretDeals, Seed, choose_secret, derive_key
from koikoi.engine.version import VERSION
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.config.declaring import declared
from koikoi.tournament.config.lineup import Lineup
from koikoi.tournament.config.options import Settings
from koikoi.tournament.ratings import Sprt
from koikoi.tournament.tuning import TuningPlan


@dataclass(frozen=True, kw_only=True)
class RunConfig(Lineup, Settings):
    """A run. In a duel, which has an `sprt`, `pairs` is the cap."""

    rules: Rules
    seed: int
    sprt: Sprt | None = None
    tuning: TuningPlan | None = None  # its trials come first, and settle the first player's parameters
    shared_random: bool = False  # players' random numbers go by the seat and the position, not by the name
    command: str = ""  # the command line that repeats the run
    version: str = VERSION
    secret: str = dataclasses.field(default="", repr=False)  # in the seed's place: no deal then comes twice
    trusted: bool = False  # it has a secret and yet no sandbox, as a season may

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the seed", self.seed, 0, MAX_SEED)
        if self.sprt and len(self.players) != 2:
            raise InputError(f"a duel has 2 players, not {len(self.players)}")

    @property
    def isolate(self) -> bool:
        """Whether its bots are not trusted, and play in a sandbox."""
        return bool(self.secret) and not self.trusted

    @property
    def known_seed(self) -> int | None:
        """The seed that repeats it, unless only its secret does."""
        return self.seed if self.secret in ("", choose_secret(self.seed)) else None

    def seed_of(self, pairing: int) -> Seed:
        """A new version's pairings get deals of their own, since its author may have studied the others."""
        if self.secret:
            return SecretDeals(self.secret, pairing)
        versions = set(self.pairings[pairing]).intersection(self.successors.values())
        return derive_key(self.seed, "version", max(versions)) if versions else self.seed

    def player_key(self, pairing: int, which: int) -> int:
        """Seeds a pairing's first (0) or second (1) player. Names, not places, so that the field does not matter."""
        if self.shared_random:
            return derive_key(self.seed, "players")
        names = [self.players[player].name for player in self.pairings[pairing]]
        return derive_key(self.secret or self.seed, "player", names[which], names[1 - which])

    def to_dict(self) -> dict[str, Any]:
        fields = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        fields |= {"rules": self.rules.to_dict(), "players": [player.to_dict() for player in self.players]}
        return dict(msgspec.to_builtins(fields))

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "RunConfig":
        """Read a stored run. Raises ValueError for a setting that this release does not know, and so cannot obey."""
        if further := stored.keys() - {each.name for each in dataclasses.fields(RunConfig)}:
            raise ValueError(f"it has the setting {min(further)!r}")
        players, rules = list(map(PlayerSpec.from_dict, stored["players"])), Rules.from_dict(stored["rules"])
        defaults = {name: option.default for name, option in declared(Settings).items()}
        return msgspec.convert({**defaults, **stored, "players": players, "rules": rules}, RunConfig)
