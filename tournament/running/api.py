"""Tournaments and duels from Python. The arguments are the command line's flags; see docs/tournaments.md."""

from collections.abc import Iterable

from koikoi.engine.rules_file import RulesLike
from koikoi.strategies.players.parsing import PlayerLike
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import Luck
from koikoi.tournament.config.seasons import Replacements
from koikoi.tournament.executors.config import ExecutorConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.folders import Folder
from koikoi.tournament.running.runs import Runner


def run_tournament(
    players: Iterable[PlayerLike] = (),
    *,
    matches: int | None = None,
    months: int | None = None,
    rules: RulesLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: Folder | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    luck: Luck | None = None,
    debug: bool = False,
    gauntlet: bool = False,
    extend: Folder | None = None,
    scheduler: str | None = None,
    isolate: bool = False,
    replace: Replacements = (),
    retire: Iterable[str] = (),
) -> Standings:
    """Play `matches` matches for each pairing of `players`, which are texts or `Strategy` classes, and store them."""
    return Runner(ExecutorConfig(workers, debug, scheduler)).play(RunOptions.among(locals()), out, extend)


def run_duel(
    first: PlayerLike,
    second: PlayerLike,
    *,
    elo0: float | None = None,
    elo1: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    matches: int | None = None,
    months: int | None = None,
    rules: RulesLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: Folder | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    luck: Luck | None = None,
    debug: bool = False,
    extend: Folder | None = None,
    scheduler: str | None = None,
    isolate: bool = False,
) -> Standings:
    """Play until it is settled whether `first` is stronger, or for `matches` matches. See the result's `verdict`."""
    options = RunOptions.among(locals(), players=(first, second), is_duel=True)
    return Runner(ExecutorConfig(workers, debug, scheduler)).play(options, out, extend)


def resume(run: Folder, *, workers: int | None = None, debug: bool = False, scheduler: str | None = None) -> Standings:
    """Finish an interrupted run."""
    return Runner(ExecutorConfig(workers, debug, scheduler)).resume(run)
