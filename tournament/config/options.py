"""The options of a run, each declared once.

A field here is a command's flag and its function's keyword. One of `Settings` is also stored with the run, kept by
an extension and spelt in the command that repeats the run. One of `Limits` is told to every host besides.
"""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from koikoi.engine.errors import InputError
from koikoi.tournament.config.declaring import Checked, option
from koikoi.tournament.ratings import Sprt

if TYPE_CHECKING:  # these import numba, for which --help should not wait
    from koikoi.engine.rules_file import RulesLike
    from koikoi.strategies.players.parsing import PlayerLike
    from koikoi.tournament.tuning.planning import Ranges

MAX_WORKERS = 512

Folder = str | os.PathLike[str]
Luck = Literal["on", "off"]
Replacements: TypeAlias = "Mapping[str, PlayerLike] | Iterable[str]"
"""By name, or as texts `NAME=PLAYER`."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a bot is held to."""

    move_time: float | None = option(
        "a longer decision forfeits the match", "SECONDS", default=10.0, bounds=(0.001, 86_400)
    )
    time_bank: float | None = option(
        "time in each match that a bot may spend beyond --move-time", "SECONDS", bounds=(0, 86_400)
    )
    memory: int | None = option("a bot that uses more forfeits the match", "MB", default=2048, bounds=(32, 1 << 24))


@dataclass(frozen=True, kw_only=True)
class Settings(Limits):
    """What a run stores as it is given. A run that is older than a setting has its default."""

    luck: Luck | None = option("also rate with the luck of deals and draws taken out", default="off")


@dataclass(frozen=True, kw_only=True)
class ExecutorOptions(Checked):
    """Where matches are played, which has no bearing on any result."""

    workers: int | None = option(
        "matches played at a time (default: one for each processor)", "N", bounds=(1, MAX_WORKERS)
    )
    debug: bool = option("play in this process with no limits, so that breakpoints work", unset=False)
    scheduler: str | None = option("play on the Dask cluster at this address", "ADDRESS")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.debug and self.scheduler is not None:
            raise InputError("--debug plays in this process and --scheduler on a cluster: choose one")


@dataclass(frozen=True, kw_only=True)
class _MatchOptions:
    matches: int | None = None  # each command says what it counts
    months: int | None = option("rounds in a match (default: the rules' number)", "N")
    rules: "RulesLike | None" = option("a preset or a rules file (default: classic)", "PRESET_OR_FILE")
    seed: int | None = option("the same seed gives the same results (default: a fresh one)", "N")
    out: Folder | None = option("the run's folder (default: a new one under results/)", "DIR")


@dataclass(frozen=True, kw_only=True)
class RunOptions(ExecutorOptions, Settings, _MatchOptions):
    """What every kind of run takes."""


@dataclass(frozen=True, kw_only=True)
class ContestOptions(RunOptions):
    """What a tournament and a duel take."""

    isolate: bool = option("the bots are not trusted: sandbox each, and play no deal twice", unset=False)
    extend: Folder | None = option("add to a stored run, and play only what is missing", "DIR")


@dataclass(frozen=True, kw_only=True)
class TournamentOptions(ContestOptions):
    players: "Iterable[PlayerLike]" = dataclasses.field(default=(), kw_only=False)
    matches: int | None = option("for each pairing, or fewer if no player is named", "N", default=1000)
    gauntlet: bool = option("play the first player against each of the rest", unset=False)
    replace: Replacements = option("in an extension, enter a new version of a player", "NAME=PLAYER", unset=())
    retire: Iterable[str] = option("in an extension, end a player's part; its matches are kept", "NAME", unset=())


@dataclass(frozen=True, kw_only=True)
class SeasonOptions(RunOptions):
    folder: Folder = dataclasses.field(kw_only=False)
    players: "Iterable[PlayerLike]" = dataclasses.field(default=(), kw_only=False)
    matches: int | None = option("for each pairing", "N", default=1000)
    out: Folder | None = option("the season's folder, the same every time (required)", "DIR")
    gauntlet: bool = option("play the first player against each of the rest", unset=False)
    trusted: bool = option("play the entries with no sandbox", unset=False)


@dataclass(frozen=True, kw_only=True)
class DuelOptions(ContestOptions):
    first: "PlayerLike | None" = dataclasses.field(default=None, kw_only=False)
    second: "PlayerLike | None" = dataclasses.field(default=None, kw_only=False)
    matches: int | None = option('the most to play; then the verdict is "undecided"', "N", default=40_000)
    elo0: float | None = option('H0, the verdict "not stronger": A leads by X Elo', "X", default=Sprt.elo0)
    elo1: float | None = option('H1, the verdict "stronger": A leads by Y Elo', "Y", default=Sprt.elo1)
    alpha: float | None = option("the chance of accepting H1 when H0 holds", "P", default=Sprt.alpha)
    beta: float | None = option("the chance of accepting H0 when H1 holds", "P", default=Sprt.beta)

    @property
    def players(self) -> "list[PlayerLike]":
        return [each for each in (self.first, self.second) if each is not None]


@dataclass(frozen=True, kw_only=True)
class TuneOptions(RunOptions):
    player: "PlayerLike" = dataclasses.field(kw_only=False)
    params: "Ranges" = dataclasses.field(kw_only=False)
    matches: int | None = option("in all; a quarter of them measure the gain", "N", default=20_000)
    against: "PlayerLike | None" = option("tune to beat this player (default: to beat itself)", "PLAYER")


@dataclass(frozen=True)
class ResumeOptions(ExecutorOptions):
    run: Folder
